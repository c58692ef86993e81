import pytest

from tests.support.roms import LCD_OFF, boot

WHITE, LIGHT, DARK, BLACK = 255, 170, 85, 0


def scene(program="", model="dmg", lcdc=0x93, **options):
    """Tiles 1 to 3 are solid in that colour. Tile 4 has colour 3 in its top left pixel only."""
    gb = boot(
        f"put BGP, $E4; put OBP0, $E4; put OBP1, $1B; put LCDC, {lcdc}; {program}", model, **options
    )
    gb.memory[0x8000:0xA000] = 0
    gb.memory[0x8010:0x8042] = b"\xff\0" * 8 + b"\0\xff" * 8 + b"\xff\xff" * 8 + b"\x80\x80"
    return gb


def picture(gb, *objects):
    for index, (x, y, tile, attributes) in enumerate(objects):
        gb.memory[0xFE00 + 4 * index : 0xFE04 + 4 * index] = y + 16, x + 8, tile, attributes
    gb.run(4)
    return gb.screen[..., 0] if gb.model == "dmg" else gb.screen


def set_color(gb, port, index, color):
    gb.memory[port] = 0x80 | 2 * index
    gb.memory[port + 1], gb.memory[port + 1] = color & 0xFF, color >> 8


def test_the_originals_shades_are_255_170_85_and_0():
    gb = scene()
    gb.memory[0x9800:0x9804] = 0, 1, 2, 3
    assert picture(gb)[0, 0:32:8].tolist() == [WHITE, LIGHT, DARK, BLACK]


def test_the_background_scrolls_and_wraps():
    gb = scene("put SCX, 250; put SCY, 253")
    gb.memory[0x9800] = 4
    assert [where.tolist() for where in (picture(gb) == BLACK).nonzero()] == [[3], [6]]


def test_the_window_covers_the_background_from_wx_minus_7():
    gb = scene("put WX, 27; put WY, 100", lcdc=0xF3)
    gb.memory[0x9C00:0xA000] = 3
    seen = picture(gb) == BLACK
    assert (seen[100:, 20:].all(), seen.sum()) == (True, 44 * 140)


def test_a_hidden_window_resumes_at_its_next_row():
    steps = (
        f"s{ly}:; ldh a, [LY]; cp {ly}; jr nz, s{ly}; put WX, {wx}"
        for ly, wx in [(8, 200), (50, 7)]
    )
    gb = scene(f"again:; {'; '.join(steps)}; jr again", lcdc=0xF3)
    gb.memory[0x9C20] = 3
    assert (picture(gb)[:, 0] == BLACK).nonzero()[0].tolist() == list(range(50, 58))


def test_wx_166_on_the_original_covers_the_following_lines():
    gb = scene("put WX, 166; put WY, 10", lcdc=0xF3)
    gb.memory[0x9C00:0xA000] = 3
    assert picture(gb)[9:13, 80].tolist() == [WHITE, WHITE, BLACK, BLACK]


def test_wx_166_on_the_last_line_covers_the_next_frames_first():
    gb = scene("put WX, 166; put WY, 10", lcdc=0xF3)
    gb.memory[0x9C00:0xA000] = 3
    assert picture(gb)[0:2, 80].tolist() == [BLACK, WHITE]


def test_objects_flip_and_choose_their_palette():
    seen = picture(scene(), (0, 0, 4, 0x60), (16, 0, 1, 0x10))
    assert (seen[0, 0], seen[7, 7], seen[0, 16]) == (WHITE, BLACK, DARK)


def test_only_ten_objects_show_on_a_line():
    seen = picture(scene(), *((8 * index, 0, 3, 0) for index in range(12)))
    assert (seen[0] == BLACK).sum() == 80


def test_the_leftmost_object_wins_on_the_original_and_the_first_on_the_color():
    overlapping = (4, 0, 1, 0), (0, 0, 2, 0)
    assert picture(scene(), *overlapping)[0, 5] == DARK
    gb = scene(model="cgb")
    set_color(gb, 0xFF6A, 1, 0x001F)
    assert picture(gb, *overlapping)[0, 5].tolist() == [255, 0, 0]


def test_an_object_behind_the_background_shows_only_through_colour_0():
    gb = scene()
    gb.memory[0x9800] = 1
    assert picture(gb, (4, 0, 3, 0x80))[0, 4:12].tolist() == [LIGHT] * 4 + [BLACK] * 4


def test_color_attributes_choose_bank_palette_and_flip():
    gb = scene(model="cgb")
    gb.memory[1, 0x8000:0x8002] = 0x80, 0x00
    gb.memory[1, 0x9800] = 0x2A
    set_color(gb, 0xFF68, 2 * 4 + 1, 0x7C10)
    assert picture(gb)[0, 6:9].tolist() == [[255, 255, 255], [132, 0, 255], [255, 255, 255]]


def test_an_original_game_on_the_color_gets_the_default_palette():
    gb = scene(model="cgb", color=False)
    gb.memory[0x9800] = 1
    assert picture(gb)[0, 0].tolist() == [0x7B, 0xFF, 0x31]


def line_5_with(write, cycles, setup="", lcdc=0x93):
    """Line 5 of a picture in which `write` lands this many M-cycles after LY becomes 5."""
    wait = 113 + 4 * 114 + cycles - 5 + 17_556
    gb = scene(f"{LCD_OFF} {setup}; put LCDC, {lcdc}; wait {wait}; {write}")
    gb.memory[0x9800:0x9820] = [0, 3] * 16
    gb.memory[0x9C00:0x9C20] = 2
    gb.run(2)
    return gb.screen[5, :, 0].tolist()


@pytest.mark.parametrize("cycles", [30, 31, 50])
def test_a_palette_write_lands_mid_line_with_one_pixel_of_both_palettes(cycles):
    x = 4 * cycles - 95  # as mealybug's m3_bgp_change shows
    line = line_5_with("put BGP, $AA", cycles, setup="put BGP, $55")
    assert line == [LIGHT] * x + [BLACK] + [DARK] * (159 - x)


def test_a_mid_line_write_to_scx_moves_whole_tiles_only():
    line = line_5_with("put SCX, 11", 40)
    assert line[:64] == ([WHITE] * 8 + [BLACK] * 8) * 4
    assert line[96:] == ([BLACK] * 8 + [WHITE] * 8) * 4


def test_a_window_switched_off_mid_line_finishes_its_tile():
    line = line_5_with("put LCDC, $D3", 40, setup="put WX, 7", lcdc=0xF3)
    width = line.count(DARK)
    assert (width % 8, 56 <= width <= 80, line[:width]) == (0, True, [DARK] * width)


def test_the_first_frame_after_switching_on_is_not_shown():
    gb = scene(f"{LCD_OFF} put BGP, $FF; put LCDC, $91")
    gb.run()
    assert (gb.screen == WHITE).all()
    gb.run()
    assert (gb.screen == BLACK).all()


def test_a_new_tile_map_shows_from_the_next_tile_to_be_fetched():
    # Tile N's map address is formed at dot 86 + 8 * N, a whole tile before it is shown.
    def first_new_tile(cycles):
        return line_5_with("put LCDC, $9B", cycles).index(DARK) // 8

    assert [first_new_tile(cycles) for cycles in (39, 40, 41, 42)] == [9, 10, 10, 11]


def test_a_disabled_window_still_inserts_a_pixel_on_a_tile_boundary():
    line = line_5_with("put LCDC, $93", 5, setup="put WX, 15; put WY, 4", lcdc=0xB3)
    assert line[:26] == [WHITE] * 9 + [BLACK] * 8 + [WHITE] * 8 + [BLACK]


def color_line_5(write, cycles, setup, lcdc, tiles):
    """Its colour numbers. Both maps have these tiles, and tile 0 at 9000 is solid in colour 3."""
    wait = 113 + 4 * 114 + cycles - 5 + 17_556
    gb = scene(f"{LCD_OFF} {setup}; put LCDC, {lcdc}; wait {wait}; {write}", "cgb")
    gb.memory[0x9800:0x9820] = gb.memory[0x9C00:0x9C20] = tiles
    gb.memory[0x9000:0x9010] = 0xFF
    for color in range(4):
        set_color(gb, 0xFF68, color, color)
    gb.run(2)
    return "".join(map(str, gb.screen[5, :, 0] >> 3))


def test_on_the_color_wx_matching_again_in_a_map_read_repeats_a_tile():
    def line(wx):
        return color_line_5(f"put WX, {wx}", 30, "put WX, 7", 0xF3, [1, 2] * 16)[80:104:8]

    assert [line(wx) for wx in (86, 88, 89)] == ["121", "111", "121"]


def test_on_the_color_setting_the_tile_bit_in_a_read_leaves_an_objects_byte_on_the_bus():
    def lines(tile):
        setup = f"put $FE00, 21; put $FE01, 9; put $FE02, {tile}; put $FE03, 0"
        return [color_line_5("put LCDC, $93", it, setup, 0x83, [0] * 32)[16:] for it in (40, 41)]

    assert lines(0) != lines(3)


def test_the_color_needs_wy_a_cycle_sooner_than_the_original():
    def last_in_time(model):
        for cycles in range(30, 10, -1):
            wait = 113 + 4 * 114 + cycles - 5 + 17_556
            program = f"{LCD_OFF} put WX, 7; put WY, 99; put LCDC, $F3; wait {wait}; put WY, 5"
            gb = scene(program.replace("put WY, 99", "put WY, 200"), model, color=False)
            gb.memory[0x9C00:0xA000] = 3
            gb.run(2)
            if not gb.screen[5, 80].any():
                return cycles
        raise AssertionError

    assert last_in_time("cgb") == last_in_time("dmg") - 1
