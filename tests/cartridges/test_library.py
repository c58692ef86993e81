import hashlib
import shutil
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from gbcore import Error, GameBoy
from gbcore.cartridges import fetch, library
from tests.support import needs
from tests.support.roms import make_rom

pytestmark = pytest.mark.usefixtures("empty_library")

ROM = make_rom("ld b, 7")


def pin(path, data=ROM, commit="c0ffee"):
    return library.PinnedFile("owner/name", commit, path, hashlib.sha256(data).hexdigest())


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "site/owner/name/c0ffee"
    folder.mkdir(parents=True)
    (folder / "op r,(hl).gb").write_bytes(ROM)
    (folder / "tampered.gb").write_bytes(b"not this")
    return folder


FILES = [pin("op r,(hl).gb"), pin("tampered.gb", b"but this"), pin("absent.gb", b"nothing")]


def check(progress):
    assert {file.path: stored for file, stored in progress} == {
        "op r,(hl).gb": True,
        "tampered.gb": False,
        "absent.gb": False,
    }
    assert [library.read(file.sha256) for file in FILES] == [ROM, None, None]


def test_downloads_are_checked_against_their_hashes(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}"
        check(fetch.download(FILES, root))
        server.shutdown()
    with pytest.raises(Error, match="--from"):
        list(fetch.download(FILES, root))


def test_a_busy_server_is_asked_again_when_it_says_and_a_refusal_is_named(folder, monkeypatch):
    statuses, waits = [429, 503, None, 403, *[429] * 6], []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if not (status := statuses.pop(0)):
                return super().do_GET()
            self.send_response(status)
            self.send_header("Retry-After", "7")
            return self.end_headers()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("urllib3.util.retry.time.sleep", waits.append)
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder.parents[2])) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        download = partial(fetch.download, FILES[:1], f"http://127.0.0.1:{server.server_port}")
        assert (list(download()), waits) == ([(FILES[0], True)], [7, 7])
        for status in ("403 Forbidden", "429 Too Many Requests"):
            with pytest.raises(Error, match=status):
                list(download())
        server.shutdown()


def test_files_come_from_a_folder(folder):
    check(fetch.copy_from(folder.parent, FILES))


def test_files_come_from_a_zip(folder, tmp_path):
    shutil.make_archive(tmp_path / "copy", "zip", folder.parent)
    check(fetch.copy_from(tmp_path / "copy.zip", FILES))


def test_files_come_from_a_git_directory_with_no_work_tree(folder, tmp_path):
    needs.program("git", "git")
    for command in (
        "init -q",
        "add .",
        "-c user.name=test -c user.email=test@example.com commit -qm files",
    ):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
    shutil.move(folder / ".git", tmp_path / "bare")
    check(fetch.copy_from(tmp_path / "bare", FILES))


def test_an_added_rom_opens_by_id_and_cannot_take_anothers():
    assert library.add(ROM, "My Game (Rev 1)") == "my-game-rev-1"
    assert GameBoy("my-game-rev-1").cartridge.data == ROM
    with pytest.raises(Error, match="already names another ROM"):
        library.add(make_rom(), "my-game-rev-1")


def test_a_game_that_is_missing_or_damaged_says_how_to_get_it():
    library.store(ROM)
    library.path_of(library.games()["libbet"].file.sha256).write_bytes(ROM)
    for game in ("libbet", "tuff"):
        with pytest.raises(Error, match="gbcore roms fetch"):
            GameBoy(game)
