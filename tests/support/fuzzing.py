"""Each reader as a function of bytes, which either works or raises `gbcore.Error`.

pip install atheris
python -m tests.support.fuzzing READER [CORPUS] -max_total_time=60
"""

import io
import json
import random
import sys
import warnings
import zipfile
import zlib
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

if __name__ == "__main__":
    import atheris

    instrumenting = atheris.instrument_imports(include=["gbcore"])
else:
    instrumenting = nullcontext()

with instrumenting:
    from gbcore import Error, GameBoy, Link, Movie
    from gbcore.cartridges.cartridge import load_cartridge
    from gbcore.cartridges.library import DEMO_ROM
    from gbcore.envs import load_pack
    from gbcore.envs.packs.importing import import_retro
    from gbcore.envs.packs.pack import Pack
    from gbcore.state.foreign import bess, portable

from tests.support.mutation import with_a_token_changed
from tests.support.roms import make_rom

SAMPLES = Path(__file__).parents[1] / "samples/1"
CLOCKED = make_rom(kind=0x10, ram_code=2)
_folder = TemporaryDirectory()
FOLDER = Path(_folder.name)


def written(name, data):
    (FOLDER / name).parent.mkdir(exist_ok=True)
    (FOLDER / name).write_bytes(data)
    return FOLDER / name


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@cache
def kept(name):
    return members_of(SAMPLES / name)


def with_summary(name, data):
    """A zip's checksums would stop every change, so what is no zip replaces its first member."""
    return data if data.startswith(b"PK") else zipped(kept(name) | {next(iter(kept(name))): data})


def summaries(name):
    return [
        (SAMPLES / name).read_bytes(),
        json.dumps(json.loads(next(iter(kept(name).values())))).encode(),
    ]


@cache
def demo():
    pack = load_pack("demo")
    return pack, pack.gameboy(start="rich")


def play_state(data):
    gb = GameBoy("demo", audio=True)
    gb.load_state_bytes(data, "state")
    gb.run(2)


def read_patch(data):
    if data.startswith((b"BPS1", b"UPS1")):
        data += zlib.crc32(data).to_bytes(4, "little")
    load_cartridge(CLOCKED, data)


def read_save(data):
    save, _, clock = data.partition(b"|RTC|")
    written("game.rtc", clock)
    with GameBoy(CLOCKED, save=written("game.sav", save), wall_clock=True) as gb:
        gb.run(1)


def read_symbols(data):
    gb = GameBoy(CLOCKED, symbols=written("game.sym", data))
    for name in list(gb.symbols)[:5]:
        gb.memory[name]


def read_movie(data):
    Movie.load(written("game.gbm", with_summary("saving.gbm", data))).play(GameBoy("demo"))


def read_link(data):
    link = Link()
    link.load_state_bytes(with_summary("linked.state", data), "state")
    link.run(2)


def read_pack(data):
    written("pack/village.state", (SAMPLES / "pack/village.state").read_bytes())
    pack = Pack(written("pack/game.toml", data).parent)
    facts = pack.read(demo()[1])
    for name in facts:
        facts[name]


def read_expression(data):
    pack, gb = demo()
    pack.parser._compiled.clear()
    pack.read(gb)[data.decode(errors="replace")]


def read_retro(data):
    variables, _, scenario = data.partition(b"\n\n")
    written("retro/scenario.json", scenario)
    (FOLDER / "imported/game.toml").unlink(missing_ok=True)
    import_retro(
        written("retro/data.json", variables).parent, demo()[1].cartridge, FOLDER / "imported"
    )


@cache
def pyboy_state():
    from tests.support.pyboys import real, state_of

    pyboy = real(str(DEMO_ROM))
    pyboy.tick(200)
    return state_of(pyboy)


def read_pyboy(data):
    """The file is mostly memory, so the input is changes to its ends and to its registers."""
    state = bytearray(pyboy_state())
    places = [
        *range(64),
        *range(0x20C0, 0x20F0),
        *range(0x23B0, 0x23F0),
        *range(-10_700, -10_600),
        *range(-19_100, -18_800),
    ]
    for high, low, value in zip(data[::3], data[1::3], data[2::3], strict=False):
        state[places[(high << 8 | low) % len(places)]] = value
    play_state(bytes(state[: len(state) - len(data) % 3]))


@cache
def bess_file():
    gb = demo()[1]
    data = bess.encode(portable.of_console(gb._console), gb.cartridge, b"")
    return data[: (first := int.from_bytes(data[-8:-4], "little"))], data[first:-4]


def sizes(result):
    """As BPS and UPS write the sizes of CLOCKED and of a result that is as large."""
    return b"\x00\x7f\x80" * 2, b"".join(
        zlib.crc32(it).to_bytes(4, "little") for it in (CLOCKED, result)
    )


def patches():
    head, tail = sizes(CLOCKED)
    ips = b"PATCH\0\1\x50\0\2ab\0\2\0\0\0\0\4zEOF"
    return [ips, b"UPS1" + head + b"\x85\0" + tail, b"BPS1" + head + b"\x80\x7c\x7e\x86" + tail]


def expressions():
    tasks = demo()[0].spec.tasks.values()
    more = (
        "sum(d.x for d in drops if d.y > 3) // max(prev(x), 1)",
        "lines[2] + str(bag[0].item)",
    )
    return [it.encode() for it in (*(task.success for task in tasks if task.success), *more)]


RETRO = b"""{"info": {"a": {"address": 49152, "type": "<n2", "mask": 7}}}

{"done": {"nodes": {"n": {"variables": {"a": {"op": "equal", "reference": 1}}}}},
"reward": {"variables": {"a": {"reward": 1.5}}, "time": {"penalty": 1}}, "actions": [[[], ["UP"]]]}"""


def packs():
    games = Path(load_pack("demo").folder).parent
    own = (games / "demo/game.toml").read_text("utf-8").replace('python = "engine.py"', "")
    parts = (
        own[: own.index("[macros]")],
        *((games / it / "game.toml").read_text("utf-8") for it in ("snake", "flooder", "libbet")),
    )
    return [(SAMPLES / "pack/game.toml").read_bytes(), *(it.encode() for it in parts)]


# By name: the reader, and a function that gives good inputs to start from.
READERS = {
    "rom": (lambda data: GameBoy(written("game.gb", data)).run(1), lambda: [CLOCKED[:0x200]]),
    "zip": (
        lambda data: load_cartridge(written("game.zip", data)),
        lambda: [zipped({"a.gb": CLOCKED[:0x200], "b.txt": b"b"})],
    ),
    "patch": (read_patch, patches),
    "save": (read_save, lambda: [bytes(0x2000 + 48), bytes(0x2000) + b"|RTC|" + bytes(33)]),
    "state": (
        lambda data: play_state(with_summary("rich.state", data)),
        lambda: summaries("rich.state"),
    ),
    "link": (read_link, lambda: summaries("linked.state")),
    "bess": (lambda data: play_state(bess_file()[0] + data + b"BESS"), lambda: [bess_file()[1]]),
    "pyboy": (read_pyboy, lambda: [b"\0\x20\1"]),
    "symbols": (read_symbols, lambda: [b"; a\n01:4000 Name\n$C000 b ; c\nBOOT:0000 d\n[labels]\n"]),
    "movie": (read_movie, lambda: summaries("saving.gbm")),
    "pack": (read_pack, packs),
    "expression": (read_expression, expressions),
    "retro": (read_retro, lambda: [RETRO]),
}


def read(name, data):
    with suppress(Error), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        READERS[name][0](data)


def mutate(data, most, seed):
    if seed % 4 == 0 or not data.isascii():
        return atheris.Mutate(data, most)
    return with_a_token_changed(data, random.Random(seed))[:most]


if __name__ == "__main__":
    name, *rest = sys.argv[1:]
    corpus = Path(rest.pop(0)) if rest and not rest[0].startswith("-") else FOLDER / "corpus"
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(READERS[name][1]()):
        (corpus / f"seed-{number}").write_bytes(seed)
        read(name, seed)
    caps = "-timeout=10", "-rss_limit_mb=2048", f"-artifact_prefix={name}-"
    arguments = [sys.argv[0], str(corpus), *caps, *rest]
    atheris.Setup(arguments, lambda data: read(name, data), custom_mutator=mutate)
    atheris.Fuzz()
