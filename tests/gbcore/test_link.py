"""Expected values are from Pan Docs, "Serial Data Transfer"."""

import copy
import pickle
import random

import numpy as np
import pytest
from hypothesis import given

from gbcore import Batch, Error, GameBoy, Link, Movie, Recorder
from tests.support.programs import chatty_console, seeds
from tests.support.roms import DOUBLE_SPEED, boot

SB, SC, IF, SERIAL = 0xFF01, 0xFF02, 0xFF0F, 0x08
LISTEN = "put IF, 0; put SB, $C5; put SC, $80"
AWAIT = "busy:; ldh a, [SC]; bit 7, a; jr nz, busy"


def clock(control=0x81):
    return f"put IF, 0; wait 300; put SB, $3A; put SC, {control}"


def now(gb):
    return int(gb._console.gb.now)


@pytest.mark.parametrize("clock_side", [0, 1])
@pytest.mark.parametrize("models", [("dmg", "dmg"), ("cgb", "dmg"), ("dmg", "cgb")])
def test_either_side_clocks_and_the_two_swap_bytes(clock_side, models):
    pair = [boot(clock(), models[0]), boot(LISTEN, models[1])]
    Link(*pair[:: 1 - 2 * clock_side]).run(2)
    assert [(gb.memory[SB], gb.memory[SC] >> 7, gb.memory[IF] & SERIAL) for gb in pair] == [
        (0xC5, 0, 8),
        (0x3A, 0, 8),
    ]
    assert [gb.serial_output for gb in pair] == [b"\x3a", b"\xc5"]


@pytest.mark.parametrize("clock_side", [0, 1])
def test_the_listener_sees_each_bit_come_in(clock_side):
    sample = "ld hl, $C000; again:; ldh a, [SB]; ld [hl+], a; wait 20; bit 0, h; jr z, again"
    listener = boot(f"{LISTEN}; {sample}")
    Link(*[boot(clock()), listener][:: 1 - 2 * clock_side]).run(2)
    assert list(dict.fromkeys(listener.memory[0xC000:0xC100])) == [
        0xC53A >> 8 - n & 0xFF for n in range(9)
    ]


@pytest.mark.parametrize(
    ("speed", "control", "hertz"),
    [
        ("", 0x81, 8192),
        (DOUBLE_SPEED, 0x81, 16384),
        ("", 0x83, 262144),
        (DOUBLE_SPEED, 0x83, 524288),
    ],
)
def test_a_byte_takes_eight_periods_of_the_colors_four_clocks(speed, control, hertz):
    clocker = boot(f"{speed} {clock(control)}", "cgb")
    listener = boot(f"put IE, 8; {LISTEN}; ei; halt", "cgb", serial="nop")
    times = []
    clocker.watch(SC, lambda hit: times.append(now(clocker)))
    listener.watch(0x58, lambda hit: times.append(now(listener)), on="execute")
    Link(clocker, listener).run(4)
    period, waking = 2**22 // hertz, range(20, 29)  # an interrupt takes five cycles to enter
    assert 7.5 * period - 4 + min(waking) <= times[1] - times[0] <= 8 * period + max(waking)
    assert (clocker.memory[SB], listener.memory[SB]) == (0xC5, 0x3A)


@pytest.mark.parametrize("other", ["put SB, $C5", clock(), f"wait 3000; {LISTEN}"])
def test_a_port_that_is_off_late_or_clocking_too_sends_ones(other):
    link = Link(boot(clock()), boot(other))
    link.run(2)
    assert (link[0].memory[SB], link[1].memory[SB]) == (0xFF, 0xFF if other == clock() else 0xC5)


def test_a_listener_that_joins_in_the_middle_of_a_byte_gets_only_the_rest():
    link = Link(boot("put DIV, 0; wait 100; put SB, $3A; put SC, $81"), boot(f"wait 530; {LISTEN}"))
    link.run(2)
    # The bits come at 192, 320, 448 and so on cycles after DIV is reset, so five are left.
    assert (link[0].memory[SB], link[1].memory[SB], link[1].memory[SC] >> 7) == (
        0b111_11000,
        0b101_11010,
        1,
    )


def test_unplugged_the_clock_reads_ones_and_the_listener_waits_until_it_is_back():
    link = Link(
        boot(
            f"again:; put SB, $3A; put SC, $81; {AWAIT}; ldh a, [SB]; ld b, a; wait 20000; jr again"
        ),
        boot(LISTEN),
    )
    link.plugged = False
    link.run(3)
    assert (link[0].registers.b, link[1].memory[SB], link[1].memory[SC] >> 7) == (0xFF, 0xC5, 1)
    link.plugged = True
    link.run(3)
    assert (link[1].memory[SB], link[1].memory[SC] >> 7) == (0x3A, 0)


def chatty_pair(seed, **options):
    return Link(chatty_console(seed, **options), chatty_console(seed + 1, **options))


def test_the_random_programs_do_talk():
    heard = 0
    for seed in range(10):
        link, apart = chatty_pair(seed), chatty_pair(seed)
        apart.plugged = False
        link.run(6), apart.run(6)
        heard += link[0].work_ram.tobytes() != apart[0].work_ram.tobytes()
    assert heard >= 7


@given(seeds)
def test_how_the_time_is_cut_up_changes_nothing(seed):
    """With a watch or with sound, neither console runs ahead on a guess."""
    whole, by_frames, watched, heard = (chatty_pair(seed, audio=it == 3) for it in range(4))
    watched[1].watch(range(0xFF00, 0xFF10), lambda hit: None, on="read")
    for _ in range(9):
        by_frames.run(1)
    whole.run(9, render=False), watched.run(9), heard.run(9)
    assert len({link.snapshot().state for link in (whole, by_frames, watched, heard)}) == 1


@given(seeds)
def test_an_unplugged_console_is_the_same_as_one_alone(seed):
    link, alone = chatty_pair(seed), chatty_console(seed)
    link.plugged = False
    link.run(5), alone.run(5)
    assert (link[0].memory[:], now(link[0])) == (alone.memory[:], now(alone))
    assert (link[0].screen == alone.screen).all()


@given(seeds)
def test_a_pair_restores_and_loads_as_one(tmp_path_factory, seed):
    link, loaded, path = (
        chatty_pair(seed),
        chatty_pair(seed),
        tmp_path_factory.getbasetemp() / "pair.state",
    )
    link.run(random.Random(seed).randrange(4))
    taken, copied = link.snapshot(), pickle.loads(pickle.dumps(link))
    link.save_state(path), loaded.load_state(path)
    link.run(3)
    expected = link.snapshot()
    link.restore(taken)
    for each in (link, loaded, copied):
        each.run(3)
        assert each.snapshot() == expected


@pytest.mark.parametrize("frames", [1, 5])
def test_a_second_console_out_of_step_shows_its_last_whole_picture(frames):
    flashing = "put LCDC, 0; wait 9000; put LCDC, $91; put IE, 1; ei; again:; halt; jr again"
    second = boot(flashing, vblank="ldh a, [BGP]; inc a; ldh [BGP], a; reti")
    link, shades = Link(boot(), second), set()
    link.run(4)
    for _ in range(4):
        link.run(frames)
        assert 40 < second.memory[0xFF44] < 100
        assert np.unique(second.screen[:, :8]).tolist() == [
            [255, 170, 85, 0][second.memory[0xFF47] - 1 & 3]
        ]
        shades.add(second.screen[0, 0, 0])
    assert len(shades) == 4


@pytest.mark.parametrize("threads", [1, 2])
def test_each_pair_of_a_batch_is_the_same_as_a_link(threads):
    cartridge, rng = chatty_console(3).cartridge, np.random.default_rng(0)
    batch, links = Batch(cartridge, 6, threads, linked=True), [Link(cartridge) for _ in range(3)]
    for step in range(6):
        buttons, chosen = rng.integers(256, size=6), [0, 2] if step == 2 else [0, 1, 2]
        batch.run(5, buttons, hold=2, pairs=chosen)
        batch = copy.deepcopy(batch)
        for index in chosen:
            links[index].hold(*buttons[2 * index : 2 * index + 2])
            links[index].run(2), links[index].hold(), links[index].run(3)
    assert [batch.pair(at).snapshot().state for at in range(3)] == [
        it.snapshot().state for it in links
    ]
    assert len({link.snapshot().state for link in links}) == 3


def test_a_movie_replays_both_consoles_and_the_cable(tmp_path):
    link, rng = chatty_pair(4), random.Random(0)
    recorder = Recorder(link)
    for _ in range(12):
        link.hold(rng.randrange(256), rng.randrange(256))
        link.plugged = rng.random() < 0.7
        link.run(rng.randrange(1, 4))
    recorder.finish().save(tmp_path / "pair.gbm")
    again = chatty_pair(4)
    Movie.load(tmp_path / "pair.gbm").play(again)
    assert again.snapshot().state == link.snapshot().state
    with pytest.raises(Error, match="two linked consoles"):
        Movie.load(tmp_path / "pair.gbm").play(again[0])


def test_both_consoles_make_the_sound_that_they_would_alone():
    link, alone = Link(GameBoy("demo", audio=True)), GameBoy("demo", audio=True)
    link.run(60), alone.run(60)
    assert alone.audio.any()
    assert all(np.array_equal(gb.audio, alone.audio) for gb in link)


def test_mistakes_are_explained(tmp_path):
    gb = GameBoy("demo")
    gb.save_state(tmp_path / "one.state")
    for mistake, said in (
        (lambda: Link(gb, gb), "itself"),
        (lambda: Batch("demo", 3, linked=True), "holds pairs"),
        (lambda: Batch("demo", 2).pair(0), "linked=True"),
        (lambda: Link().load_state(tmp_path / "one.state"), "not the state of a Link"),
        (lambda: Link().restore(gb.snapshot()), "a Link's snapshot"),
    ):
        with pytest.raises(Error, match=said):
            mistake()
