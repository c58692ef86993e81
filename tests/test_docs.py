import re

import pytest
import typer

from gbcore.apps.cli import app
from tests.support import needs
from tests.support.manual import DOCS, blocks_of, commands_in, follow

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
GBCORE = typer.main.get_command(app)

every_page = pytest.mark.parametrize(
    "page",
    [*PAGES, *sorted(DOCS.glob("tutorials/*.md"))],
    ids=lambda it: f"{it.parent.name}/{it.name}",
)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.slow
def test_examples_run(page, tmp_path, monkeypatch):
    if any("gbcore.parsers.ocr" in it.text for it in blocks_of(page)):
        needs.ocr()
    monkeypatch.chdir(tmp_path)
    follow(page)


@every_page
def test_commands_that_need_a_window_or_a_users_files_exist_with_their_flags(page):
    for words in (
        it for block in blocks_of(page) if block.language == "sh" for it in commands_in(block)
    ):
        command = GBCORE
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("gbcore", words)


def test_help_groups_the_commands_and_gives_no_flag_a_type(gbcore):
    assert re.search(r"─ Play ─.*play .*─ Train and score agents ─.*train ", gbcore("--help"), re.S)
    for command in ("", "agent", "pack explore"):
        assert "bool" not in gbcore(f"{command} --help")


def heading_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]


@every_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        assert not anchor or anchor in heading_anchors(target)
