import pytest

from gbcore import Error, GameBoy
from tests.support.assembler import assemble
from tests.support.roms import LCD_OFF, boot, finish, make_rom, read_after, result

PATTERN = bytes(range(1, 161))


def during_dma(instructions, cycles, model="dmg"):
    """Runs from high RAM, with the first access this many M-cycles after the write to DMA."""
    gb = boot(f"{LCD_OFF} ld a, $C0; jp $FF80", model)
    routine = assemble(f"ldh [DMA], a; wait {cycles - 4}; {instructions}; end:; jr end", 0xFF80)
    gb.memory[0xFF80 : 0xFF80 + len(routine)] = routine
    gb.memory[0xC000:0xC0A0] = PATTERN
    gb.run(2)
    return gb


def test_echo_ram_mirrors_work_ram():
    assert result("put $E123, 7; ld a, [$C123]") == 7


def test_work_ram_banks_switch_on_the_color_and_bank_0_means_1():
    program = "put SVBK, 0; put $D000, 1; put SVBK, 5; put $D000, 5; put SVBK, 1; ld a, [$D000]"
    assert (result(program, "cgb"), result(program), result(program, "cgb", color=False)) == (
        1,
        5,
        5,
    )


def test_video_ram_has_a_second_bank_on_the_color():
    gb = finish(f"{LCD_OFF} put VBK, 1; put $8000, 7", "cgb")
    assert (gb.memory[0, 0x8000], gb.memory[1, 0x8000]) == (0, 7)


def test_the_area_after_oam_reads_as_each_model_has_it():
    assert [result(f"{LCD_OFF} ld a, [$FEB3]", model) for model in ("dmg", "cgb")] == [0, 0xBB]


def test_oam_dma_copies_160_bytes():
    assert during_dma("", 4).memory[0xFE00:0xFEA0] == PATTERN


def test_oam_is_unreadable_from_the_second_cycle_of_dma_for_160_cycles():
    # From video RAM, so that the program in ROM can go on running.
    reads = [read_after(f"{LCD_OFF} put DMA, $90", cycles, "$FE00") for cycles in (2, 161, 162)]
    assert reads == [0xFF, 0xFF, 0]


def test_a_read_on_the_bus_that_dma_holds_gets_the_byte_in_flight():
    assert during_dma("ld a, [$C555]", 20).registers.a == PATTERN[18]
    assert during_dma("ld a, [$0134]", 20).registers.a == PATTERN[18]
    assert during_dma("ld a, [$9000]", 20).registers.a == 0


def test_the_color_has_separate_buses_for_the_cartridge_and_work_ram():
    assert during_dma("ld a, [$0134]", 20, "cgb").registers.a == ord("T")


def test_a_write_on_the_bus_that_dma_holds_is_lost():
    assert during_dma("ld [$C000], a", 20).memory[0xC000] == PATTERN[0]


def test_oam_dma_stands_still_while_the_cpu_is_halted():
    wake = "put IE, 4; put IF, 0; put TIMA, 0; put TAC, 5"  # in 1,024 cycles
    gb = during_dma(f"{wake}; halt; ld a, [$FE00]", 4)
    assert (gb.registers.a, gb.memory[0xFE00:0xFEA0]) == (0xFF, PATTERN)


def boot_rom(size, program=""):
    code = assemble(f"ld sp, $FFFE; {program}; ld a, 1; jp $FE", 0).ljust(0xFE, b"\0")
    return (code + assemble("ldh [BOOT], a", 0xFE)).ljust(size, b"\x42")


def test_a_boot_rom_runs_first_and_then_unmaps_itself():
    gb = GameBoy(make_rom("ld a, [$0000]"), boot_rom=boot_rom(0x100, "ld b, 7"))
    assert (gb.registers.pc, gb.memory[0]) == (0, 0x31)
    gb.run(2)
    assert (gb.registers.b, gb.registers.a) == (7, 0)


@pytest.mark.parametrize(("key0", "svbk"), [(0x80, 0xF8), (0x04, 0xFF)])
def test_the_colors_boot_rom_has_a_second_part_and_chooses_the_mode(key0, svbk):
    program = f"put KEY0, {key0}; ld a, [$0200]; ld b, a; ld a, [$0134]; ld c, a"
    gb = GameBoy(make_rom("ldh a, [SVBK]"), boot_rom=boot_rom(0x900, program))
    gb.run(2)
    assert (gb.model, gb.registers.b, gb.registers.c, gb.registers.a) == (
        "cgb",
        0x42,
        ord("T"),
        svbk,
    )


def test_a_boot_rom_of_the_wrong_size_or_model_is_an_error():
    with pytest.raises(Error, match="100 bytes"):
        GameBoy("demo", boot_rom=bytes(100))
    with pytest.raises(Error, match="for model dmg, not cgb"):
        GameBoy("demo", "cgb", boot_rom=bytes(256))


def test_on_the_color_dma_from_the_cartridge_chooses_the_half_of_work_ram():
    gb = boot(f"{LCD_OFF} put $C000, 1; put $D000, 2; ld a, $10; jp $FF80", "cgb")
    gb.memory[0xFF80:0xFF88] = assemble("ldh [DMA], a; nop; ld a, [$C000]; end:; jr end", 0xFF80)
    gb.run(2)
    assert gb.registers.a == 2


def test_a_search_during_dma_sees_the_last_entry_read_before_it():
    def mode_late_in_line_2(last_y):
        gb = boot(f"{LCD_OFF} put LCDC, $82; wait 200; put DMA, $90; wait 90; ldh a, [STAT]")
        gb.memory[0xFE9C:0xFE9E] = last_y, 8
        gb.run(2)
        return gb.registers.a & 3

    # At y = 18 the last object begins on line 2, where DMA turns it into ten.
    assert (mode_late_in_line_2(0), mode_late_in_line_2(18)) == (0, 3)


def test_stat_shows_no_search_while_dma_holds_oam():
    def mode_early_in_line_1(source):
        return (
            result(f"{LCD_OFF} put LCDC, $80; wait 100; put {source}, $90; wait 15; ldh a, [STAT]")
            & 3
        )

    assert (mode_early_in_line_1("$FF80"), mode_early_in_line_1("DMA")) == (2, 0)
