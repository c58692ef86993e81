import json
import zipfile

import pytest

from gbcore import Error, GameBoy
from gbcore.cartridges.library import DEMO_ROM
from tests.support.roms import boot

SUMMARY = "gbcore-state.json"


@pytest.fixture
def path(tmp_path, demo):
    demo.press("left")
    demo.run(3)
    demo.save_state(tmp_path / "game.state")
    return tmp_path / "game.state"


def edit(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members[SUMMARY])
    change(document)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {SUMMARY: json.dumps(document)}).items():
            archive.writestr(name, data)


def test_a_loaded_state_has_the_picture_and_buttons_and_runs_on_the_same(path, demo):
    loaded = GameBoy("demo")
    loaded.press("right")
    loaded.load_state(path)
    assert (loaded.screen == demo.screen).all()
    assert loaded.held == ("left",)
    for gb in (demo, loaded):
        gb.run(500)
    assert loaded.snapshot() == demo.snapshot()


def test_the_file_holds_a_version_and_named_fields(path, demo):
    with zipfile.ZipFile(path) as archive:
        document = json.loads(archive.read(SUMMARY))
        assert archive.read("memory.wram.bin")[:0x2000] == demo.memory[0xC000:0xE000]
    assert (document["version"], document["fields"]["cpu.pc"]) == (2, demo.registers.pc)


def test_the_same_state_is_the_same_file(path, demo):
    demo.save_state(path.with_name("again"))
    assert path.with_name("again").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:2000]), "cut short"),
        (lambda path: path.write_bytes(b""), "empty file"),
        (lambda path: path.write_bytes(DEMO_ROM.read_bytes()), "a ROM"),
        (lambda path: path.write_bytes(bytes(8192)), "battery save"),
        (lambda path: path.write_bytes(bytes(17 << 20)), "larger than 16 MiB"),
        (lambda path: path.unlink(), "no such file"),
        (lambda path: boot(title="OTHER", model="cgb").save_state(path), "another ROM, 'OTHER'"),
        (lambda path: GameBoy("demo", "dmg").save_state(path), "model dmg"),
        (lambda path: edit(path, lambda state: state.update(version=99)), "newer release"),
        (lambda path: edit(path, lambda state: state["fields"].pop("cpu.sp")), "cpu.sp"),
        (lambda path: edit(path, lambda state: state["fields"].update(now="x")), "damaged"),
        (lambda path: edit(path, lambda state: state["fields"].update(now=2**50)), "impossible"),
    ],
)
def test_a_state_that_does_not_fit_names_the_cause_and_changes_nothing(path, demo, spoil, cause):
    spoil(path)
    demo.run(5)
    before = demo.snapshot()
    with pytest.raises(Error, match=rf"game\.state: .*{cause}"):
        demo.load_state(path)
    assert demo.snapshot() == before


def test_a_snapshot_of_another_rom_is_refused(demo):
    with pytest.raises(Error, match="another ROM"):
        demo.restore(boot().snapshot())


def test_a_state_given_as_the_rom_says_what_it_is(path):
    with pytest.raises(Error, match="state file"):
        GameBoy(path)
