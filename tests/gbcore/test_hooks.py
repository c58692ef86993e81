import copy
import pickle
import random

import gymnasium
import numpy as np
import pytest

import gbcore.envs  # noqa: F401
from gbcore import Batch, GameBoy, Link, Movie, Recorder
from gbcore.errors import MovieError, UsageError
from tests.support.programs import chatty_console
from tests.support.roms import START, boot, make_rom
from tests.support.tangled import tangled_rom

LOOP = "ld b, 0; again:; inc b; ld a, b; ld [$C000], a; cp 200; jr nz, again"
AGAIN = START + 2


def imitate(gb, address, on, when=None, record=(), set=None):
    """The callback that does what a hook does. Returns what it records at each hit."""
    hits = []

    def read(place):
        return getattr(gb.registers, place) if isinstance(place, str) else gb.memory[place]

    def callback(hit):
        if all(read(place) in values for place, values in (when or {}).items()):
            hits.append({place: read(place) for place in record})
            for place, value in (set or {}).items():
                if isinstance(place, str):
                    setattr(gb.registers, place, value)
                else:
                    gb.memory[place] = value

    gb.watch(address, callback, on)
    return hits


def random_hooks(rng):
    places = [*"afbcde", "af", "de", 0xC001, 0xE002, 0xFFA1, 0xFE03, 0x8004, 0xA005]
    places += [(1, 0xD006), (0, 0x9807)]
    ram = range(0xC000, 0xE000)
    for where in ((range(0x160, 0x200), "execute"), (ram, "write"), (ram, "change"), (ram, "read")):
        when = {rng.choice("abc"): rng.sample(range(256), 200)}
        values = {place: rng.randrange(256) for place in rng.sample(places, 3)}
        record = [*rng.sample(places, 3), "pc", "sp"]
        yield where, {"when": when, "record": record, "set": values}


def test_a_batch_with_hooks_equals_consoles_with_callbacks():
    rom, given = tangled_rom(5), list(random_hooks(random.Random(1)))
    modes = {"off": 1, "auto": 3, "always": 2}
    batches = [Batch(rom, 2, threads, recompile=mode) for mode, threads in modes.items()]
    hooks = [[batch.hook(*where, **actions) for where, actions in given] for batch in batches]
    for batch in batches:
        batch.run(2, [0, 0x11])
    for index, buttons in enumerate([0, 0x11]):
        gb = GameBoy(rom, recompile="off")
        heard = [imitate(gb, *where, **actions) for where, actions in given]
        gb.hold(buttons)
        gb.run(2)
        for batch, its_hooks in zip(batches, hooks, strict=True):
            assert gb.snapshot() == batch.snapshot(index)
            for hook, hits in zip(its_hooks, heard, strict=True):
                assert hook.count[index] == len(hits)
                assert {place: each[index] for place, each in hook.recorded.items()} == hits[-1]


def test_a_hook_acts_only_when_every_condition_holds():
    gb = boot(LOOP)
    some = gb.hook(AGAIN, when={"b": range(10, 20), 0xC000: [5, 12, 19, 20]}, record="b")
    never = gb.hook(AGAIN, when={"b": 200}, record=["b"])
    gb.run()
    assert (some.count, some.recorded) == (2, {"b": 19})
    assert (never.count, never.recorded) == (0, {"b": -1})


def test_setting_pc_skips_code_and_reaches_the_hook_there(tmp_path):
    (tmp_path / "game.gb").write_bytes(make_rom("ld b, 1; ld b, 2; ld c, 3", kind=1, banks=4))
    (tmp_path / "game.sym").write_text("00:0154 After\n02:4000 Two\n03:4000 Three\n")
    gb = GameBoy(tmp_path / "game.gb")
    gb.hook(START + 2, set={"pc": "After"})
    after = gb.hook("After")
    gb.run()
    assert (gb.registers.bc, after.count) == (0x0103, 1)
    with pytest.raises(UsageError, match="another bank"):
        gb.hook("Two", set={"pc": "Three"})


def test_hooks_that_jump_to_each_other_do_not_hang():
    gb = boot("nop; nop")
    gb.hook(START, set={"pc": START + 1})
    gb.hook(START + 1, set={"pc": START})
    gb.run()
    assert gb.frame == 1


def test_a_bank_is_reached_whether_or_not_it_is_mapped():
    gb = boot("nop", "cgb", kind=0x1B, ram_code=3)
    places = {(5, 0xD001): 1, (1, 0x8002): 2, (3, 0xA003): 3}
    gb.hook(START, set=places)
    hook = gb.hook(START + 1, record=places)
    gb.run()
    assert {place: gb.memory[place] for place in places} == hook.recorded == places


def test_a_callback_hears_once_and_sees_what_the_hook_set():
    gb, seen = boot("put $C000, 5"), []
    gb.watch(0xC000, lambda hit: seen.append((hit.new, gb.memory[0xC000])))
    hook = gb.hook(0xC000, "write", set={0xC000: 9}, stop=True)
    gb.run(3)
    assert (seen, hook.count, gb.stopped, gb.frame) == ([(5, 9)], 1, True, 0)


@pytest.mark.parametrize("recompile", ["off", "always"])
@pytest.mark.parametrize("where", [(AGAIN,), (0xC000, "write")])
def test_a_stopped_machine_goes_on_as_if_it_had_not_stopped(where, recompile):
    batch = Batch(make_rom(LOOP), 3, 2, recompile=recompile)
    hook = batch.hook(*where, when={"b": [7, 9]}, stop=True, which=[0, 2])
    batch.run(2)
    assert batch.stopped.tolist() == [True, False, True]
    assert (batch.frame.tolist(), batch[0].registers.b) == ([0, 2, 0], 7)
    batch.run(2, which=0)
    assert (batch[0].registers.b, hook.count.tolist()) == (9, [2, 0, 1])
    batch[0].run(2)
    assert batch.stopped.tolist() == [False, False, True]
    assert batch.snapshot(0) == batch.snapshot(1)


def test_a_snapshot_of_a_stopped_machine_does_not_stop_there_again():
    batch, gb = Batch(make_rom(LOOP), 2, 1), boot(LOOP)
    start = gb.snapshot()
    hooks = [each.hook(AGAIN, when={"b": 7}, stop=True) for each in (batch, gb)]
    batch.run(which=0)
    batch.clone(0, 1)
    gb.restore(batch.snapshot(0))
    for each in (batch, gb, copy.copy(batch), copy.copy(gb)):
        assert np.all(each.stopped)
        each.run()
        assert not np.any(each.stopped)
    batch.restore(start)
    batch.run()
    assert (hooks[0].count.tolist(), hooks[1].count) == ([2, 1], 0)


def test_a_hook_on_one_machine_of_a_batch_acts_there_alone_in_any_run():
    batch = Batch(make_rom(LOOP), 3, 1)
    own, shared = batch[1].hook(START + 2, when={"b": 0}, set={"b": 150}), batch.hook(AGAIN)
    batch.run(which=[0, 1])
    batch[2].run()
    assert (own.count, shared.count.tolist()) == (1, [200, 50, 200])


def test_a_removed_hook_keeps_its_count_and_gives_up_its_room():
    gb = boot(LOOP)
    start = gb.snapshot()
    with gb.hook(AGAIN, record=range(0xC000, 0xC0FF), set={"b": 199}) as first:
        gb.run()
        with pytest.raises(UsageError, match="256 in all"):
            gb.hook(AGAIN)
    second = gb.hook(AGAIN, record="b")
    assert (second.count, second.recorded) == (0, {"b": -1})
    first.remove()
    gb.restore(start)
    gb.run()
    assert (first.count, second.count) == (1, 200)


@pytest.mark.parametrize("make", [GameBoy, lambda rom: Batch(rom, 2, 1)])
def test_a_copy_has_the_hooks_and_a_handle_copied_with_it_is_its_own(make):
    original = make(make_rom(LOOP))
    hook = original.hook(AGAIN, when={"b": 3}, set={"b": 199, 0xC001: 77})
    twin, its_hook = pickle.loads(pickle.dumps((original, hook)))
    hook.remove()
    twin.run()
    assert np.all(twin.memory[0xC001] == 77)
    assert np.all(its_hook.count == 1)
    assert np.all(hook.count == 0)


@pytest.mark.parametrize("seed", range(3))
def test_linked_consoles_that_run_on_guesses_count_and_set_as_callbacks_do(seed):
    where, actions = (range(0xFF00, 0xFF10), "read"), {"set": {"b": 5, 0xC101: 6}}
    batch = Batch(chatty_console(seed).cartridge, 2, 1, linked=True)
    link = Link(chatty_console(seed))
    hook, heard = batch.hook(*where, **actions), [imitate(gb, *where, **actions) for gb in link]
    link.hold(1, 2)
    link.run(8)
    batch.run(8, [1, 2])
    assert batch.snapshot() == [gb.snapshot() for gb in link]
    assert hook.count.tolist() == [len(hits) for hits in heard] != [0, 0]


def test_a_link_cannot_be_stopped():
    with pytest.raises(UsageError, match="cannot stop a linked batch"):
        Batch("demo", 2, linked=True)[1].hook(START, stop=True)
    link = Link()
    link[1].hook(START, stop=True)
    with pytest.raises(UsageError, match="cannot stop a link"):
        link.run()


def test_a_movie_is_refused_if_a_hook_changed_the_game(demo):
    demo.hook("next_frame")
    recorder = Recorder(demo)
    demo.run(3)
    movie, recorder = recorder.finish(), Recorder(demo)
    demo.hook("next_frame", set={"lives": 9})
    demo.run(3)
    with pytest.raises(MovieError, match="a hook changed"):
        recorder.finish()
    with pytest.raises(MovieError, match="a hook here changes"):
        Movie.of_play(demo, movie.start, movie.inputs)
    demo.hook("next_frame", stop=True)
    with pytest.raises(UsageError, match="cannot stop a movie"):
        movie.play(demo)


@pytest.mark.parametrize("actions", ["buttons", "skills"])
def test_environments_count_and_set_but_cannot_be_stopped(actions):
    options = {"task": "open_bag", "actions": actions}
    envs = gymnasium.make_vec("gbcore/demo-v0", 2, **options).unwrapped
    env = gymnasium.make("gbcore/demo-v0", **options).unwrapped
    where, given = ("next_frame", "execute"), {"set": {0xDE00: 77}}
    envs.reset(seed=0)
    env.reset(seed=0)
    envs, hook = copy.deepcopy((envs, envs.batch.hook(*where, **given)))
    hits = imitate(env.gameboy, *where, **given)
    envs.step([1, 1])
    env.step(1)
    assert hook.count[0] == len(hits) > 0
    assert envs.batch.snapshot(0).state == env.gameboy.snapshot().state
    for target in (envs.batch, env.gameboy):
        with pytest.raises(UsageError, match="cannot stop an environment"):
            target.hook("next_frame", stop=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on": "exec"}, "Did you mean 'execute'"),
        ({"set": [("a", 1)]}, "set must be a dictionary"),
        ({"set": {"a": 256}}, "from 0 to 255"),
        ({"set": {"lives": "a"}}, "must be a whole number"),
        ({"set": {0x2000: 1}}, "not ROM or I/O"),
        ({"when": {0xFF44: 1}}, "not ROM or I/O"),
        ({"when": {"hl": [1, -1]}}, "from 0 to 65535"),
        ({"record": [range(0xC000, 0xC002)]}, "a byte at a time"),
        ({"stop": "no"}, "True or False"),
    ],
)
def test_a_wrong_hook_is_explained(options, message):
    with pytest.raises(UsageError, match=message):
        GameBoy("demo").hook(START, **options)
