import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.roms import DOUBLE_SPEED, START, boot, finish, read_after, result

byte = st.integers(0, 255) | st.sampled_from([0x00, 0x0F, 0x10, 0x7F, 0x80, 0xF0, 0xFF])
word = st.builds(lambda high, low: high << 8 | low, byte, byte)
TIMER_PENDING = "put IE, 4; put IF, 4;"


def after(instruction, **registers):
    gb = boot(instruction)
    for name, value in registers.items():
        setattr(gb.registers, name, value)
    gb.run(render=False)
    return gb.registers


def flags(zero, subtract, half, carry):
    return zero << 7 | subtract << 6 | half << 5 | carry << 4


@settings(max_examples=300)
@given(st.sampled_from(["add", "adc", "sub", "sbc", "cp"]), byte, byte, st.booleans())
def test_8_bit_arithmetic_agrees_with_a_plain_model(name, a, b, carry):
    sign = 1 if name.startswith("ad") else -1
    extra = carry and name in ("adc", "sbc")
    total, low = a + sign * (b + extra), a % 16 + sign * (b % 16 + extra)
    got = after(f"{name} b", a=a, b=b, f=carry << 4)
    assert got.a == (a if name == "cp" else total % 256)
    assert got.f == flags(total % 256 == 0, sign < 0, low not in range(16), total not in range(256))


@given(word, word, st.booleans())
def test_16_bit_addition_carries_out_of_bits_11_and_15(hl, bc, zero):
    got = after("add hl, bc", hl=hl, bc=bc, f=zero << 7 | 0x70)
    assert got.hl == (hl + bc) % 65536
    assert got.f == flags(zero, False, hl % 4096 + bc % 4096 > 4095, hl + bc > 65535)


@given(word, st.integers(-128, 127))
def test_adding_to_sp_sets_flags_from_the_low_byte(sp, offset):
    got = after(f"add sp, {offset}", sp=sp, f=0xF0)
    assert got.sp == (sp + offset) % 65536
    assert got.f == flags(False, False, sp % 16 + offset % 16 > 15, sp % 256 + offset % 256 > 255)


@given(st.integers(0, 99), st.integers(0, 99), st.sampled_from(["add", "sub"]))
def test_daa_gives_decimal_arithmetic(a, b, name):
    total = a + b if name == "add" else a - b
    got = after(f"{name} b; daa", a=int(str(a), 16), b=int(str(b), 16))
    assert f"{got.a:x}" == str(total % 100)
    assert got.f == flags(total % 100 == 0, name == "sub", False, total not in range(100))


def test_ei_takes_effect_after_the_next_instruction():
    assert result(f"{TIMER_PENDING} xor a; ei; inc a; inc a; inc a", timer="") == 1


def test_di_straight_after_ei_lets_no_interrupt_in():
    assert result(f"{TIMER_PENDING} ei; di; nop", timer="ld a, 99") != 99


def test_reti_enables_interrupts_at_once():
    program = f"{TIMER_PENDING} ld hl, back; push hl; xor a; reti; back:; inc a"
    assert result(program, timer="") == 0


def test_the_lowest_interrupt_bit_is_served_first_and_only_it_is_cleared():
    assert result("put IE, $1F; put IF, $0C; ei; nop", timer="ldh a, [IF]") & 0x1E == 0x08


def test_a_push_onto_ie_can_cancel_the_interrupt_and_jump_to_zero():
    gb = boot(f"ld sp, 0; {TIMER_PENDING} ei; nop", timer="")  # pushes $01 onto IE
    visits = []
    gb.watch(range(0x51), visits.append, on="execute")
    gb.run()
    assert visits[0].address == 0


def test_halt_with_an_interrupt_pending_and_ime_off_repeats_the_next_byte():
    assert result(f"{TIMER_PENDING} xor a; halt; inc a") == 2


def test_an_interrupt_after_ei_and_halt_returns_to_the_halt():
    gb = finish(f"{TIMER_PENDING} ei; halt", timer="pop hl")
    assert gb.memory[gb.registers.hl] == 0x76


def test_halt_with_ime_off_wakes_without_calling_the_handler():
    assert result("put IE, 1; put IF, 0; halt; ldh a, [LY]", vblank="xor a") == 144


@pytest.mark.parametrize("opcode", bytes.fromhex("D3 DB DD E3 E4 EB EC ED F4 FC FD"))
def test_an_illegal_opcode_locks_the_cpu_but_frames_go_on(opcode):
    gb = boot(f"put IF, 0; put IE, 1; ei; db {opcode}", vblank="")
    assert not gb.locked
    gb.run(5)
    assert (gb.locked, gb.frame, gb.registers.pc) == (True, 5, START + 9)


def test_stop_freezes_div_until_a_button_is_pressed():
    gb = finish("put P1, $10; stop; nop; ld b, 7", frames=10)
    assert (gb.registers.b, gb.memory[0xFF04], gb.frame) == (0, 0, 10)
    gb.press("a")
    gb.run(3)
    assert gb.registers.b == 7


def test_stop_switches_speed_when_armed():
    assert result(f"{DOUBLE_SPEED} ldh a, [KEY1]", "cgb") == 0xFE
    assert result(f"{DOUBLE_SPEED} {DOUBLE_SPEED} ldh a, [KEY1]", "cgb", frames=8) == 0x7E


@pytest.mark.parametrize(("select", "key1"), [("put P1, $10", 0x7F), ("", 0xFE)])
def test_a_held_button_prevents_a_speed_switch_once_the_game_has_selected_its_row(select, key1):
    gb = boot(f"put IF, 0; put IE, 1; {select}; put KEY1, 1; stop; nop; ldh a, [KEY1]", "cgb")
    gb.press("a")
    gb.run(4)
    assert gb.registers.a == key1


def test_a_line_takes_twice_the_cycles_at_double_speed():
    setup = f"{DOUBLE_SPEED} put LCDC, 0; put LCDC, $80"
    assert read_after(setup, 10 * 228 + 100, "LY", "cgb", frames=8) == 10


@pytest.mark.parametrize(
    ("model", "color", "expected"),
    [
        ("dmg", False, (0x01B0, 0x0013, 0x00D8, 0x014D)),
        ("cgb", True, (0x1180, 0x0000, 0xFF56, 0x000D)),
        ("cgb", False, (0x1180, 0x0000, 0x0008, 0x007C)),
    ],
)
def test_registers_start_as_each_boot_rom_leaves_them(model, color, expected):
    got = boot(model=model, color=color).registers
    assert (got.af, got.bc, got.de, got.hl, got.sp, got.pc) == (*expected, 0xFFFE, 0x0100)
