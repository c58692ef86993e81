"""`gbcore pack`."""

from pathlib import Path
from typing import Annotated

import typer

from gbcore.cartridges.cartridge import load_cartridge
from gbcore.errors import Error

from .shared import Json, PackRom, Rom, print_json, say, table, terminal

app = typer.Typer(no_args_is_help=True, help="Start, check and share game packs.")

PackName = Annotated[str, typer.Argument(help="A pack's folder, or its id.")]
Repository = Annotated[str, typer.Argument(help="A data set on the Hugging Face Hub: owner/name.")]


@app.command()
def new(
    rom: Rom,
    folder: Annotated[Path | None, typer.Argument(help="Default: named after the ROM.")] = None,
) -> None:
    """Start a pack in a new folder, and keep its ROM in the library."""
    from gbcore.envs.authoring.starting import start_pack
    from gbcore.envs.packs.new import default_folder

    cartridge = load_cartridge(rom)
    folder = folder or default_folder(cartridge)
    say(f"Wrote {start_pack(cartridge, folder)}. Edit it, or: gbcore play {folder} --studio")


@app.command("import")
def import_integration(
    integration: Annotated[Path, typer.Argument(help="A folder with stable-retro's data.json.")],
    rom: Rom,
    folder: Annotated[Path | None, typer.Argument(help="Default: named after the ROM.")] = None,
    as_json: Json = False,
) -> None:
    """Make a pack from a stable-retro integration, and name what cannot be carried over."""
    from gbcore.envs.packs.importing import import_retro
    from gbcore.envs.packs.new import default_folder

    cartridge = load_cartridge(rom)
    folder = folder or default_folder(cartridge)
    left_out = import_retro(integration, cartridge, folder)
    if as_json:
        print_json({"folder": str(folder), "left_out": left_out})
        return
    for line in left_out:
        say(f"Not carried over: {line}.", "yellow")
    say(f"Wrote {folder}. Record a start and a solution with: gbcore play {folder} --studio")


@app.command()
def check(pack: PackName = ".", rom: PackRom = None, as_json: Json = False) -> None:
    """List a pack's bad keys, missing captures and recipes that fail, each with its place."""
    from gbcore.envs.packs import catalog
    from gbcore.envs.packs.check import check_pack

    found = check_pack(catalog.find(pack), rom)
    if as_json:
        print_json({"problems": found.problems, "notes": found.notes})
    else:
        for line in found.problems:
            say(line, "red")
        for line in found.notes:
            say(line, "yellow")
        if found.pack and not found.problems:
            spec = found.pack.spec
            counts = {it: len(getattr(spec, it)) for it in ("fields", "regions", "states", "tasks")}
            listed = ", ".join(f"{name} {count}" for name, count in counts.items())
            say(f"{found.pack.id} is sound: {listed}.")
    if found.problems:
        raise typer.Exit(1)


@app.command("list")
def list_packs(as_json: Json = False) -> None:
    """List the packs that are found by id, with their games' authors."""
    from gbcore.envs import load_pack
    from gbcore.envs.packs import catalog

    rows: list[dict[str, object]] = []
    listing = table("Id", "Game", "By", "ROM at hand", numbers=("Tasks",))
    for name in catalog.ids():
        try:
            pack = load_pack(name)
        except Error as cause:
            rows.append({"id": name, "error": str(cause)})
            continue
        has_rom, credits = pack.rom.in_library() is not None, {"authors", "licence", "home"}
        known = {"id": name, "title": pack.title, "tasks": len(pack.tasks), "has_rom": has_rom}
        rows.append({**known, **pack.spec.model_dump(include=credits), "folder": str(pack.folder)})
        by = ", ".join(pack.spec.authors)
        listing.add_row(name, pack.title, by, "yes" if has_rom else "no", str(len(pack.tasks)))
    if as_json:
        print_json(rows)
        return
    terminal().print(listing)
    for row in rows:
        if "error" in row:
            say(f"{row['id']} cannot be loaded. {row['error']}", "yellow")


@app.command()
def push(
    pack: PackName,
    repository: Repository,
    private: Annotated[bool, typer.Option(help="Make a new repository private.")] = False,
) -> None:
    """Upload a pack, and never a ROM, to the Hugging Face Hub. Log in with `hf auth login`."""
    from gbcore.envs import load_pack
    from gbcore.envs.packs import hub

    names = hub.push(load_pack(pack), repository, private)
    say(f"Uploaded {', '.join(names)} to {repository}.")


@app.command()
def pull(
    repository: Repository,
    pack_id: Annotated[str | None, typer.Option("--id", help="Default: the name.")] = None,
    revision: Annotated[str | None, typer.Option(help="A branch, tag or commit.")] = None,
    trust_code: Annotated[
        bool, typer.Option("--trust-code", help="Let its Python run, without reading it first.")
    ] = False,
) -> None:
    """Download a pack from the Hugging Face Hub. Its Python runs only once you trust it."""
    from gbcore.envs.packs import consent, hub

    folder = hub.pull(repository, pack_id, revision)
    if trust_code:
        consent.trust(folder)
    say(f"Pulled {folder.name} into {folder}.")
    if not consent.is_trusted(folder) and any(folder.rglob("*.py")):
        say(
            f"It has Python. Read that, and to let it run: gbcore pack trust {folder.name}",
            "yellow",
        )


@app.command()
def trust(pack: PackName) -> None:
    """Let a pulled pack's Python run, as it is now. It can do anything that you can."""
    from gbcore.envs.packs import catalog, consent

    consent.trust(folder := catalog.find(pack))
    say(f"The Python in {folder} may run.")
