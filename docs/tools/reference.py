"""The reference: a page for each public module, from the names that the project promises."""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from pkgutil import resolve_name

from bs4 import BeautifulSoup

NAMES = Path(__file__).parents[2] / "tests/promises/names.txt"
# The first release's paths, which still work, and where each is now.
MOVED = re.compile(r"gbcore\.envs\.(handyrl|pack_env|pack_vector_env|gameboy_env|vector_env)$")
PAGES = {
    "gbcore.envs.agents": "Agents",
    "gbcore.envs.authoring": "Authoring",
    "gbcore.envs.benchmark": "Benchmark",
    "gbcore.envs.matches": "Matches",
    "gbcore.envs.training": "Training",
    "gbcore.envs.cluster": "Training",
    "gbcore.envs.datasets": "Training",
    "gbcore.envs.pictures": "Training",
    "gbcore.envs.adapters": "Environments",
    "gbcore.envs": "Packs and skills",
    "gbcore.parsers": "Engines and readings",
    "gbcore.compat": "PyBoy",
    "gbcore.errors": "Errors",
    "gbcore": "The console",
}


def public_names() -> dict[str, list[str]]:
    """Each class, function or value by its path, with its public members."""
    found: dict[str, list[str]] = {}
    for name in re.findall(r"^gbcore\.[\w.]+", NAMES.read_text("utf-8"), re.MULTILINE):
        owner, _, member = name.rpartition(".")
        found[owner].append(member) if owner in found else found.setdefault(name, [])
    return {_present_path(name): members for name, members in found.items()}


def _present_path(name: str) -> str:
    module, _, own = name.rpartition(".")
    return f"{resolve_name(name).__module__}.{own}" if MOVED.match(module) else name


def _commands() -> str:
    words = [
        "-m",
        "typer",
        "gbcore.apps.cli",
        "utils",
        "docs",
        "--name",
        "gbcore",
        "--title",
        "Commands",
    ]
    text = subprocess.check_output([sys.executable, "-X", "utf8", *words], encoding="utf-8")
    return re.sub(r"^(\* .*)$", lambda it: it[1].replace("[", "&#91;"), text, flags=re.MULTILINE)


def pages() -> dict[str, str]:
    by_title = defaultdict(list)
    for name in sorted(public_names(), key=lambda it: it != "gbcore.GameBoy"):
        title = next(it for start, it in PAGES.items() if name.startswith(f"{start}."))
        by_title[title].append(f"::: {name}\n")
    found = {
        f"reference/{title.lower().replace(' ', '-')}.md": "\n".join([f"# {title}\n", *names])
        for title, names in by_title.items()
    }
    return found | {"reference/commands.md": _commands()}


def missing_from(site: Path) -> list[str]:
    """A class or a function needs words of its own. An attribute may have only its type."""
    listed = set()
    for page in site.glob("reference/**/*.html"):
        for part in BeautifulSoup(page.read_text("utf-8"), "html.parser").select(".doc-object"):
            has_words = part.select_one(":scope > .doc-contents > p")
            if has_words or "doc-attribute" in part["class"]:
                listed.add(part.select_one(".doc-heading")["id"])
    names = public_names().items()
    wanted = (it for name, members in names for it in (name, *(f"{name}.{it}" for it in members)))
    return [it for it in wanted if it not in listed]
