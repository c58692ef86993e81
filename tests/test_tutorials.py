"""Each tutorial is followed from top to bottom, and one is run as a notebook."""

import re

import pytest

from gbcore.cartridges import library
from tests.support import needs
from tests.support.manual import DOCS, blocks_of, follow

TUTORIALS = sorted((DOCS / "tutorials").glob("*.md"))
NOTEBOOK = DOCS / "tutorials/play.ipynb"
RUN_AGAIN = """
from gbcore import Batch, GameBoy, Link
from gbcore.envs import load_pack
from gbcore.envs.agents import Run
pack = load_pack("demo")
---
gb = GameBoy("demo", save="demo.sav")
gb
---
run = Run("run", task="buy_lantern")
run.act("wait")
run
---
pack.add_field("twice", "coins * 2")
Batch("demo", 20)
---
assert (run.observation.id, pack.read(pack.gameboy(start="rich"))["twice"]) == (2, 160)
Link("demo")
"""


@pytest.mark.slow
@pytest.mark.parametrize("page", TUTORIALS, ids=lambda it: it.stem)
@pytest.mark.usefixtures("empty_library")
def test_a_tutorial_works_in_order(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    follow(page)
    results = {
        "model": "Stopped: success",
        "new-game": r"\$C0A0.*catch_stars\s+(short|medium|long)",
    }
    printed = capsys.readouterr()
    assert re.search(results.get(page.stem, ""), printed.out, re.S)
    assert "warning" not in printed.err


@pytest.mark.usefixtures("empty_library")
def test_adding_a_field_that_is_in_doubt_says_so(gbcore, tmp_path):
    (tmp_path / "quest.gb").write_bytes(library.read_game("demo"))
    gbcore("pack new quest.gb")
    for name, frames in (("a", 100), ("b", 900)):
        gbcore(f"run quest.gb --press 30:start --frames {frames} --save-state {name}.state")
    assert "other places fit as well" in gbcore("pack find quest a.state=0 b.state=1 --add score")


def code_of(notebook):
    return [it.source for it in notebook.cells if it.cell_type == "code"]


def test_the_notebook_has_its_tutorials_code():
    notebook = needs.module("nbformat", "docs").read(NOTEBOOK, 4)
    page = [
        it.text.strip() for it in blocks_of(NOTEBOOK.with_suffix(".md")) if it.language == "python"
    ]
    assert code_of(notebook) == page, "Run `python docs/tools/notebook.py`."


@pytest.mark.slow
def test_in_a_notebook_things_show_themselves_and_each_cell_can_run_twice(tmp_path):
    nbformat, client = needs.module("nbformat", "docs"), needs.module("nbclient", "docs")
    sources = [*code_of(nbformat.read(NOTEBOOK, 4)), *RUN_AGAIN.split("---")]
    cells = [nbformat.v4.new_code_cell(it) for it in sources for _ in range(2)]
    client.execute(notebook := nbformat.v4.new_notebook(cells=cells), cwd=tmp_path)
    shown = [it.data for cell in notebook.cells[1::2] for it in cell.outputs if "data" in it]
    kinds = [
        "video" if "image/gif" in it.get("text/html", "") else "image/png" in it for it in shown
    ]
    assert kinds == [True, "video", True, True, True, True]
