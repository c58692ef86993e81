"""Where translations come from, where they are kept, and when they stop being used."""

import copy
import multiprocessing
import os
import pickle
import subprocess
import sys
import time

import pytest
from llvmlite import binding

from gbcore import Batch, Error, GameBoy
from gbcore.jit import folders
from gbcore.recompiler import background, cache, fallback, llvm, modes, profile, wiring
from gbcore.recompiler.chunks import make_chunks
from gbcore.support.files import home
from tests.support import needs
from tests.support.programs import run_and_report
from tests.support.roms import make_rom
from tests.support.tangled import tangled_console

# It keeps the CPU busy, and copies the byte at $161 to $C000. With A held, it goes somewhere else.
BUSY = "put P1, $10; again:; ldh a, [P1]; rra; call nc, other; wait 6; ld a, 7; ld [$C000], a;"
BUSY += "jr again; other:; inc b; swap b; inc de; ld hl, $C001; ld [hl], b; ret"
OPERAND = 0x161
REAL_HOME = home()


@pytest.fixture
def rom(empty_library, monkeypatch, request):
    """One that nothing has translated, in a process that has no job and has had no failure."""
    monkeypatch.delenv("GBCORE_RECOMPILE", raising=False)
    monkeypatch.setattr(fallback, "has_failed", False)
    monkeypatch.setattr(modes, "FIRST_LOOK", 0.01)
    background.stop()
    forget()
    yield make_rom(BUSY)
    background.stop()
    forget()


def forget():
    """As if the process had just started."""
    wiring._libraries.clear()


def heads(gb):
    gb.run(1)
    return gb._console.wiring._tables.heads


def run_until(gb, condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        gb.run(50, render=False)
        time.sleep(0.01)


def translate(rom):
    gb = GameBoy(rom)
    gb.run(30)
    assert gb._console.wiring.catch_up() > 0
    return gb


def chunk_files():
    return sorted((home() / "translated").rglob("*.chunk"))


def test_hot_code_is_translated_in_the_background_and_again_as_new_code_is_reached(rom):
    gb = GameBoy(rom)
    run_until(gb, lambda: heads(gb))
    first, pressed_at = set(heads(gb)), gb.frame
    gb.press("a")
    run_until(gb, lambda: heads(gb) > first)
    plain = GameBoy(rom, recompile="off")
    plain.run(pressed_at)
    plain.press("a")
    plain.run(gb.frame - pressed_at)
    gb.run(1), plain.run(1)
    assert gb.snapshot() == plain.snapshot()


def test_a_long_run_of_a_batch_takes_in_translations_and_can_then_be_interrupted(rom, monkeypatch):
    batch, tend = Batch(rom, 2, 2), modes.Auto.tend

    def interrupt_once_translated(self, tables):
        tend(self, tables)
        if tables.heads:
            raise KeyboardInterrupt

    monkeypatch.setattr(modes.Auto, "tend", interrupt_once_translated)
    with pytest.raises(KeyboardInterrupt):
        batch.run(1 << 22, render=False)
    assert batch.frame.max() < 1 << 22


def test_consoles_share_translations_and_a_later_process_finds_them(rom):
    made = heads(translate(rom))
    assert heads(GameBoy(rom)) is made
    forget()
    assert heads(GameBoy(rom)) == made
    assert not heads(GameBoy(rom, "cgb"))
    assert not heads(GameBoy(make_rom(BUSY, title="OTHER")))


def test_another_processor_or_source_does_not_get_them(rom, monkeypatch):
    translate(rom)
    forget()
    monkeypatch.setattr(folders, "target_cpu", lambda: ("other", ""))
    monkeypatch.setattr(cache, "source_key", cache.source_key.__wrapped__)
    assert not heads(GameBoy(rom))


@pytest.mark.parametrize(
    "damage", [lambda it: it[:-9], lambda it: it[:-9] + bytes(9), lambda it: b""]
)
def test_a_damaged_chunk_is_made_again(rom, damage, capsys):
    made = heads(translate(rom))
    (path,) = chunk_files()
    path.write_bytes(damage(path.read_bytes()))
    forget()
    assert not heads(GameBoy(rom))
    assert heads(translate(rom)) == made
    assert (path.exists(), len(chunk_files()), capsys.readouterr().err) == (False, 1, "")


def test_a_cache_that_cannot_be_written_is_read_and_added_to_elsewhere(rom, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    made, before, is_writable = set(heads(translate(rom))), chunk_files(), folders.is_writable
    monkeypatch.setattr(
        folders, "is_writable", lambda it: home() not in it.parents and is_writable(it)
    )
    forget()
    gb = GameBoy(rom)
    assert heads(gb) == made
    gb.press("a")
    gb.run(30)
    gb._console.wiring.catch_up()
    forget()
    assert heads(GameBoy(rom)) > made
    assert chunk_files() == before


def test_the_cache_drops_the_rom_least_lately_used(rom, monkeypatch):
    translate(rom)
    (first,) = chunk_files()
    os.utime(first.parent, (time.time() - 60,) * 2)
    monkeypatch.setattr(cache, "DISK_LIMIT", first.stat().st_size * 3 // 2)
    translate(make_rom(BUSY, title="OTHER"))
    assert (first.exists(), len(chunk_files())) == (False, 1)


def test_a_rom_that_reaches_its_limit_gets_no_more_until_the_next_start(rom, monkeypatch):
    monkeypatch.setattr(cache, "ROM_LIMIT", 100)
    gb = translate(rom)
    made = set(heads(gb))
    gb.press("a")
    gb.run(30)
    gb._console.wiring.catch_up()
    assert heads(gb) == made
    forget()
    assert (heads(GameBoy(rom)), chunk_files()) == (set(), [])


def test_only_one_process_at_a_time_works_on_a_rom_unless_it_has_died(rom):
    gb = GameBoy(rom)
    gb.run(30)
    job = profile.harvest(gb._console.wiring._tables, rom, True, 0)
    folder = gb._console.rom.library._shelf.writable_folder()
    (folder / "job").touch()
    assert not background.start(job, folder)
    os.utime(folder / "job", (time.time() - 2 * background.STALE_SECONDS,) * 2)
    assert background.start(job, folder)


@needs.posix
def test_a_program_that_ends_leaves_no_worker_behind(rom, tmp_path):
    home().mkdir()
    (home() / "compiled").symlink_to(REAL_HOME / "compiled")
    (tmp_path / "busy.gb").write_bytes(rom)
    program = """
import sys, gbcore
from gbcore.recompiler import background
gb = gbcore.GameBoy(sys.argv[1])
while not background.is_busy():
    gb.run(100)
print(background._worker[0].pid)"""
    command = [sys.executable, "-W", "error", "-c", program, tmp_path / "busy.gb"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert (done.stderr, list(home().rglob("job"))) == ("", [])
    with pytest.raises(ProcessLookupError):
        os.kill(int(done.stdout), 0)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@needs.posix
def test_a_fork_during_a_job_runs_the_same_and_leaves_the_job_alone(rom):
    batch = Batch(rom, 4, 2)
    run_until(batch, background.is_busy)
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe()
    child = context.Process(target=run_and_report, args=(batch, sender))
    child.start()
    batch.run(10)
    assert receiver.recv() == batch.snapshot(3)
    child.join()
    run_until(batch, lambda: batch._wiring._tables.heads)


@pytest.mark.parametrize("fault", ["processor", "worker", "python", "llvm"])
def test_if_translation_fails_the_interpreter_runs_and_says_so_once(
    rom, monkeypatch, capsys, fault
):
    if fault == "processor":
        monkeypatch.setattr(llvm, "this_computer", lambda: llvm.Target("riscv64-linux-gnu"))
    elif fault == "worker":
        monkeypatch.setattr(cache, "source_key", lambda: "older")
    elif fault == "python":
        monkeypatch.setattr(sys, "executable", "no-such-python")
    else:
        monkeypatch.setattr(llvm, "_PRELUDE", "nonsense")
    gb = GameBoy(rom, recompile="always" if fault == "llvm" else "auto")
    run_until(gb, lambda: fallback.has_failed)
    other = GameBoy(make_rom(BUSY, title="OTHER"), recompile="always")
    other.run(3)
    assert (other.memory[0xC000], gb.memory[0xC000], list(home().rglob("job"))) == (7, 7, [])
    (line,) = capsys.readouterr().err.splitlines()
    assert "cannot be translated here" in line


def test_ctrl_c_while_translating_is_not_lost(rom, monkeypatch):
    def interrupted(job):
        raise KeyboardInterrupt

    monkeypatch.setattr(modes, "make_chunks", interrupted)
    with pytest.raises(KeyboardInterrupt):
        GameBoy(rom, recompile="always").run()


def test_a_write_to_rom_takes_effect_at_once_and_only_in_that_copy(rom):
    gb, other, batch = translate(rom), GameBoy(rom), Batch(rom, 2)
    assert gb.memory[0, OPERAND] == 7
    batch.run(1)
    gb.memory[0, OPERAND], batch[0].memory[0, OPERAND] = 8, 9
    gb.run(1), other.run(1), batch.run(1)
    assert [gb.memory[0xC000], other.memory[0xC000], *batch.memory[0xC000]] == [8, 7, 9, 9]
    gb.run(30)
    assert gb._console.wiring.catch_up() > 0
    gb.memory[0, OPERAND] = 10
    assert (gb.run(1), gb.memory[0xC000]) == (None, 10)
    gb.memory[0, OPERAND] = 7
    assert heads(gb) is heads(other)


def test_a_callbacks_write_to_rom_is_seen_by_the_next_turn_of_the_loop(rom):
    gb, seen = GameBoy(rom, recompile="always"), []

    def count(hit):
        seen.append(hit.new)
        gb.memory[0, OPERAND] = hit.new + 1 & 0xFF

    gb.run(1)
    gb.watch(0xC000, count)
    gb.run(1)
    assert seen[:4] == [7, 8, 9, 10]


def test_a_watch_set_after_translation_is_heard_and_costs_nothing_once_removed(rom):
    gb, hits = translate(rom), []
    made = heads(gb)
    for address, on in [(0xC000, "write"), (OPERAND - 1, "execute"), (0xFF00, "read")]:
        with gb.watch(address, hits.append, on):
            gb.run(1)
        assert len(hits) > 500
        hits.clear()
    assert heads(gb) is made


def test_the_variable_sets_the_default_and_a_copy_keeps_the_mode(rom, monkeypatch):
    monkeypatch.setenv("GBCORE_RECOMPILE", "always")
    assert heads(GameBoy(rom))
    off = GameBoy(rom, recompile="off"), Batch(rom, 2, recompile="off")
    gb, batch = pickle.loads(pickle.dumps(off))
    assert {it._console.rom.mode for it in (gb, copy.copy(gb), batch[1])} == {"off"}
    with pytest.raises(Error, match=r"recompile cannot be 'alway'. Did you mean 'always'"):
        Batch(rom, 2, recompile="alway")
    monkeypatch.setenv("GBCORE_RECOMPILE", "no")
    with pytest.raises(Error, match="GBCORE_RECOMPILE cannot be 'no'"):
        GameBoy(rom)


@pytest.mark.parametrize(
    ("triple", "elf_machine"),
    [("aarch64-unknown-linux-gnu", 183), ("x86_64-unknown-linux-gnu", 62)],
)
def test_code_is_made_for_both_architectures(triple, elf_machine):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    gb = tangled_console(1, "auto")
    gb.run(1)
    job = profile.guess(gb._console.wiring._tables, gb.cartridge.image(), True, 0x150)
    (chunk,) = make_chunks(job._replace(heads=(), limit=1000), llvm.Target(triple))
    assert int.from_bytes(chunk.code[18:20], "little") == elf_machine
