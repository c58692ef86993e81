"""The window's logic on SDL's dummy drivers, with events posted to it."""

import os
import subprocess
import sys

import numpy as np
import pytest

from gbcore import Error
from gbcore.apps.window.bindings import Bindings
from gbcore.apps.window.game import Launch, LoadedGame
from gbcore.apps.window.player import Player
from gbcore.cartridges.library import DEMO_ROM
from gbcore.media import speaker
from gbcore.media.display import BORDER, pygame
from tests.support.roms import make_rom

BATTERY_ROM = make_rom("put 0, 10; ld hl, $A000; inc [hl]", kind=3, ram_code=2, title="OTHER")


@pytest.fixture(autouse=True)
def video():
    pygame.display.init()
    pygame.event.clear()
    yield
    pygame.quit()


@pytest.fixture
def player(tmp_path):
    (tmp_path / "game.gb").write_bytes(DEMO_ROM.read_bytes())
    player = Player(LoadedGame(Launch(str(tmp_path / "game.gb"))), Bindings(tmp_path / "keys.toml"))
    tick(player, 30)
    yield player
    player.close()


def tick(player, count=1):
    for _ in range(count):
        player.tick()


def post(player, kind, **details):
    pygame.event.post(pygame.Event(kind, details))
    player.tick()


def tap(player, *names):
    for name in names:
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.key.key_code(name)))
        post(player, pygame.KEYUP, key=pygame.key.key_code(name))


def test_a_tap_shorter_than_a_frame_still_reaches_the_game(player):
    tap(player, "return")
    tick(player, 10)
    assert (player.game.gb.memory[0xC0A2], player.game.gb.held) == (3, ())


def test_gamepad_buttons_and_stick_press_buttons(player):
    post(player, pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_B)
    post(player, pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTX, value=-30_000)
    assert player.game.gb.held == ("a", "left")
    post(player, pygame.KEYDOWN, key=pygame.K_RIGHT)
    assert player.game.gb.held == ("a",)


def test_pause_step_fast_forward_and_rewind(player):
    gb = player.game.gb
    tap(player, "p", "n", "n")
    tick(player, 5)
    assert gb.frame == 32
    tap(player, "p")
    post(player, pygame.KEYDOWN, key=pygame.K_TAB)
    assert gb.frame == 41
    post(player, pygame.KEYDOWN, key=pygame.K_r)
    tick(player, 100)
    assert gb.frame == 0


def test_slots_screenshots_and_the_save_go_beside_the_rom(player, tmp_path, capsys):
    tap(player, "p", "3", "f5", "f12", "n", "n", "f8")
    assert player.game.gb.frame == 30
    tap(player, "4", "f8")
    assert "Slot 4 is empty" in capsys.readouterr().err
    player.game.gb.close()
    names = {path.name for path in tmp_path.glob("game*")}
    assert names == {"game.gb", "game.sav", "game.3.state", "game-frame30.png"}


def test_a_dropped_rom_replaces_the_game_but_a_bad_file_does_not(player, tmp_path, capsys):
    (tmp_path / "notes.gb").write_text("hello\n")
    post(player, pygame.DROPFILE, file=str(tmp_path / "notes.gb"))
    assert (player.game.title, "text file" in capsys.readouterr().err) == ("STARFALL", True)
    (tmp_path / "other.gb").write_bytes(BATTERY_ROM)
    post(player, pygame.DROPFILE, file=str(tmp_path / "other.gb"))
    assert (player.display.window.title, (tmp_path / "game.sav").exists()) == (
        "OTHER - gbcore",
        True,
    )


def test_the_picture_is_centred_and_scaled_by_whole_pixels(player):
    player.display.window.size = (500, 460)
    pygame.event.pump()
    seen = pygame.surfarray.array3d(player.display.draw(player.game.gb.screen)).swapaxes(0, 1)
    assert (seen[14:446, 10:490] == player.game.gb.screen.repeat(3, 0).repeat(3, 1)).all()
    assert tuple(seen[13, 100]) == tuple(seen[100, 490]) == BORDER


def test_help_pauses_the_game_and_escape_closes_it_before_quitting(player):
    tap(player, "f1")
    tick(player, 3)
    assert player.game.gb.frame == 30
    tap(player, "escape")
    assert (player.showing_help, player.running) == (False, True)
    tap(player, "escape")
    assert not player.running


def test_rebinding_in_the_window_is_kept_for_next_time(player, tmp_path):
    tap(player, "f2", "w", "s", "a", "d", "k", "p", "escape")
    again = Bindings(tmp_path / "keys.toml")
    names = [again.describe(action) for action in ("up", "b", "pause", "start")]
    assert names == ["W", "P", "", "Return"]


def test_a_keys_file_may_be_untidy_and_keeps_its_comments(tmp_path):
    path = tmp_path / "keys.toml"
    path.write_bytes(
        '# mine\r\n\r\n[Keyboard]\r\nA = "Space"\r\nstart = ["Enter", "q"]\r\n'.encode("utf-8-sig")
    )
    bindings = Bindings(path)
    assert (bindings.describe("a"), bindings.describe("start")) == ("Space", "Return or Q")
    bindings.rebind("keyboard", "a", pygame.K_j)
    bindings.save()
    assert ("# mine" in path.read_text("utf-8"), Bindings(path).describe("a")) == (True, "J")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[keyboard]\nstrat = "q"', "keyboard.strat.*Did you mean 'start'"),
        ('[keyboard]\na = "spcae"', "keyboard.a.*Did you mean 'space'"),
        ('[gamepda]\na = "x"', "Did you mean 'gamepad'"),
        ("version = 2", "reads only 1"),
        ("[keyboard", "line 1"),
    ],
)
def test_a_mistake_in_the_keys_file_names_the_place(tmp_path, text, message):
    (tmp_path / "keys.toml").write_text(text)
    with pytest.raises(Error, match=rf"keys\.toml.*{message}"):
        Bindings(tmp_path / "keys.toml")


def played(tmp_path, **options):
    game = LoadedGame(Launch(str(tmp_path / "game.gb"), **options))
    game.gb.run()
    game.gb.close()
    return game


@pytest.mark.parametrize("name", ["game.srm", "game.gb.ram"])
def test_another_emulators_save_is_found_but_not_used_for_a_patched_game(tmp_path, name):
    (tmp_path / "game.gb").write_bytes(BATTERY_ROM)
    (tmp_path / name).write_bytes(bytes(8192))
    (tmp_path / "hack.ips").write_bytes(b"PATCHEOF")
    played(tmp_path)
    played(tmp_path, patches=(tmp_path / "hack.ips",))
    assert ((tmp_path / name).read_bytes()[0], (tmp_path / "game+hack.sav").exists()) == (1, True)


def test_from_a_read_only_folder_the_save_is_carried_on_elsewhere(tmp_path, monkeypatch):
    (tmp_path / "game.gb").write_bytes(BATTERY_ROM)
    (tmp_path / "game.sav").write_bytes(bytes(8192))
    monkeypatch.setattr(
        os, "access", lambda path, mode: path != tmp_path
    )  # root can write anywhere
    played(tmp_path)
    game = played(tmp_path)
    assert (game.gb.memory[0xA000], (tmp_path / "game.sav").read_bytes()[0]) == (2, 0)
    assert "read-only" in game.notes[0]


def test_closing_does_not_wait_for_ever_for_a_sound_thread_that_wants_the_gil():
    script = """if True:
        import sys, time
        from gbcore.speaker import Speaker
        sys.setswitchinterval(10)
        for close in (True, True, False):
            speaker, until = Speaker(48000), time.perf_counter() + 0.05
            assert speaker.available
            while time.perf_counter() < until:
                pass
            if close:
                speaker.close()
    """
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0


def test_with_no_sound_device_it_says_so_and_plays_on(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    player = Player(LoadedGame(Launch("demo")), Bindings(tmp_path / "keys.toml"))
    tick(player, 3)
    player.close()
    assert (player.game.gb.frame, "No sound device" in capsys.readouterr().err) == (3, True)


@pytest.mark.parametrize("device_rate", [47_800, 48_000, 48_200])
def test_sound_has_no_gap_or_skip_whatever_the_devices_clock(device_rate):
    queue, heard = speaker.SampleQueue(), []
    next_frame, made = 0.0, 0
    for chunk in range(3000):
        while next_frame <= chunk * speaker.CHUNK / device_rate:
            queue.add((np.arange(made, made + 800) % 30_000).astype(np.int16)[:, None].repeat(2, 1))
            made += 800
            next_frame += queue.stretch / 60
        heard.append(np.empty((speaker.CHUNK, 2), np.int16))
        queue.take(heard[-1])
    assert set(np.diff(np.concatenate(heard[20:])[:, 0]).tolist()) == {1, -29_999}


def test_keys_change_the_shades_of_the_window_and_its_screenshots_only(tmp_path):
    (tmp_path / "game.gb").write_bytes(make_rom())
    player = Player(LoadedGame(Launch(str(tmp_path / "game.gb"))), Bindings(tmp_path / "keys.toml"))
    tap(player, "f3", "f4", "f12")
    player.close()
    saved = pygame.image.load(next(tmp_path.glob("*.png")))
    assert (saved.get_at((0, 0))[:3], player.look.blends) == ((0xC2, 0xD6, 0x7A), True)
    assert player.game.gb.screen[0, 0].tolist() == [255] * 3


def test_a_cheat_holds_in_every_frame_until_its_key_is_pressed(tmp_path):
    counting = "put IE, 1; again:; put IF, 0; halt; ld hl, $C000; inc [hl]; jr again"
    (tmp_path / "game.gb").write_bytes(make_rom(counting))
    game = LoadedGame(Launch(str(tmp_path / "game.gb"), cheats=("010500C0",)))
    player = Player(game, Bindings(tmp_path / "keys.toml"))
    post(player, pygame.KEYDOWN, key=pygame.K_TAB)
    assert game.gb.memory[0xC000] == 6
    tap(player, "f6")
    assert game.gb.memory[0xC000] == 6 + 8
    player.close()
