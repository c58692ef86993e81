import re
import shlex
from pathlib import Path

import pytest
import typer

from gbcore.apps.cli import app
from tests.support import needs

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GBCORE = typer.main.get_command(app)

pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return "\n".join(found)


def commands(page, language):
    lines = (
        shlex.split(line.split(" | ")[0], comments=True)
        for line in blocks(page, language).splitlines()
    )
    return [words[1:] for words in lines if words[:1] == ["gbcore"]]


def test_examples_run(page, tmp_path, monkeypatch):
    if "gbcore.parsers.ocr" in blocks(page, "python"):
        needs.ocr()
    monkeypatch.chdir(tmp_path)
    exec(blocks(page, "python"), {})
    for words in commands(page, "bash"):
        assert not app(words, standalone_mode=False), words


def test_commands_that_need_a_window_or_a_users_files_exist_with_their_flags(page):
    for words in commands(page, "sh"):
        command = GBCORE
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("gbcore", words)


def heading_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]


def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        assert not anchor or anchor in heading_anchors(target)
