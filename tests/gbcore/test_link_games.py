"""The cable, with software that others wrote."""

import pytest

from gbcore import Link
from gbcore.cartridges import library
from gbcore.envs.skills import Call, Control
from tests.support.own_games import owned

PETRIS = "4711b5cdaf3da8fb20b6296787dd11834d34fbc9fdad5a446c0ee0e563807d92"


def play(link, script):
    """A number is frames to wait, and `a/left` is a press on each console."""
    for word in script.split():
        if not word.isdigit():
            link.hold(*(buttons or 0 for buttons in word.split("/")))
            link.run(6)
            link.hold()
        link.run(int(word) if word.isdigit() else 40)


@pytest.mark.parametrize("plugged", [True, False])
def test_in_petris_one_players_loss_ends_the_others_game(plugged):
    if not (rom := library.read(PETRIS)):
        pytest.skip("not in the ROM library: `gbcore roms add` the Homebrew Hub's Petris_web.gbc")
    link = Link(rom)
    link[1].run(33)
    play(link, "500 start/start 100 down/down right/right start/ 600")
    link.plugged = plugged
    play(link, "down/ " * 60)
    before = link[1].screen
    link.run(200)
    assert (link[1].screen == before).all() == plugged


@pytest.mark.extended
@pytest.mark.parametrize("other", ["pokemon-red", "pokemon-blue"])
def test_pokemon_are_traded(other):
    packs, consoles = [owned("pokemon-red"), owned(other)], []
    for pack in packs:
        consoles.append(pack.gameboy(start="shopping"))
        control = Control(pack, consoles[-1], pack.pace)
        for action in ("go_to #41", "walk_to 11 3", "face up"):
            control.use(Call.parse(action, pack.skills))
    consoles[1].memory[packs[1].parser.place_of("party[0].moves[0]").key] = b"\x39"  # Surf
    before = [pack.read(gb)["party"] for pack, gb in zip(packs, consoles, strict=True)]
    to_the_table = "a/ a/ a/ /a " + "a/a " * 10 + "400 a/ 400 right/left a/a 900"
    play(Link(*consoles), f"{to_the_table} a/a right/right a/a 300 " + "a/a " * 6 + "5000")
    after = [pack.read(gb)["party"] for pack, gb in zip(packs, consoles, strict=True)]
    assert after == before[::-1] != before
