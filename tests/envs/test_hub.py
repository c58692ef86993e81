import io
import sys
import zipfile

import pytest

from gbcore import Error
from gbcore.cartridges import library
from gbcore.envs import load_pack
from gbcore.envs.packs import catalog, consent, hub
from gbcore.envs.packs.check import check_pack
from tests.support import hub as stand_in
from tests.support import needs
from tests.support.packs import ON_THE_DEMO, demo_with, write_pack

ROM = library.DEMO_ROM.read_bytes()


@pytest.fixture
def repositories(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    constants = needs.module("huggingface_hub.constants", "hub")
    with stand_in.running() as server:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setenv("HF_TOKEN", "for-the-stand-in")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server.repositories


def code_that_touches(path):
    return f"import pathlib\npathlib.Path({str(path)!r}).touch()\ndef extend(pack): pass".encode()


def test_a_pack_goes_up_and_comes_down_without_what_lay_beside_it(tmp_path, repositories):
    files = {"more_sym": "00:C123 extra\n", "game_gb": ROM, "game_sav": b"mine", "notes_txt": "x"}
    pack = demo_with(tmp_path / "mine", 'rom.symbols = "more.sym"\nfields.extra = "extra"', **files)
    hub.push(pack, "owner/shared")
    assert sorted(repositories["owner/shared"]) == ["README.md", "game.toml", "more.sym"]
    hub.pull("owner/shared")
    assert load_pack("shared").parser.place_of("extra").address == 0xC123


def test_a_push_deletes_what_has_left_the_pack_and_nothing_else(tmp_path, repositories):
    first = demo_with(tmp_path / "first", 'rom.symbols = "more.sym"', more_sym="00:C123 extra")
    hub.push(first, "owner/shared")
    repositories["owner/shared"] |= {".gitattributes": b"", "results.parquet": b"theirs"}
    hub.push(demo_with(tmp_path / "second", ""), "owner/shared")
    kept = [".gitattributes", "README.md", "game.toml", "results.parquet"]
    assert sorted(repositories["owner/shared"]) == kept


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("game.gb", data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "data", [ROM, b"PATCH\0\0\0\x80\0" + ROM, zipped(ROM)], ids=["bare", "patch", "zip"]
)
def test_a_rom_is_not_uploaded_whatever_it_is_called(tmp_path, repositories, data):
    pack = demo_with(tmp_path, 'states.s.file = "sneaky.state"', sneaky_state=data)
    with pytest.raises(Error, match="ROMs are never uploaded"):
        hub.push(pack, "owner/shared")
    assert repositories == {}


def test_pulled_python_runs_only_after_consent_to_that_very_code(tmp_path, repositories):
    toml, ran = (ON_THE_DEMO + 'python = "code.py"').encode(), tmp_path / "ran"
    repositories["owner/shared"] = {"game.toml": toml, "code.py": code_that_touches(ran)}
    folder = hub.pull("owner/shared")
    for name in ("shared", folder, write_pack(tmp_path / "mine", 'extends = "shared"')):
        with pytest.raises(Error, match="gbcore pack trust"):
            load_pack(name)
    assert "gbcore pack trust" in check_pack(folder).problems[0]
    assert not ran.exists()
    consent.trust(folder)
    load_pack("shared")
    assert ran.exists()
    repositories["owner/shared"]["code.py"] += b"\n# changed"
    hub.pull("owner/shared")
    with pytest.raises(Error, match="gbcore pack trust"):
        load_pack("shared")


def test_a_repository_cannot_bring_its_own_consent_or_reach_outside_its_folder(
    tmp_path, repositories
):
    files = {
        "game.toml": b'extends = "inner"',
        "inner/game.toml": (ON_THE_DEMO + 'python = "code.py"').encode(),
    }
    files["inner/code.py"] = code_that_touches(tmp_path / "ran")
    unwanted = [
        consent.ORIGIN_FILE,
        f"inner/{consent.ORIGIN_FILE}",
        "../out.txt",
        "fast.so",
        "game.gb",
    ]
    repositories["owner/shared"] = files | dict.fromkeys(unwanted, b"{}")
    folder = hub.pull("owner/shared")
    arrived = {str(path.relative_to(folder)) for path in folder.parent.rglob("*") if path.is_file()}
    assert arrived == {*files, consent.ORIGIN_FILE}
    with pytest.raises(Error, match="gbcore pack trust"):
        load_pack("shared")
    repositories["owner/other"] = {"game.toml": f'extends = "{catalog.BUILT_IN}/demo"'.encode()}
    with pytest.raises(Error, match="outside the pack's folder"):
        hub.pull("owner/other")


def test_a_pull_replaces_neither_our_packs_nor_the_users_edits(repositories):
    repositories["owner/demo"] = {"game.toml": ON_THE_DEMO.encode()}
    with pytest.raises(Error, match="--id"):
        hub.pull("owner/demo")
    path = hub.pull("owner/demo", "theirs") / "game.toml"
    path.write_text(ON_THE_DEMO + "# mine")
    with pytest.raises(Error, match="edited"):
        hub.pull("owner/demo", "theirs")
    assert path.read_text("utf-8").endswith("# mine")
    with pytest.raises(Error, match=r"owner/absent: .*404"):
        hub.pull("owner/absent")


def test_without_the_extra_the_error_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(Error, match=r'pip install "gbcore\[hub\]"'):
        hub.pull("owner/shared")
