from pathlib import Path

import pytest

from tests.support import needs
from tests.support.public_names import PARTS, names_in

LIBRARIES = {"agents": "fastapi", "train": "sb3_contrib", "ray": "ray"}


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.slow
def test_the_public_names_are_those_on_the_list(part):
    """Add to the list, as tests/support/public_names.py says. Never take from it."""
    if part in LIBRARIES:
        needs.module(LIBRARIES[part], part)
    sections = (Path(__file__).parent / "names.txt").read_text("utf-8").split("\n\n")
    listed = next(it.splitlines()[1:] for it in sections if it.startswith(f"[{part}]"))
    assert names_in(part) == listed
