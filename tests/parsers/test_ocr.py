import sys

import numpy as np
import pytest

from gbcore import Error, GameBoy
from gbcore.envs.skills import Control
from gbcore.envs.skills.script import play
from gbcore.parsers.ocr import ScreenReader, TextLine, model
from gbcore.parsers.ocr.passing import passages
from gbcore.parsers.ocr.spelling import respelled
from tests.support import needs
from tests.support.agents import DEMO
from tests.support.lettering import OBJECTS, WINDOW, WITH_WINDOW, Stage
from tests.support.programs import busy_console

# The window shows above line 16 only, and the background scrolls from there on.
STATUS_BAR = {
    "source": "put LYC, 15; put STAT, $40; put IE, 3; ei",
    "vblank": "put LCDC, $F1; put SCX, 0; reti",
    "stat": "wait 60; put LCDC, $D1; put SCX, 43; reti",
}


@pytest.fixture
def reader_of():
    needs.ocr()
    return ScreenReader


@pytest.fixture
def read(reader_of):
    def lines(stage):
        stage.gb.run(2)
        return [(it.text, it.layer) for it in reader_of(stage.gb).lines()]

    return lines


@pytest.mark.parametrize(
    ("console", "palette"),
    [("dmg", 0xE4), ("dmg", 0x1B), ("dmg", 0x40), ("cgb", 0xE4)],
    ids=["dark on light", "light on dark", "faint", "on a Color"],
)
def test_text_is_read_in_any_palette_and_off_the_screens_grid(read, console, palette):
    stage = Stage(model=console)
    stage.write(2, 3, "Buy 25 herbs?")
    stage.set(BGP=palette, SCX=3, SCY=5)
    assert read(stage) == [("Buy 25 herbs?", "background")]


def test_a_line_has_the_box_of_its_ink(reader_of):
    stage = Stage()
    stage.write(4, 6, "Game over")
    stage.gb.run(2)
    rows, columns = np.nonzero(stage.gb.grey_screen < 128)
    [line] = reader_of(stage.gb).lines()
    assert line.box == (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)


def test_objects_and_the_text_that_they_lie_over_are_read_apart(read):
    stage = Stage()
    stage.write(1, 5, "The bridge is shut")
    stage.write_in_objects(51, 43, "PAUSED")
    stage.set(LCDC=OBJECTS, BGP=0xA4)
    assert sorted(read(stage)) == [("PAUSED", "objects"), ("The bridge is shut", "background")]


def test_text_under_the_window_or_off_the_screen_is_not_read(read):
    stage = Stage()
    stage.write(1, 15, "Covered words")
    stage.write(22, 2, "Outside")
    stage.write(1, 1, "Open the gate", WINDOW)
    stage.write_in_objects(20, 20, "HIDDEN")
    stage.set(LCDC=WITH_WINDOW, WX=7, WY=104)
    assert read(stage) == [("Open the gate", "window")]


def test_text_under_a_panel_of_objects_is_not_read(read):
    stage = Stage()
    stage.gb.memory[0x8010:0x8020] = b"\xff" * 16
    stage.write(2, 5, "Answer")
    stage.write_in_objects(8, 40, "\x01" * 8)
    stage.set(LCDC=OBJECTS)
    assert read(stage) == []


def test_registers_that_change_during_a_frame_are_followed_without_touching_the_game(reader_of):
    stage = Stage(**STATUS_BAR)
    stage.write(0, 1, "SCORE 1250", WINDOW)
    stage.write(0, 8, "Rest of the window", WINDOW)
    stage.write(8, 6, "Jump over the pit")
    stage.set(WX=7, WY=0)
    stage.gb.run(3)
    before, lines = stage.gb.snapshot(), reader_of(stage.gb).lines()
    assert [it[::2] for it in lines] == [
        ("SCORE 1250", "window"),
        ("Jump over the pit", "background"),
    ]
    assert stage.gb.snapshot() == before


def test_letters_of_many_widths_are_read_with_their_spaces(read):
    stage = Stage()
    stage.write_narrowly(0, 4, "It is a little bird in a tree.")
    assert read(stage) == [("It is a little bird in a tree.", "background")]


def test_a_lone_digit_is_read_beside_a_line_in_its_style(read):
    stage = Stage()
    stage.write(1, 1, "LIVES      3")
    assert [text for text, _ in read(stage)] == ["LIVES", "3"]


def test_a_new_line_of_known_glyphs_needs_no_model(reader_of, monkeypatch):
    stage = Stage()
    for row, text in enumerate(["the old road", "hold the door", "tread the earth", "a red lot"]):
        stage.write(1, 2 * row + 1, text)
    stage.write(1, 9, "all that lard")
    stage.gb.run(2)
    (reader := reader_of(stage.gb)).text()
    monkeypatch.delattr(model.LineModel, "read")
    stage.write(3, 14, "a tall order")
    stage.set(BGP=0x1B)
    stage.gb.run(2)
    assert reader.text().splitlines()[-1] == "a tall order"


def test_a_menus_pointer_is_shown(reader_of):
    gb = GameBoy("demo")
    gb.run(100)
    assert reader_of(gb).text().splitlines()[-3:] == [">ARCADE", "ADVENTURE", "LINK"]


@pytest.mark.parametrize("start", ["home", "village", "observatory"])
def test_scenery_is_not_text_but_the_name_of_the_place_is(reader_of, start):
    gb = DEMO.gameboy(start=start)
    gb.run(2)
    assert reader_of(gb).text() == start.title()


def test_text_that_is_typed_out_and_cleared_is_given_once_and_whole(reader_of):
    words = "Mind the steps"
    typing = "; ".join(f"put {0x9861 + at}, {ord(it)}; halt; halt" for at, it in enumerate(words))
    clearing = "; ".join(f"put {0x9861 + at}, 32" for at in range(len(words)))
    pause = "; ".join(["halt"] * 10)
    stage = Stage(f"put IE, 1; ei; {pause}; {typing}; {pause}; {clearing}", vblank="reti")
    stage.write(1, 10, "Always there")
    stage.gb.run(2)
    reader = reader_of(stage.gb)
    assert (reader.run(80), reader.text()) == ([words], "Always there")


def page(*texts):
    return [
        TextLine(it, (8, 100 + 16 * at, 8 * len(it), 8), "window") for at, it in enumerate(texts)
    ]


def test_lines_that_scroll_up_through_a_box_make_one_passage():
    pages = [[], page("One two", "three"), page("three"), page("three", "four."), [], page("Bye!")]
    assert passages(pages) == ["One two three four.", "Bye!"]


def test_a_counter_or_a_blinking_prompt_is_not_said_again():
    assert passages([page("TIME 10"), page("TIME 9"), page("TIME 8")]) == []
    assert passages([[], *[page("PUSH START"), *[[]] * 6] * 3]) == ["PUSH START"]


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        ("SC0RE 1OO", "SCORE 100"),
        ("l'II heIp if l can", "I'll help if I can"),
        ("lt' s a ki1n. . .", "It's a kiln..."),
        ("Code A1B0C7, P1, World II, l'eau", "Code A1B0C7, P1, World II, l'eau"),
    ],
)
def test_glyphs_that_look_alike_are_told_apart_by_their_word(seen, meant):
    assert respelled(seen) == meant


def test_without_the_extra_the_error_names_its_command(monkeypatch):
    model.line_model.cache_clear()
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(Error, match=r'pip install "gbcore\[ocr\]"'):
        ScreenReader(GameBoy("demo"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_noise_under_any_registers_has_no_words(reader_of, seed):
    gb, noise = busy_console(seed), np.random.default_rng(seed)
    gb.memory[0x8000:0xA000], gb.memory[0xFE00:0xFEA0] = noise.bytes(0x2000), noise.bytes(160)
    reader = reader_of(gb)
    assert max(map(len, [*reader.run(9), *reader.text().split()]), default=0) < 4


@pytest.mark.slow
def test_the_demos_dialogue_is_read_as_its_memory_has_it(reader_of):
    shown = {}

    class Collector(Control):
        def wait_for_input(self):
            super().wait_for_input()
            if (scene := DEMO.engine.scene(self.facts)).waiting == "text":
                shown[" ".join(scene.text.split())] = self.gameboy.snapshot()

    for recipe in DEMO.recipes.values():
        if recipe.script and recipe.parent:
            control = Collector(DEMO, DEMO.gameboy(start=recipe.parent), DEMO.pace)
            play(recipe.script, control, control.use)
    reader, missed = reader_of(gb := DEMO.gameboy()), []
    for text, snapshot in shown.items():
        gb.restore(snapshot)
        missed += [text] * (text not in " ".join(reader.text().split()))
    assert len(shown) >= 10
    assert len(missed) <= len(shown) // 10, missed
