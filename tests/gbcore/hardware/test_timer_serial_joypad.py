import pytest

from tests.support.roms import boot, finish, read_after, result

# TIMA steps every 4 M-cycles from the write to DIV, and overflows 12 M-cycles after it.
OVERFLOWING = "put TMA, $77; put TAC, 5; ld c, TIMA; ld a, $FD; ldh [DIV], a; ldh [c], a; put IF, 0"


def test_div_steps_every_64_cycles_from_a_write():
    assert [read_after("put DIV, 9", cycles, "DIV") for cycles in (63, 64, 127, 128)] == [
        0,
        1,
        1,
        2,
    ]


@pytest.mark.parametrize(("tac", "period"), [(4, 256), (5, 4), (6, 16), (7, 64)])
def test_tima_counts_at_the_rate_that_tac_selects(tac, period):
    setup = f"put DIV, 0; put TAC, {tac}; put DIV, 0"
    counts = [read_after(setup, 10 * period + late, "TIMA") for late in (-1, 0, period - 1, period)]
    assert [count - counts[0] for count in counts] == [0, 1, 1, 2]


def test_tima_reloads_and_interrupts_one_cycle_after_overflow():
    assert [read_after(OVERFLOWING, cycles, "TIMA") for cycles in (4, 5, 6)] == [0xFF, 0, 0x77]
    assert [read_after(OVERFLOWING, cycles, "IF") & 4 for cycles in (5, 6)] == [0, 4]


def write_during_overflow(port, cycles):
    program = f"ld hl, {port}; ld b, $20; {OVERFLOWING}; wait {cycles - 2}; ld [hl], b"
    gb = finish(f"{program}; ldh a, [TIMA]; ld b, a; ldh a, [IF]")
    return gb.registers.b & 0xF0, bool(gb.registers.a & 4)


def test_writing_tima_in_the_overflow_cycle_cancels_the_reload():
    assert write_during_overflow("TIMA", 5) == (0x20, False)


def test_writing_tima_in_the_reload_cycle_is_ignored():
    assert write_during_overflow("TIMA", 6) == (0x70, True)


def test_writing_tma_in_the_reload_cycle_reaches_tima():
    assert write_during_overflow("TMA", 6) == (0x20, True)
    assert write_during_overflow("TMA", 7) == (0x70, True)


@pytest.mark.parametrize("write", ["put DIV, 0", "put TAC, 0"])
def test_pulling_the_selected_divider_bit_low_counts(write):
    setup = "put DIV, 0; put TAC, 4; put TIMA, 0"
    assert result(f"{setup}; wait 50; {write}; ldh a, [TIMA]") == 0
    assert result(f"{setup}; wait 150; {write}; ldh a, [TIMA]") == 1


def test_a_serial_byte_takes_1024_cycles_of_the_divider_and_reads_ones():
    setup = "put SB, $55; put IF, 0; put DIV, 0; put SC, $81"  # five cycles after DIV
    assert [read_after(setup, cycles, "SC") & 0x80 for cycles in (1018, 1019)] == [0x80, 0]
    assert read_after(setup, 1019, "IF") & 8
    assert [read_after(setup, cycles, "SB") for cycles in (520, 1019)] == [0x5F, 0xFF]


def test_the_colors_fast_serial_clock_is_32_times_as_fast():
    setup = "put DIV, 0; put SC, $83"
    assert [read_after(setup, cycles, "SC", "cgb") & 0x80 for cycles in (28, 33)] == [0x80, 0]


def test_a_transfer_on_the_external_clock_never_ends_without_a_cable():
    gb = finish("put SB, $55; put SC, $80")
    assert (gb.memory[0xFF02] & 0x80, gb.serial_output) == (0x80, b"")


def test_serial_output_keeps_every_byte_however_fast_they_come():
    gb = finish("ld b, 0; again:; ld a, b; ldh [SB], a; put SC, $81; inc b; jr again", frames=2)
    assert len(gb.serial_output) > 2000
    assert gb.serial_output[:2048] == bytes(range(256)) * 8


@pytest.mark.parametrize(("select", "lines"), [(0x10, 0x6), (0x20, 0xB), (0x00, 0x2), (0x30, 0xF)])
def test_p1_shows_the_selected_rows_as_low_bits(select, lines):
    gb = boot(f"put P1, {select}; ldh a, [P1]")
    gb.press("a", "start", "up")
    gb.run()
    assert gb.registers.a == 0xC0 | select | lines


def test_only_a_button_in_a_selected_row_interrupts():
    gb = finish("put P1, $20; put IE, $10; ei; halt", joypad="ld b, 7")
    gb.press("a")
    gb.run()
    assert gb.registers.b == 0
    gb.press("down")
    gb.run()
    assert gb.registers.b == 7


def test_writing_sc_in_the_middle_of_a_bit_finishes_that_bit():
    def left_in_sb(cycles):
        return result(f"put SB, 0; put DIV, 0; put SC, $81; wait {cycles}; put SC, 0; ldh a, [SB]")

    assert [left_in_sb(cycles) for cycles in (20, 80, 140, 199)] == [0, 1, 1, 3]


def test_stop_resets_div_too_early_for_a_slow_bit_that_rises_in_that_cycle():
    def tima(cycles):
        start = f"put P1, $30; put KEY1, 1; put TIMA, 0; put DIV, 0; put TAC, 4; wait {cycles}"
        return result(f"{start}; stop; nop; ldh a, [TIMA]", "cgb") - 32_768 // 256

    def tima_by_div(cycles):
        return result(
            f"put TIMA, 0; put DIV, 0; put TAC, 4; wait {cycles - 2}; put DIV, 0; ldh a, [TIMA]",
            "cgb",
        )

    counted = [
        [each(cycles) for cycles in range(116, 126)].index(1) for each in (tima, tima_by_div)
    ]
    assert counted[0] == counted[1] + 1
