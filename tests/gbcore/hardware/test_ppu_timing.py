"""Cycles count from the write that switches the LCD on, as in mooneye's lcdon tests."""

import pytest

from tests.support.roms import LCD_OFF, boot, finish, read_after, result

LINE = 114
LINE_1 = 113  # the first line is a cycle short
LINE_2 = LINE_1 + LINE


def at(cycles, address, model="dmg", setup="", lcdc=0x80):
    return read_after(f"{LCD_OFF} {setup}; put LCDC, {lcdc}", cycles, address, model)


def mode_3_cycles(setup="", lcdc=0x83, model="dmg"):
    late = range(LINE_2 + 64, LINE_2 + LINE)
    end = next(cycle for cycle in late if at(cycle, "STAT", model, setup, lcdc) & 3 == 0)
    return end - (LINE_2 + 21)


def objects_at(*xs):
    return "; ".join(
        f"put {0xFE00 + 4 * i}, 16; put {0xFE01 + 4 * i}, {x}" for i, x in enumerate(xs)
    )


def test_the_first_line_after_switching_on_has_no_mode_2_and_is_short():
    assert [at(cycles, "STAT") & 3 for cycles in (2, 19, 20, 62, 63)] == [0, 0, 3, 3, 0]
    assert [at(cycles, "LY") for cycles in (LINE_1 - 1, LINE_1)] == [0, 1]


def test_ly_changes_a_cycle_before_mode_2_shows():
    modes = [at(LINE_1 + cycles, "STAT") & 3 for cycles in (0, 1, 20, 21, 63, 64)]
    assert modes == [0, 2, 2, 3, 3, 0]


def test_the_originals_match_flag_drops_for_a_cycle_when_ly_changes():
    assert [at(LINE_1 + late, "STAT", setup="put LYC, 1") & 4 for late in (0, 1)] == [0, 4]
    assert [at(LINE_2 + late, "STAT", setup="put LYC, 1") & 4 for late in (-1, 0)] == [4, 0]


def test_ly_reads_153_for_only_the_start_of_the_last_line():
    last = LINE_1 + 152 * LINE
    assert [at(last + late, "LY") for late in (-1, 0, 1)] == [152, 153, 0]
    assert [at(last + late, "LY", "cgb") for late in (0, 1, 2)] == [153, 153, 0]


def test_vblank_is_requested_one_cycle_into_line_144():
    start = LINE_1 + 143 * LINE
    assert [at(start + late, "IF", setup="put IF, 0") & 1 for late in (0, 1)] == [0, 1]


@pytest.mark.parametrize(("scx", "cycles"), [(0, 43), (3, 43), (4, 44), (7, 44), (8, 43)])
def test_fine_scroll_lengthens_mode_3(scx, cycles):
    assert mode_3_cycles(f"put SCX, {scx}") == cycles


def test_the_window_adds_six_dots():
    assert mode_3_cycles("put WX, 40; put SCX, 1", lcdc=0xA1) == 44
    assert mode_3_cycles("put WX, 40; put SCX, 2", lcdc=0xA1) == 45


@pytest.mark.parametrize(
    ("xs", "dots"),
    [([0], 11), ([8], 11), ([13], 6), ([8, 8], 17), ([8, 16], 22), ([168], 0), ([0] * 11, 65)],
)
def test_each_of_ten_objects_adds_6_to_11_dots(xs, dots):
    assert mode_3_cycles(objects_at(*xs)) == 43 + dots // 4


def test_hidden_objects_take_time_only_on_the_color():
    assert mode_3_cycles(objects_at(8), lcdc=0x81) == 43
    assert mode_3_cycles(objects_at(8), lcdc=0x81, model="cgb") == 45


def test_vram_is_locked_from_just_before_mode_3_to_its_end():
    assert [at(LINE_1 + cycles, "$8000") for cycles in (19, 20, 63, 64)] == [0, 0xFF, 0xFF, 0]


def test_oam_is_locked_from_the_change_of_ly_to_the_end_of_mode_3():
    assert [at(LINE_1 + cycles, "$FE00") for cycles in (-1, 0, 63, 64)] == [0, 0xFF, 0xFF, 0]


@pytest.mark.parametrize(
    ("address", "cycles", "lands"),
    [(0x8000, 20, True), (0x8000, 21, False), (0x8000, 63, False), (0x8000, 64, True),
     (0xFE00, 0, True), (0xFE00, 19, False), (0xFE00, 20, True), (0xFE00, 21, False)],
)  # fmt: skip
def test_writes_are_refused_while_memory_is_locked(address, cycles, lands):
    wait = LINE_1 + cycles - 2
    gb = finish(f"{LCD_OFF} ld hl, {address}; ld b, 7; put LCDC, $80; wait {wait}; ld [hl], b")
    assert (gb.memory[address] == 7) == lands


def test_a_palette_write_in_mode_3_is_refused_but_steps_the_index():
    gb = finish(f"{LCD_OFF} put BCPS, $80; put LCDC, $80; wait 30; put BCPD, 0", "cgb")
    assert gb.memory[0xFF68] == 0xC1
    gb.memory[0xFF68] = 0
    assert gb.memory[0xFF69] == 0xFF


def stat_interrupts_in_a_frame(sources, lyc=200):
    gb = boot(f"put LYC, {lyc}; put STAT, {sources}; put IE, 2; ei", stat="reti")
    gb.run(2)
    hits = []
    gb.watch(0x48, hits.append, on="execute")
    gb.run()
    return len(hits)


@pytest.mark.parametrize(
    ("sources", "lyc", "count"),
    [(0x08, 200, 144), (0x10, 200, 1), (0x20, 200, 145), (0x40, 0, 1), (0x40, 154, 0),
     (0x28, 200, 145), (0x18, 200, 144), (0x60, 50, 144)],
)  # fmt: skip
def test_stat_sources_share_one_line_and_block_each_other(sources, lyc, count):
    assert stat_interrupts_in_a_frame(sources, lyc) == count


def test_writing_stat_in_vblank_interrupts_on_the_original_only():
    program = "put IE, 1; put IF, 0; halt; put STAT, 0; ldh a, [IF]"
    assert (result(program) & 2, result(program, "cgb") & 2) == (2, 0)


def test_the_match_flag_freezes_while_the_lcd_is_off():
    program = (
        "put IE, 1; put IF, 0; put LYC, 144; halt; nop; put LCDC, 0; put LYC, 5; ldh a, [STAT]"
    )
    assert result(program) & 7 == 4


def test_frames_keep_ending_while_the_lcd_is_off_or_flickering():
    for program in (LCD_OFF, f"again:; {LCD_OFF} put LCDC, $80; wait 3000; jr again"):
        gb = finish(program, frames=5, audio=True)
        assert gb.frame == 5
        assert 5 * 800 < len(gb.audio) < 6 * 804
        assert (gb.screen == 255).all()


def oam_after(instruction, cycles, model="dmg"):
    gb = boot(
        f"{LCD_OFF} ld hl, $FE10; put LCDC, $80; wait {LINE_1 + cycles - 2}; {instruction}", model
    )
    gb.memory[0xFF40] = 0
    gb.memory[0xFE00:0xFEA0] = OAM
    gb.run(3)
    return gb.memory[0xFE00:0xFEA0]


OAM = bytes((index * 37 + 11) % 256 for index in range(160))


def test_stepping_an_oam_address_in_mode_2_corrupts_the_row_being_searched():
    words = zip(OAM[40:42], OAM[32:34], OAM[36:38], strict=True)
    first_word = bytes((a ^ c) & (b ^ c) ^ c for a, b, c in words)
    assert oam_after("inc hl", 5) == OAM[:40] + first_word + OAM[34:40] + OAM[48:]


def test_reading_oam_in_mode_2_corrupts_that_row_and_the_one_before():
    words = zip(OAM[40:42], OAM[32:34], OAM[36:38], strict=True)
    row = bytes(b | a & c for a, b, c in words) + OAM[34:40]
    assert oam_after("ld a, [hl]", 5) == OAM[:32] + row * 2 + OAM[48:]


@pytest.mark.parametrize(("row", "others"), [(6, [4, 5]), (12, [8, 10, 11]), (16, [0, 12, 14, 15])])
def test_a_read_also_corrupts_rows_that_the_counters_carry_passes(row, others):
    oam = oam_after("ld a, [hl]", row)
    rows = [oam[8 * index : 8 * index + 8] for index in range(20)]
    assert [index for index in range(20) if rows[index] == rows[row]] == [*others, row]


def test_a_read_as_the_search_begins_copies_its_row_over_the_first():
    assert oam_after("ld a, [hl]", 0) == OAM[16:24] + OAM[8:]


def test_oam_is_not_corrupted_outside_mode_2_or_on_the_color():
    assert oam_after("inc hl", 30) == oam_after("inc hl", 5, "cgb") == OAM


def test_a_write_to_lyc_as_ly_changes_misses_the_line_that_is_ending():
    def interrupts(cycles):
        setup = f"{LCD_OFF} put LYC, 99; put STAT, $40; put IF, 0; put LCDC, $80"
        return result(f"{setup}; wait {cycles - 5}; put LYC, 1; ldh a, [IF]") & 2

    assert [interrupts(LINE_2 + late) for late in (-1, 0)] == [2, 0]


def test_a_halted_color_wakes_for_vblank_a_cycle_later_than_an_original():
    program = f"{LCD_OFF} put IE, 1; put IF, 0; put LCDC, $80; halt; wait {LINE - 4}; ldh a, [LY]"
    assert (result(program), result(program, "cgb")) == (144, 145)


def test_a_switch_to_double_speed_pauses_the_cpu_for_32768_cycles():
    setup = f"{LCD_OFF} put P1, $30; put KEY1, 1; put LCDC, $80; stop; nop"
    assert result(f"{setup}; ldh a, [LY]", "cgb") == 32_768 * 2 // 456
    assert result(f"{setup}; ldh a, [DIV]", "cgb") == 0


def test_the_colors_first_line_locks_vram_a_cycle_later_than_the_originals():
    def first_locked(model):
        reads = (read_after(f"{LCD_OFF} put LCDC, $80", it, "$9000", model) for it in range(15, 25))
        return 15 + list(reads).index(0xFF)

    assert first_locked("cgb") == first_locked("dmg") + 1


def test_after_stop_the_picture_runs_for_32768_cycles_before_the_cpu_does():
    gb = boot(f"{LCD_OFF} put P1, $10; put LCDC, $80; wait 50; stop; nop; ldh a, [LY]")
    gb.run(2)
    gb.press("a")
    gb.run(4)
    assert gb.registers.a == (32_768 + 50) // LINE % 154


def test_a_pending_interrupt_cuts_out_the_pause_of_a_speed_switch():
    setup = f"{LCD_OFF} put P1, $30; put KEY1, 1; put IE, 4; put IF, 4; put LCDC, $80; stop; nop"
    gb = finish(f"{setup}; ldh a, [LY]", "cgb")
    assert (gb.registers.a, gb.memory[0xFF4D] >> 7) == (0, 1)
