import json
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

from gbcore import Error, Link
from gbcore.envs import aec_env, load_pack, parallel_env
from gbcore.envs.matches import Arena, NeuralPlayer, Pool, RandomPlayer, play
from gbcore.envs.matches.handyrl import Environment
from gbcore.envs.matches.tournament import ratings
from tests.support.packs import demo_with

DEMO = load_pack("demo")
FOUR, DUEL = DEMO.match("four_stars"), DEMO.match("star_duel")

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


@pytest.mark.parametrize("match", DEMO.matches)
def test_pettingzoos_own_tests_pass(match):
    api_test(aec_env(DEMO, match), 200)
    seed_test(lambda: aec_env(DEMO, match, downscale=4), 60)
    parallel_api_test(parallel_env(DEMO, match), 200)
    parallel_seed_test(lambda: parallel_env(DEMO, match, downscale=4), 60)


def has_four(board):
    lines = [(0, 1), (1, 0), (1, 1), (1, -1)]
    cells = set(zip(*np.nonzero(board), strict=True))
    return any(
        all((y + n * dy, x + n * dx) in cells for n in range(4))
        for y, x in cells
        for dy, dx in lines
    )


def test_four_stars_follows_the_rules_of_four_in_a_row_from_each_side():
    arena, random = Arena(FOUR, 40, obs_type="features"), np.random.default_rng(0)
    boards = np.zeros((40, 6, 7), int)
    arena.reset()
    for turn in range(42):
        side, playing = turn % 2, np.flatnonzero(~arena.ended)
        assert (arena.to_move[playing] == [side == 0, side == 1]).all()
        assert (arena.legal[playing, side] == (boards[playing, 0] == 0)).all()
        actions = np.zeros((40, 2), int)
        actions[arena.to_move] = RandomPlayer()(arena.seats(arena.to_move, random))
        rewards = arena.step(actions)
        for game in playing:
            column, sign = actions[game, side], 1 - 2 * side
            boards[game, np.flatnonzero(boards[game, :, column] == 0)[-1], column] = sign
            assert rewards[game].tolist() == [
                sign * has_four(boards[game] == sign) * it for it in (1, -1)
            ]
        seen = arena.observe(slice(None)).reshape(40, 2, 6, 7, 3) @ [0, 1, -1]
        assert (seen == np.stack([boards, -boards], 1)).all()
    assert arena.ended.all()


def test_a_full_board_is_a_draw():
    env = aec_env(DEMO, obs_type="features")
    env.reset()
    for column in "010101101010232323323232454545545454666666":
        env.step(column)
    assert [(it["outcome"], it["reason"]) for it in env.infos.values()] == [(0, "drawn")] * 2


def test_an_illegal_move_loses_or_is_an_error_that_changes_nothing():
    losing, strict = aec_env(DEMO), aec_env(DEMO, illegal="error")
    for env in (losing, strict):
        env.reset()
        for _ in range(6):
            env.step(2)
    before = strict.link.snapshot()
    with pytest.raises(Error, match="Legal: 0, 1, 3"):
        strict.step(2)
    losing.step(2)
    assert (strict.link.snapshot(), strict.agent_selection) == (before, "player_0")
    assert (losing.rewards, losing.infos["player_0"]["reason"]) == (
        {"player_0": -1, "player_1": 1},
        "illegal_move",
    )


def test_both_consoles_of_a_duel_agree_and_the_seed_changes_the_sky():
    arena, random = Arena(DUEL, 4, obs_type="features"), np.random.default_rng(0)
    for game, seed in enumerate((1, 1, 2, 3)):
        arena.dice.seed(game, seed)
    arena.reset()
    while not arena.ended.all():
        assert not arena.step(np.tile(random.integers(3, size=2), (4, 1))).sum(axis=1).any()
        points, drops = arena.sight.reading["points"], arena.sight.reading["drops.x"]
        assert (points[::2] == points[1::2, ::-1]).all()
    assert (drops[::2] == drops[1::2]).all()
    assert (arena.outcomes[:, 0] == np.sign(points[::2] @ [1, -1])).all()
    assert len({each.tobytes() for each in drops}) == 3


def test_the_second_console_can_lead_on_either_model_and_a_pulled_cable_ends_the_game():
    link = Link(DEMO.gameboy(start="lobby", model="dmg"), DEMO.gameboy(start="lobby"))
    link.hold(second="a")
    link.run(100)
    assert [(DEMO.read(gb)["mode"], gb.memory["is_leader"]) for gb in link] == [
        ("duel", 0),
        ("duel", 1),
    ]
    link.plugged = False
    link.run(200)
    assert [DEMO.read(gb)["mode"] for gb in link] == ["lobby"] * 2


def test_a_tournament_swaps_sides_and_rates():
    def stacker(column):
        return lambda seats: seats.best(
            np.tile(np.arange(7) == column, (len(seats), 1)).astype(float)
        )

    standings = play(FOUR, {"left": stacker(0), "right": stacker(6)}, 6)
    assert [standings.record("left", side) for side in (0, 1)] == [(3, 0, 0), (0, 0, 3)]
    assert [row["rating"] for row in standings.rows()] == [1000, 1000]
    # Winning three games in four is worth 191 points, by the definition of Elo's scale.
    assert np.diff(ratings(np.array([[0, 1e5], [3e5, 0]])))[0] == pytest.approx(191, abs=0.5)
    assert play(DUEL, ["chaser", "random"], 4).record("chaser") == (4, 0, 0)


def preferring(column):
    return NeuralPlayer(
        [(np.zeros((4, 126)), np.zeros(4)), (np.zeros((7, 4)), 99.0 * np.eye(7)[column])]
    )


def test_a_checkpoint_plays_as_it_did_and_a_bad_one_is_explained(tmp_path):
    preferring(5).save(tmp_path / "five.npz")
    env = gymnasium.make("gbcore/Versus-v0", opponent=tmp_path / "five.npz", side=1)
    assert env.reset(seed=0)[0].reshape(6, 7, 3)[5, 5].tolist() == [0, 0, 1]
    with pytest.raises(Error, match="made for 126 features"):
        play(DUEL, [tmp_path / "five.npz", "random"], 1)
    np.savez(tmp_path / "pickled.npz", version=1, activation=np.array([print], object))
    (tmp_path / "cut.npz").write_bytes((tmp_path / "five.npz").read_bytes()[:300])
    for name in ("pickled", "cut"):
        with pytest.raises(Error, match="not a gbcore checkpoint"):
            NeuralPlayer.load(tmp_path / f"{name}.npz")


@pytest.mark.parametrize("match", DEMO.matches)
def test_the_single_agent_view_passes_gymnasiums_checks(match):
    check_env(
        gymnasium.make("gbcore/Versus-v0", pack=DEMO, match=match, obs_type="dict").unwrapped,
        skip_render_check=True,
    )


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_each_game_draws_its_opponent_from_a_pool_that_grows(mode):
    pool = Pool([preferring(0)])
    envs = gymnasium.make_vec(
        "gbcore/Versus-v0", 16, pack=DEMO, opponent=pool, side=1, autoreset_mode=mode
    )
    envs.reset(seed=0)
    pool.add(preferring(1))
    for _ in range(3):
        observations, rewards, terminated, *_ = envs.step(np.full(16, 6))
    assert (rewards.tolist(), terminated.all()) == ([-1] * 16, True)
    if mode == "NextStep":
        observations, *_ = envs.step(np.full(16, 6))
    assert set(observations.reshape(16, 6, 7, 3)[:, 5, :, 2].argmax(axis=1)) == {0, 1}


@pytest.mark.parametrize("match", DEMO.matches)
def test_handyrls_remote_copy_stays_exact(match):
    host, remote = (Environment({"match": match}) for _ in range(2))
    remote.update(json.loads(json.dumps(host.diff_info(0))), True)
    while not host.terminal():
        actions = {player: host.rule_based_action(player) for player in host.turns()}
        assert all(
            host.str2action(host.action2str(it)) in host.legal_actions(player)
            for player, it in actions.items()
        )
        host.step(dict.fromkeys(host.players()) | actions)
        remote.update(pickle.loads(pickle.dumps(host.diff_info(1))), False)
        assert (remote.observation(1) == host.observation(1)).all()
    assert (remote.terminal(), remote.outcome(), sum(host.outcome().values())) == (
        True,
        host.outcome(),
        0,
    )


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ('win = "verdikt"', r"matches.m.win: .*Did you mean 'verdict'"),
        ("win = true\nmoves = [1]", "`moves` and `steer` need each other"),
        ('win = true\nsetup = [{ plaer_1 = "wait" }]', "Did you mean 'player_1'"),
        ('win = true\nstart = "loby"', "Did you mean 'lobby'"),
    ],
)
def test_a_mistake_in_a_match_has_its_place(tmp_path, keys, said):
    with pytest.raises(Error, match=said):
        demo_with(tmp_path, f'[matches.m]\ngoal = "Win."\n{keys}')
