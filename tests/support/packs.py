"""Small packs and parsers, made for a test."""

import textwrap
import tomllib

from gbcore import Batch
from gbcore.envs import load_pack
from gbcore.machines import Machines
from gbcore.parsers.parser import Parser
from gbcore.parsers.reading import Reading
from gbcore.parsers.specs import ParserSpec

ON_THE_DEMO = 'extends = "demo"\n'


def write_pack(folder, text, **files):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "game.toml").write_text(textwrap.dedent(text), encoding="utf-8")
    for name, content in files.items():
        path = folder / ".".join(name.rsplit("_", 1))
        path.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        )
    return folder


def demo_with(folder, text, **files):
    return load_pack(write_pack(folder, ON_THE_DEMO + textwrap.dedent(text), **files))


def parser_of(text):
    parser = Parser(ParserSpec.model_validate(tomllib.loads(text)))
    parser.build()
    if parser.mistakes:
        raise parser.mistakes[0]
    return parser


def reading_of(text, *memories, at=0xC000):
    """A machine for each run of bytes."""
    batch = Batch("demo", len(memories), threads=1)
    for gb, data in zip(batch, memories, strict=True):
        gb.memory[at : at + len(data)] = data
    return Reading(parser_of(text), Machines(batch), live=True)
