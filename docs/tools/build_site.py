"""Builds the manual as a site, and fails on a broken link. It needs the `docs` extra.

python docs/tools/build_site.py site

To the Markdown pages it adds a reference from the docstrings, and a page for each game. A free
game gets its picture only if its ROM is in the library.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import game_pages
import reference
import tomlkit

DOCS = Path(__file__).resolve().parents[1]
ROOT = DOCS.parent
LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#]+")


def copy_page(source: Path, pages: Path, name: Path) -> None:
    """A link to a file outside the manual leads to a page with that file's text."""

    def relinked(link: re.Match[str]) -> str:
        target = (source.parent / link[0]).resolve()
        if target == ROOT / "README.md":
            place = Path("index.md")
        elif target.is_relative_to(DOCS):
            place = target.relative_to(DOCS)
        else:
            path = target.relative_to(ROOT).as_posix()
            text = f"# {path}\n\n````{target.suffix[1:]}\n{target.read_text('utf-8')}````\n"
            write(pages / (place := Path(f"source/{path}.md")), text)
        return Path(os.path.relpath(place, name.parent)).as_posix()

    write(pages / name, LINK.sub(relinked, source.read_text("utf-8")))


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def lay_out_as_installed(package: Path) -> None:
    """The docstrings are read without importing anything."""
    only_python = shutil.ignore_patterns("__pycache__", "games", "demo")
    shutil.copytree(ROOT / "gbcore", package, ignore=only_python)
    for folder in ("cartridges", "envs", "parsers"):
        shutil.copytree(ROOT / folder, package / folder, ignore=only_python)


def stage(folder: Path, pictured: list[str] | None) -> None:
    pages, config = folder / "docs", tomlkit.parse((DOCS / "zensical.toml").read_text("utf-8"))
    shutil.copytree(DOCS, pages, ignore=shutil.ignore_patterns("*.md", "*.toml", "tools"))
    copy_page(ROOT / "README.md", pages, Path("index.md"))
    for page in DOCS.rglob("*.md"):
        copy_page(page, pages, page.relative_to(DOCS))
    made = {"Each game": game_pages.pages(pages, pictured), "Reference": reference.pages()}
    for section, texts in made.items():
        for name, text in texts.items():
            write(pages / name, text)
        config["project"]["nav"].append({section: [*texts]})
    listed = tomlkit.dumps(config)
    if unlisted := [it.name for it in DOCS.rglob("*.md") if f'{it.name}"' not in listed]:
        sys.exit(f"zensical.toml does not list {', '.join(unlisted)}.")
    lay_out_as_installed(folder / "gbcore")
    write(folder / "zensical.toml", listed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="The folder for the site.")
    parser.add_argument("--pictures", nargs="*", help="Only these games get one, which is quicker.")
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        stage(folder := Path(name), given.pictures)
        build = [sys.executable, "-P", "-m", "zensical", "build", "--strict"]
        if subprocess.run(build, cwd=folder).returncode:
            sys.exit("The site has faults, which are listed above.")
        shutil.copytree(folder / "site", given.out, dirs_exist_ok=True)
        if missing := reference.missing_from(folder / "site"):
            sys.exit(f"The reference lacks, or has no docstring for: {', '.join(missing)}")
    print(f"Wrote {given.out}. To read it: python -m http.server --directory {given.out}")


if __name__ == "__main__":
    main()
