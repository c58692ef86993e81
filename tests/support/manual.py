"""The manual's blocks of code, and following a page as its reader would."""

import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from gbcore.apps.cli import app

from .processes import ROOT

DOCS = ROOT / "docs"


class Block(NamedTuple):
    language: str
    title: str  # of a file to add it to
    text: str


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    return [
        Block(*it)
        for it in re.findall(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', text, re.S | re.M)
    ]


def commands_in(block):
    lines = (shlex.split(it.split(" | ")[0], comments=True) for it in block.text.splitlines())
    return [words[1:] for words in lines if words[:1] == ["gbcore"]]


def follow(page):
    """`python` and `bash` blocks are run. `py` and `sh` blocks need what a test does not have."""
    names = {}
    for block in blocks_of(page):
        if block.title:
            with Path(block.title).open("a", encoding="utf-8") as file:
                file.write(f"\n{block.text}")
        elif block.language == "python":
            exec(block.text, names)
        for words in commands_in(block) if block.language == "bash" else ():
            words = [re.sub("^python ", lambda _: f'"{sys.executable}" ', it) for it in words]
            assert not app(words, standalone_mode=False), words
    return names
