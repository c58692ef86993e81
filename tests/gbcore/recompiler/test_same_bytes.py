"""Translated code against the interpreter."""

import random

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gbcore.envs  # noqa: F401
from gbcore import Batch, GameBoy, Link
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.cartridges.mappers.kinds import BY_NAME
from gbcore.hardware.wires import unwatched_traps
from gbcore.recompiler import fallback, memory
from tests.support.programs import chatty_console, seeds
from tests.support.roms import DOUBLE_SPEED, make_rom
from tests.support.tangled import tangled_console, tangled_rom

brief = settings(max_examples=settings().max_examples // 4)


@pytest.fixture(autouse=True)
def _translation_works():
    yield
    assert not fallback.has_failed


def has_run_a_trace(gb):
    return gb._console.gb.host.native.leave != 0


def assert_same(plain, translated, seed, frames, between=lambda: None):
    rng = random.Random(seed)
    for frame in range(frames):
        buttons = rng.randrange(256)
        for each in (plain, translated):
            each.hold(buttons)
            each.run(1, render=frame % 2)
        assert translated.snapshot() == plain.snapshot(), f"frame {frame}"
        between()


@given(seeds)
@pytest.mark.slow
def test_a_random_program_gives_the_same_bytes_after_every_frame(seed):
    translated = tangled_console(seed, "always")
    assert_same(tangled_console(seed, "off"), translated, seed, 12)
    assert has_run_a_trace(translated)


@brief
@given(seed=seeds)
@pytest.mark.usefixtures("empty_library")
def test_it_does_not_matter_when_a_translation_arrives(seed):
    rng, translated = random.Random(seed), tangled_console(seed, "auto")

    def maybe_translate():
        if rng.random() < 0.1:
            translated._console.wiring.catch_up()

    assert_same(tangled_console(seed, "off"), translated, seed, 60, maybe_translate)


@brief
@given(seeds)
def test_watches_hear_the_same_accesses_with_the_machine_in_the_same_state(seed):
    def hear(recompile):
        rng, gb, heard = random.Random(seed), tangled_console(seed, recompile), []
        gb.run(2)  # so that there are traces which the watches spoil
        for on in ("read", "write", "change", "execute") * 2:
            start = rng.choice([0x150, 0x2000, 0x4000, 0x8000, 0xC000, 0xDFE0, 0xFF40, 0xFFA0])
            if on == "execute":
                start = rng.choice([0x160, 0x4000]) + rng.randrange(40)
            span = range(start, start + rng.choice([1, 8, 80]))
            gb.watch(span, lambda hit: heard.append((hit, hash(gb.snapshot().machine[:2000]))), on)
        gb.run(2)
        return heard, gb.snapshot()

    assert hear("always") == hear("off")


@brief
@given(seeds)
def test_linked_consoles_hear_the_same(seed):
    def link(recompile):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GBCORE_RECOMPILE", recompile)
            return Link(chatty_console(seed), chatty_console(seed + 1))

    translated = link("always")
    assert_same(link("off"), translated, seed, 8)
    assert all(map(has_run_a_trace, translated))


def test_threads_may_run_while_another_translates():
    batches = [Batch(tangled_rom(5), 16, 4, recompile=mode) for mode in ("off", "always")]
    for batch in batches:
        batch.run(20, np.arange(16) * 17)
    plain, translated = ([batch.snapshot(index) for index in range(16)] for batch in batches)
    assert translated == plain


def test_the_demo_plays_the_same():
    assert_same(GameBoy("demo", recompile="off"), GameBoy("demo", recompile="always"), 0, 300)


@pytest.mark.parametrize("speed", ["dmg", "cgb", "double"])
@pytest.mark.parametrize("padding", range(4))
def test_a_loop_that_polls_stat_ends_in_the_same_cycle(speed, padding):
    """Each wait's end is stamped with TIMA, for every mode and for the match with LYC."""
    nops, waits = "nop;" * padding, ""
    for name, (mask, wanted) in enumerate([(3, 0), (3, 2), (3, 3), (4, 4), (4, 0), (3, 1), (3, 0)]):
        waits += f"w{name}:; {nops} ldh a, [STAT]; and {mask}; cp {wanted}; jr nz, w{name};"
        waits += "ldh a, [TIMA]; ld [hl+], a;"
    step = "ld a, l; ldh [SCX], a; and $9F; ldh [LYC], a; ld h, $C0"
    start = f"{DOUBLE_SPEED * (speed == 'double')} put TAC, 5; ld hl, $C000"
    rom = make_rom(f"{start}; again:; {step}; {waits} jp again", color=speed != "dmg")
    assert_same(GameBoy(rom, recompile="off"), GameBoy(rom, recompile="always"), 0, 80)


@brief
@given(seeds, st.sampled_from(list(BY_NAME)), st.sampled_from(["dmg", "cgb"]))
def test_noise_for_a_rom_gives_the_same_bytes_and_touches_no_other_machine(seed, mapper, model):
    dead_ends = bytes.fromhex("10 76 D3 DB DD E3 E4 EB EC ED F4 FC FD")
    noise = random.Random(seed).randbytes(0x10000).translate(None, dead_ends)
    cartridge = load_cartridge(noise, mapper=mapper)
    batch = Batch(cartridge, 3, model=model, recompile="always")
    arrays = batch._machines.view(np.uint8).reshape(3, -1)[::2], batch._ram[::2], batch._rom.bytes
    before = [array.tobytes() for array in arrays]
    assert_same(GameBoy(cartridge, model, recompile="off"), batch[1], seed, 2)
    assert [array.tobytes() for array in arrays] == before


@given(seeds, st.sampled_from(list(BY_NAME)), st.sampled_from([0x8000, 0x14000, 0x80000]))
def test_every_address_that_a_guard_lets_through_is_in_the_consoles_own_memory(seed, mapper, size):
    rng = random.Random(seed)
    gb = GameBoy(load_cartridge(make_rom(color=True).ljust(size), mapper=mapper), "cgb")
    for _ in range(20):
        gb.memory[rng.choice([rng.randrange(0x8000), 0xFF70])] = rng.randrange(256)
    console, guards = gb._console, memory.guards_for(unwatched_traps())
    addresses = np.arange(0x10000)
    located = console.field("host.banks.pages")[addresses >> 12] + addresses
    ram = [console.field("memory.wram"), console.field("memory.hram")]
    for guard, width, arrays in [
        (memory.NO_READ, 1, [*ram, console.rom.bytes]),
        (memory.NO_POP, 2, [*ram, console.rom.bytes]),
        (memory.NO_WRITE, 1, ram),
        (memory.NO_PUSH, 2, ram),
    ]:
        offsets = [located[guards & guard == 0] - array.ctypes.data for array in arrays]
        inside = [
            (at >= 0) & (at + width <= len(it)) for at, it in zip(offsets, arrays, strict=True)
        ]
        assert np.any(inside, axis=0).all()


@pytest.mark.parametrize(
    "access", ["inc hl", "dec hl", "ld a, [hl+]", "ld a, [hl]", "ld sp, hl", "ld sp, hl; pop bc"]
)
def test_the_original_corrupts_oam_the_same(access):
    consoles = []
    for mode in ("off", "always"):
        program = f"again:; ld hl, $FE20; wait 61; jp next; next:; {access}; wait 3000; jp again"
        consoles.append(GameBoy(make_rom(program), recompile=mode))
        consoles[-1].memory[0xFE00:0xFEA0] = noise = random.Random(0).randbytes(160)
    assert_same(*consoles, 0, 30)
    assert consoles[1].memory[0xFE00:0xFEA0] != noise


def test_an_interrupt_is_on_time_after_paths_of_different_lengths_have_met():
    fork = "inc b; bit 0, b; jr z, met; wait 17; met:; wait 30"
    note_return = "pop de; push de; ld [hl], e; inc l; reti"
    start = "ld hl, $C000; put TAC, 5; put TMA, $B5; put IE, 4; ei"
    rom = make_rom(f"{start}; again:; {fork}; jp again", timer=note_return)
    assert_same(GameBoy(rom, recompile="off"), GameBoy(rom, recompile="always"), 0, 4)


def test_a_task_with_events_gives_the_same_steps():
    def play(recompile):
        envs = gymnasium.make_vec(
            "gbcore/demo-v0", 4, recompile=recompile, task="arcade", extra_reward="1000 * hit"
        )
        envs.reset(seed=0)
        actions = np.random.default_rng(0).integers(envs.single_action_space.n, size=(400, 4))
        rewards = np.array([envs.step(each)[1] for each in actions])
        assert has_run_a_trace(envs.batch[0]) == (recompile == "always")
        return rewards.tolist(), [envs.batch.snapshot(index) for index in range(4)]

    translated = play("always")
    assert translated == play("off")
    assert np.max(translated[0]) > 900
