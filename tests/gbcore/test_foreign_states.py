import struct

import pytest
from hypothesis import given

from gbcore import Error, GameBoy
from gbcore.cartridges.library import DEMO_ROM
from gbcore.envs import load_pack
from gbcore.state.foreign import bess, portable
from tests.support import needs
from tests.support.processes import ROOT
from tests.support.programs import busy_console, seeds
from tests.support.pyboys import real, state_of
from tests.support.roms import DOUBLE_SPEED, boot, make_rom


def as_a_stranger_writes(gb):
    return bess.encode(portable.of_console(gb._console), gb.cartridge, b"")


def blocks_of(data):
    at, blocks = int.from_bytes(data[-8:-4], "little"), {}
    while at < len(data) - 8:
        name, size = struct.unpack_from("<4sI", data, at)
        blocks[name], at = data[at + 8 : at + 8 + size], at + 8 + size
    return blocks


def test_a_bess_file_has_the_layout_of_the_specification_and_is_exact_for_us(tmp_path):
    gb = boot(
        "put $0000, 10; put $2000, 5; put $4000, 2; ld bc, $1234",
        "cgb",
        kind=0x1B,
        banks=8,
        ram_code=3,
    )
    gb.run(3)
    gb.memory[3, 0xD001] = 0x77
    gb.save_state(tmp_path / "game.s0")
    data, exact = (tmp_path / "game.s0").read_bytes(), gb.snapshot()
    blocks = blocks_of(data)
    assert (data[-4:], [*blocks]) == (b"BESS", [b"NAME", b"INFO", b"CORE", b"MBC ", b"END "])
    core = blocks[b"CORE"]
    assert (len(core), core[:8], core[0x0C:0x0E]) == (0xD0, b"\1\0\1\0CC  ", b"\x34\x12")
    assert (core[0x18 + 0x40], core[0x18 + 0x4C], core[0x18 + 0x50]) == (0x91, 0x80, 1)
    places = struct.unpack_from("<14I", core, 0x98)
    assert (places[::2], data[places[1] + 0x3001]) == (
        (0x8000, 0x4000, 0x8000, 160, 127, 64, 64),
        0x77,
    )
    assert dict(struct.iter_unpack("<HB", blocks[b"MBC "])) == {
        0: 10,
        0x2000: 5,
        0x3000: 0,
        0x4000: 2,
    }
    gb.run(1)
    gb.load_state(tmp_path / "game.s0")
    assert gb.snapshot() == exact


@given(seeds)
def test_bess_alone_carries_every_bank_register_and_memory(seed):
    gb, other = busy_console(seed), busy_console(seed)
    gb.run(3)
    other.load_state_bytes(as_a_stranger_writes(gb), "state")
    ports = [
        0xFF00 + it
        for it in (4, 5, 6, 7, 0x0F, 0x24, 0x25, 0x40, 0x42, 0x45, 0x47, 0x4D, 0x4F, 0x70, 0xFF)
    ]
    seen = [
        (
            it.memory[:0xA000],
            it.work_ram.tobytes(),
            [it.memory[at] for at in ports],
            repr(it.registers),
        )
        for it in (gb, other)
    ]
    assert seen[0] == seen[1]
    if gb.cartridge.mapper not in ("mbc7", "huc3", "camera", "mbc6"):  # whose devices are left out
        assert other.memory[0xA000:0xC000] == gb.memory[0xA000:0xC000]


@pytest.mark.parametrize("model", ["dmg", "cgb"])
def test_the_demo_plays_on_from_bess(model):
    pack = load_pack("demo")
    gb, other = pack.gameboy(start="village", model=model), GameBoy("demo", model)
    other.load_state_bytes(as_a_stranger_writes(gb), "state")
    for each in (gb, other):
        each.press("left")
        each.run(60)
    assert (gb.screen == other.screen).all()


@pytest.mark.parametrize("kind", [0x03, 0x06, 0x10, 0x1B])
def test_a_pyboy_state_keeps_its_banks_timer_and_speed(tmp_path, kind):
    setup = f"{DOUBLE_SPEED} put $0000, 10; put $2100, 5; put $A001, 7; put $FF70, 3; put $D000, 9;"
    program = f"{setup} put TMA, 3; put TAC, 4; put $FF25, $A5; put $FF31, $5A; put IE, 4; ei"
    rom = make_rom(
        program,
        kind=kind,
        banks=8,
        ram_code=2 * (kind != 6),
        color=True,
        timer="ld hl, $C000; inc [hl]; reti",
    )
    (tmp_path / "game.gb").write_bytes(rom)
    pyboy, gb = real(str(tmp_path / "game.gb")), GameBoy(rom)
    pyboy.tick(200)
    (tmp_path / "game.state").write_bytes(state_of(pyboy))
    gb.load_state(tmp_path / "game.state")
    assert [gb.memory[at] for at in (0x7FFE, 0xD000, 0xFF25, 0xFF31)] == [5, 9, 0xA5, 0x5A]
    assert (gb.memory[0xA001] & 15, gb.memory[0xFF4D] >> 7) == (7, 1)
    pyboy.tick(100)
    gb.run(100)
    assert gb.memory[0xC000] == pytest.approx(pyboy.memory[0xC000], abs=1)


def test_one_that_does_not_fit_says_why_and_changes_nothing(demo):
    pyboy = real(str(DEMO_ROM))
    booting = state_of(pyboy)
    pyboy.tick(200)
    state, shared, before = state_of(pyboy), as_a_stranger_writes(demo), demo.snapshot()
    for data, message in [
        (booting, "boot ROM was running"),
        (state[:-5000], "PyBoy state"),
        (b"\x30" + state[1:], "version 48"),
        (as_a_stranger_writes(boot(model="cgb")), "another ROM, 'TEST'"),
        (as_a_stranger_writes(GameBoy("demo", "dmg")), "model dmg"),
        (shared.replace(b"END ", b"ENDX"), "no END block"),
        (shared.replace(b"CORE", b"core"), "CORE"),
    ]:
        with pytest.raises(Error, match=message):
            demo.load_state_bytes(data, "state")
    assert demo.snapshot() == before


def test_a_zero_in_hdma5_starts_no_transfer():
    gb = boot("put $C000, $77", "cgb")
    gb.run(2)
    state = portable.of_console(gb._console)
    state.ports[0x51:0x56] = b"\xc0\0\0\0\0"  # as SameBoy leaves them
    gb.load_state_bytes(bess.encode(state, gb.cartridge, b""), "state")
    gb.run(2)
    assert (gb.memory[0, 0x8000], gb.memory[0xFF55]) == (state.memories["ppu.vram"][0], 0xFF)


def test_a_state_from_pyboy_2_7_1_loads():
    path = ROOT.parent / "shared/samples/demo-pyboy-2.7.1.state"
    if not path.exists():
        needs.missing(f"the sample state is not at {path}")
    gb = GameBoy("demo")
    gb.load_state(path)
    assert gb.work_ram[:0x8000].tobytes() in path.read_bytes()
    gb.run(120)
    assert not gb.locked
    assert len({*map(tuple, gb.screen.reshape(-1, 3))}) > 2
