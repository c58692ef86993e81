"""Runs one case of the manifest, or one ROM file."""

from dataclasses import replace
from pathlib import Path

from gbcore.cartridges import library
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.gameboy import FRAME_RATE, GameBoy

from . import manifest, pictures, signals
from .manifest import Case
from .result import FAIL, NOT_RUN, PASS, Result

GRACE_SECONDS = 7
FILE_SECONDS = 120.0


def run_case(case: Case) -> Result:
    contents = [library.read(file.sha256) for file in (case.rom, *case.pictures)]
    if None in contents:
        detail = f"not in the ROM library: run `{library.FETCH_COMMAND}`"
        return Result(case.name, case.suite, NOT_RUN, detail)
    rom, *pngs = filter(None, contents)
    wanted = [pictures.decode(png) for png in pngs]
    gb = GameBoy(load_cartridge(rom), case.model)
    previous = b""
    for _ in range(round((case.seconds + GRACE_SECONDS) * FRAME_RATE)):
        gb.run()
        screen = gb.screen
        if (current := screen.tobytes()) != previous:
            previous = current
            wrong = [int(pictures.mismatches(screen, picture).sum()) for picture in wanted]
            if 0 in wrong:
                break
    status, detail = (FAIL, f"{min(wrong):,} pixels differ") if min(wrong) else (PASS, "")
    cause = manifest.known_failures().get(case.name)
    return Result(
        case.name, case.suite, status, detail, cause, screen, wanted[wrong.index(min(wrong))]
    )


def run_file(path: Path, model: str = "auto", seconds: float = FILE_SECONDS) -> Result:
    """By its picture if the library has one for this ROM, or else by what the ROM announces."""
    cartridge = load_cartridge(path)
    for case in manifest.cases():
        if case.rom.sha256 == cartridge.sha256 and model in ("auto", case.model):
            model = case.model
            if (result := run_case(case)).status != NOT_RUN:
                return replace(result, name=str(path), suite="files", known_cause=None)
    gb = GameBoy(cartridge, model)
    verdict = None
    while verdict is None and gb.frame < seconds * FRAME_RATE:
        gb.run(render=False)
        verdict = signals.verdict(gb)
    gb.run(2)
    status, detail = verdict or (FAIL, f"no verdict in {seconds:g} s of emulated time")
    return Result(str(path), "files", status, detail, screen=gb.screen)
