"""The Color's VRAM DMA. Pan Docs gives the plain rules, and DocBoy's `hdma` tests the rest."""

import pytest

from tests.support.assembler import assemble
from tests.support.roms import LCD_OFF, boot

PATTERN = bytes(range(1, 161))
HDMA = f"{LCD_OFF} put HDMA1, $C0; put HDMA2, 0; put HDMA3, $10; put HDMA4, 0;"
IN_LINE_0 = f"{HDMA} put LCDC, $80; wait 25;"  # during mode 3


def with_pattern(program, frames=3):
    gb = boot(program, "cgb")
    gb.memory[0xC000:0xC0A0] = PATTERN
    gb.run(frames)
    return gb


def blocks_copied(gb):
    return sum(gb.memory[0x9000 + 16 * block] != 0 for block in range(10))


def test_general_dma_copies_at_once_and_stalls_8_cycles_a_block():
    gb = with_pattern(f"{HDMA} put DIV, 0; put HDMA5, $7F; ldh a, [DIV]")
    assert (gb.memory[0x9000:0x90A0], gb.memory[0xFF55]) == (PATTERN, 0xFF)
    assert gb.registers.a == 128 * 8 // 64


def test_hblank_dma_copies_one_block_a_line_until_cancelled():
    wait = "line:; ldh a, [LY]; cp 3; jr nz, line"
    gb = with_pattern(f"{IN_LINE_0} put HDMA5, $89; {wait}; ldh a, [HDMA5]; ld b, a; put HDMA5, 0")
    assert (gb.registers.b, gb.memory[0xFF55] & 0x80) == (6, 0x80)
    assert gb.memory[0x9000:0x9040] == PATTERN[:48] + bytes(16)


def test_hblank_dma_waits_while_the_cpu_is_halted():
    program = f"put IE, 1; {IN_LINE_0} put IF, 0; put HDMA5, $89; halt; ldh a, [HDMA5]"
    assert with_pattern(program).registers.a == 9


@pytest.mark.parametrize("asleep_at", [10, 70], ids=["in mode 3", "in HBlank"])
def test_waking_in_hblank_copies_a_block_unless_the_cpu_fell_asleep_in_one(asleep_at):
    # One block either way: on waking, or else before falling asleep.
    timer = "put IE, 4; put TAC, 0; put TIMA, 256 - 54; put IF, 0; put DIV, 0; put TAC, 5"
    start = f"{HDMA} {timer}; put LCDC, $80; wait 20; put HDMA5, $89"
    gb = with_pattern(
        f"{start}; wait {asleep_at - 10}; halt; ldh a, [STAT]; ld b, a; ldh a, [HDMA5]"
    )
    assert (gb.registers.b & 3, gb.registers.a) == (0, 8)


def test_switching_the_lcd_off_counts_as_one_hblank():
    assert blocks_copied(with_pattern(f"{IN_LINE_0} put HDMA5, $89; put LCDC, 0")) == 1


def test_with_the_lcd_off_hblank_dma_copies_its_first_block_only():
    assert blocks_copied(with_pattern(f"{HDMA} put HDMA5, $89")) == 1


def test_hblank_dma_waits_through_a_speed_switch():
    switch = "put P1, $30; put KEY1, 1; put HDMA5, $89; stop; nop"
    assert with_pattern(f"{IN_LINE_0} {switch}; ldh a, [HDMA5]").registers.a in (8, 9)


def test_a_switch_to_double_speed_ends_a_transfer_that_is_beginning_a_block():
    def is_ended(cycles):
        start = f"put P1, $30; put KEY1, 1; {IN_LINE_0} put HDMA5, $89; wait {cycles}"
        return with_pattern(f"{start}; stop; nop; ldh a, [HDMA5]").registers.a >> 7

    assert sum(map(is_ended, range(25, 40))) == 1


def test_in_mode_3_only_bytes_that_fall_between_the_fetchers_reads_land():
    landed = with_pattern(f"{HDMA} put LCDC, $80; wait 24; put HDMA5, 1").memory[0x9000:0x9020]
    assert sum(ours == wanted for ours, wanted in zip(landed, PATTERN, strict=False)) == 32 // 4


def test_a_source_in_video_ram_reads_as_ones_after_the_opcode_left_on_the_bus():
    gb = with_pattern(f"{HDMA} put HDMA1, $88; put HDMA5, 0; inc b")
    assert gb.memory[0x9000:0x9010] == assemble("inc b", 0) + b"\xff" * 15


def test_during_oam_dma_every_second_byte_lands_in_oam_too():
    gb = boot(f"{HDMA} jp $FF80", "cgb")
    routine = assemble("put DMA, $20; put HDMA5, 1; end:; jr end", 0xFF80)
    gb.memory[0xFF80 : 0xFF80 + len(routine)], gb.memory[0xC000:0xC0A0] = routine, PATTERN
    gb.run(2)
    assert gb.memory[0xFE01:0xFE08][::2] == PATTERN[1:8:2]
