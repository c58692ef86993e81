"""What holds for every program."""

import random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gbcore.hardware.ppu import dots, objects, tiles
from gbcore.hardware.ppu.state import LINE_DOTS, WIDTH
from gbcore.jit import entry
from gbcore.state import state_file
from tests.support.programs import busy_console, seeds
from tests.support.roms import boot

thorough = settings(max_examples=4 * settings().max_examples)


def play(gb, seed, frames=8, **options):
    rng = random.Random(seed)
    for _ in range(frames):
        gb.hold(rng.randrange(256))
        gb.run(1, **options)
    return gb.snapshot()


@given(seeds)
def test_restore_then_run_equals_run(seed):
    gb, other = busy_console(seed), busy_console(seed)
    taken = play(gb, 1)
    play(other, 2, frames=3)
    other.restore(taken)
    assert play(other, 3) == play(gb, 3)


@given(seeds, st.integers(1, 3000))
def test_a_state_saved_between_any_two_instructions_runs_on_the_same(seed, instructions):
    gb, other = busy_console(seed), busy_console(seed)
    saved = []

    def count(hit):
        saved.append(state_file.encode(gb._console) if len(saved) == instructions else None)

    with gb.watch(range(0x8000), count, on="execute"):
        while len(saved) <= instructions and gb.frame < 10:
            gb.run()
    data = saved[instructions] if len(saved) > instructions else state_file.encode(gb._console)
    other.restore(state_file.decode(other._console, data, "state"))
    other.run(gb.frame - other.frame)
    assert play(other, 1) == play(gb, 1)


@thorough
@given(seeds)
def test_drawing_and_sound_change_no_state(seed):
    silent, full = busy_console(seed), busy_console(seed, audio=True)
    assert play(silent, seed, render=False).state == play(full, seed).state
    assert play(silent, seed, frames=1) == play(full, seed, frames=1)


@thorough
@given(seeds)
def test_one_long_run_equals_many_short_ones(seed):
    long, short = busy_console(seed), busy_console(seed)
    long.run(8)
    for _ in range(8):
        short.run()
    assert long.snapshot() == short.snapshot()


@given(seeds)
def test_watches_and_reads_from_python_change_no_state(seed):
    plain, watched = busy_console(seed), busy_console(seed)
    hits = []
    for kind in ("read", "write"):
        watched.watch(range(0x8000, 0x10000), lambda hit: watched.memory[0xFE00:], on=kind)
    watched.watch(range(0x150, 0x152), hits.append, on="execute")
    assert play(watched, seed, frames=3) == play(plain, seed, frames=3)
    assert hits


@entry
def draw_both_ways(machines, by_tiles):
    gb = machines[0]
    gb.host.canvas.colors_valid = False
    objects.scan(gb, LINE_DOTS)
    if not tiles.is_regular(gb, gb.ppu.controls):
        return False, 0, 0
    tiles.draw_line(gb, gb.ppu.line_number)
    for x in range(WIDTH):
        by_tiles[x] = gb.screen[gb.ppu.line_number * WIDTH + x]
        gb.screen[gb.ppu.line_number * WIDTH + x] = 0xFFFF
    return True, tiles.transfer_end(gb, gb.ppu.controls), dots.replay(gb, True)


@given(seeds, st.sampled_from([("dmg", False), ("cgb", False), ("cgb", True)]))
def test_tile_and_dot_renderers_agree_on_pixels_and_on_the_length_of_mode_3(seed, setup):
    rng = np.random.default_rng(seed)
    console = boot(model=setup[0], color=setup[1])._console
    ppu, by_tiles, compared = console.gb.ppu, np.zeros(WIDTH, np.uint16), 0
    ppu.vram[:], ppu.palettes[:] = rng.integers(256, size=0x4000), rng.integers(256, size=128)
    for _ in range(60):
        ly = ppu.line_number = rng.integers(144)
        ppu.line.scanned = ppu.line.object_count = 0
        ppu.oam[:] = rng.integers(256, size=160)
        near = rng.integers(14)
        ppu.oam[: 4 * near : 4] = ly + 16 - rng.integers(12, size=near)
        ppu.oam[1::4] = (rng.integers(176) + rng.integers(rng.choice([12, 176]), size=40)) % 176
        for name in ("lcdc", "scy", "scx", "bgp", "obp0", "obp1"):
            ppu.controls[name] = rng.integers(256)
        ppu.controls.wx = rng.choice([0, 1, 6, 7, 8, 165, 166, 167, *rng.integers(170, size=8)])
        ppu.controls.window_reached, ppu.window_rows = rng.random() < 0.7, rng.integers(144)
        regular, tile_end, dot_end = draw_both_ways(console.machines, by_tiles)
        if regular:
            compared += 1
            assert tile_end == dot_end
            assert by_tiles.tolist() == console.pixels[ly * WIDTH : (ly + 1) * WIDTH].tolist()
    assert compared > 40
