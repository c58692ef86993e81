"""The colours that the Color's boot ROM gives an original game, which it knows by its title.

Pan Docs describes the choice under "Compatibility palettes".
"""

from gbcore.cartridges.header import Header

Ramp = tuple[int, int, int, int]  # the four shades, in 15-bit colour

WHITE, BLACK = 0x7FFF, 0x0000
DEFAULT = WHITE, 0x1BEF, 0x6180, BLACK
RED = WHITE, 0x421F, 0x1CF2, BLACK
BROWN = WHITE, 0x32BF, 0x00D0, BLACK
BLUE = WHITE, 0x7E8C, 0x7C00, BLACK
GREEN = WHITE, 0x1BEF, 0x0200, BLACK
YELLOW = WHITE, 0x03FF, 0x001F, BLACK
ORANGE = WHITE, 0x027F, 0x001F, BLACK
MEADOW = 0x7E74, 0x03FF, 0x0180, BLACK
CRIMSON = 0x299F, 0x001A, 0x000C, BLACK
OLIVE = WHITE, 0x03EF, 0x01D6, BLACK
PITCH = 0x036A, 0x021F, 0x03FF, WHITE
PALE_BLUE = WHITE, WHITE, 0x7E8C, 0x7C00
LIME = WHITE, 0x03EA, 0x011F, BLACK
SKY = WHITE, 0x7EEB, 0x001F, 0x7C00
NIGHT = 0x7C00, WHITE, 0x3FFF, 0x7E00
BEACH = WHITE, 0x3FFF, 0x7E00, 0x001F
GREY = WHITE, 0x5294, 0x294A, BLACK
KHAKI = WHITE, 0x42B5, 0x3DC8, BLACK
RUST = WHITE, 0x01DF, 0x0112, BLACK
SLATE = WHITE, 0x6E31, 0x454A, BLACK
AMBER = 0x231F, 0x035F, 0x00F2, 0x0009
GOLD = WHITE, 0x033F, 0x0193, BLACK
FOREST = WHITE, 0x03E0, 0x0206, 0x0120
LAGOON = 0x4FFF, 0x7ED2, 0x3A4C, 0x1CE0
SAND = 0x67FF, 0x77AC, 0x1A13, 0x2D6B
COURT = 0x03ED, WHITE, 0x255F, BLACK
INVERTED = BLACK, 0x4200, 0x037F, WHITE
LAVENDER = 0x7ED6, 0x4BFF, 0x2175, BLACK
DARK_RED = BLACK, WHITE, 0x421F, 0x1CF2
FLAME = 0x03FF, 0x001F, 0x000C, BLACK

# The background and the two object palettes, for each sum of a title's bytes. Where several games
# share a sum, the title's fourth letter follows it, with _ for a space.
_GAMES: dict[str, tuple[Ramp, Ramp, Ramp]] = {
    "01 10 29 52 5D 68 6D F6": (BROWN, BLUE, GREEN),
    "0C 16 35 67 75 92 99 B7": (BROWN, BROWN, BROWN),
    "14": (RED, GREEN, RED),
    "15 DB": (YELLOW, YELLOW, YELLOW),
    "17 8B 27N 61A": (GREEN, RED, BLUE),
    "19": (ORANGE, RED, RED),
    "1D": (MEADOW, CRIMSON, CRIMSON),
    "34 66E F4_": (OLIVE, RED, RED),
    "36": (PITCH, PALE_BLUE, RED),
    "39 43 97": (BROWN, BLUE, BLUE),
    "3C": (BLUE, BLUE, RED),
    "3D 6AI": (LIME, RED, RED),
    "3E E0": (ORANGE, ORANGE, SKY),
    "49 5C B3B 27B": (MEADOW, CRIMSON, NIGHT),
    "4B 90 9A BD 28F": (GREEN, RED, RED),
    "4E": (BLUE, RED, BEACH),
    "58": (GREY, GREY, GREY),
    "59 C6A": (KHAKI, RUST, SKY),
    "69 F2 0DR": (YELLOW, YELLOW, SKY),
    "6B 18K 6AK": (SLATE, AMBER, SKY),
    "6F": (GOLD, GOLD, GOLD),
    "70": (RED, FOREST, BLUE),
    "71 FF": (ORANGE, ORANGE, ORANGE),
    "86 A8": (LAGOON, AMBER, RED),
    "88": (MEADOW, MEADOW, MEADOW),
    "8C": (KHAKI, RUST, KHAKI),
    "95 B3R": (LIME, LIME, SKY),
    "9C": (SLATE, SLATE, AMBER),
    "9D": (SLATE, RED, BROWN),
    "A2 F7": (BROWN, GREEN, BLUE),
    "AA": (DEFAULT, RED, DEFAULT),
    "C9": (SAND, RUST, BLUE),
    "CE D1 F0 BFC": (COURT, PALE_BLUE, BROWN),
    "E8 28A A5A": (INVERTED, INVERTED, INVERTED),
    "B3U": (KHAKI, RUST, RUST),
    "46E": (LAVENDER, DARK_RED, DARK_RED),
    "46R": (BLUE, FLAME, GREEN),
    "A5R": (BROWN, GREEN, GREEN),
    "D3I": (KHAKI, BROWN, BLUE),
    "D3R": (SLATE, RED, SLATE),
    "61E": (BLUE, RED, BLUE),
    "BF_": (SLATE, RED, RED),
    "0DE": (SLATE, AMBER, AMBER),
    "F4-": (DEFAULT, RED, BLUE),
}
_BY_KEY = {key: ramps for keys, ramps in _GAMES.items() for key in keys.split()}
UNKNOWN_GAME = DEFAULT, RED, RED


def for_title(header: Header) -> tuple[Ramp, Ramp, Ramp]:
    if not header.by_nintendo:
        return UNKNOWN_GAME
    key, letter = f"{header.title_sum:02X}", chr(header.data[0x137])
    shared = None if letter == "_" else _BY_KEY.get(key + letter.replace(" ", "_"))
    return _BY_KEY.get(key) or shared or UNKNOWN_GAME
