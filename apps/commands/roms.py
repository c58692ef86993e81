"""`gbcore roms`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from gbcore.cartridges import library
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.cartridges.header import Header
from gbcore.cartridges.library import PinnedFile
from gbcore.errors import LibraryError, UsageError, check_choice
from gbcore.test_roms import manifest

from .shared import Json, print_json, progress_bar, say, table, terminal

app = typer.Typer(no_args_is_help=True, help="Fill and list the ROM library.")


def _pinned() -> list[PinnedFile]:
    return [*(game.file for game in library.games().values()), *manifest.files()]


def _missing() -> list[PinnedFile]:
    return [file for file in _pinned() if library.read(file.sha256) is None]


@app.command()
def fetch(
    sources: Annotated[
        list[Path] | None,
        typer.Option(
            "--from", help="A folder, zip or git directory to use instead of downloading."
        ),
    ] = None,
    as_json: Json = False,
    suite: Annotated[
        str | None, typer.Option(help="Get this large suite of test ROMs instead: docboy.")
    ] = None,
) -> None:
    """Get the free games and the test ROMs, each checked against its SHA-256."""
    from gbcore.cartridges.fetch import copy_from, download

    if suite is not None:
        _fetch_suite(suite, sources, as_json)
        return
    before = len(_missing())
    with progress_bar() as bar:
        task = bar.add_task("", total=before)
        for source in sources or (None,):
            # A source is searched for every file, to tell a wrong one from one with nothing new.
            found = 0
            for file, stored in copy_from(source, _pinned()) if source else download(_missing()):
                found += stored
                bar.update(task, advance=stored, description=file.path)
            if source and not found:
                repositories = " or ".join(sorted({file.repository for file in _pinned()}))
                raise LibraryError(f"{source}: holds none of the files. Expected {repositories}.")
    lacking = _missing()
    missing = Counter(file.repository for file in lacking)
    added, total = before - missing.total(), len(_pinned())
    if as_json:
        print_json({"added": added, "present": total - missing.total(), "missing": missing})
    else:
        games = [game.file for game in library.games().values()]
        say(
            f"Added {added} files. The library has {len({*games} - {*lacking})} of {len(games)} "
            f"games, and {total - len(lacking)} of {total} files with the test ROMs."
        )
        for repository, count in missing.items():
            say(f"Still missing: {count} from {repository}.", "yellow")
    if missing and not sources:
        raise typer.Exit(1)


def _fetch_suite(name: str, sources: list[Path] | None, as_json: bool) -> None:
    from gbcore.test_roms import docboy

    check_choice("suite", name, [docboy.NAME])
    tree = docboy.TREE
    if not (any(map(tree.copy_from, sources)) if sources else tree.download()):
        place = ", ".join(map(str, sources or ())) or "The download"
        raise LibraryError(f"{place}: not {tree.repository} at commit {tree.commit}.")
    if as_json:
        print_json({"suite": name, "cases": len(docboy.cases())})
    else:
        say(f"Added {len(docboy.cases()):,} cases. Run them with `gbcore test-roms {name}`.")


@app.command()
def add(
    files: Annotated[list[Path], typer.Argument(help="ROM files or zips.")],
    game_id: Annotated[
        str | None, typer.Option("--id", help="By default, the file's name.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Copy your own cartridges into the library, to use them by id."""
    if game_id and len(files) > 1:
        raise UsageError("--id names one ROM, but several files were given.")
    cartridges = [load_cartridge(file) for file in files]
    rows = [
        {
            "id": library.add(each.data, game_id or file.stem),
            "file": str(file),
            "sha256": each.sha256,
        }
        for file, each in zip(files, cartridges, strict=True)
    ]
    if as_json:
        print_json(rows)
        return
    for row in rows:
        say(f"Added {row['file']} as {row['id']}.")


@app.command("list")
def list_roms(as_json: Json = False) -> None:
    """Show the games in the library, and those that can be fetched."""
    demo = Header.of(library.read_game(library.DEMO))
    rows = [{"id": library.DEMO, "title": demo.title.title(), "licence": "MIT", "present": True}]
    for game_id, sha256 in library.hashes().items():
        data, game = library.read(sha256), library.games().get(game_id)
        title = game.title if game else Header.of(data or b"").title
        licence = game.licence if game else "your own"
        rows.append({"id": game_id, "title": title, "licence": licence, "present": bool(data)})
    if as_json:
        print_json(rows)
        return
    listing = table("Id", "Title", "Licence", "In the library")
    for row in rows:
        *words, present = row.values()
        listing.add_row(*map(str, words), "yes" if present else "no")
    terminal().print(listing)
    missing = set(_missing())
    tests = sum(file not in missing for file in manifest.files())
    say(f"\nTest ROMs and their pictures: {tests} of {len(manifest.files())} files.")
    if missing:
        say(f"Run `{library.FETCH_COMMAND}` to get the rest.")
