"""Tries the cheap ways to pass a task, and says whether it should count."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gbcore.batch import Batch
from gbcore.cartridges.cartridge import Cartridge
from gbcore.errors import PackError
from gbcore.machines import Mask
from gbcore.media.gifs import closing_picture
from gbcore.media.movie import Inputs
from gbcore.parsers.terms import Values

from ..adapters.single import PackEnv
from ..authoring.verify import Solving, starts_to_verify
from ..format.buttons import NOTHING
from ..packs.audits import SEEDS, WARM_UP, Audit, Tier
from ..packs.copies import shared_with
from ..packs.task_digests import TaskDigests
from ..stepping.episodes import Episodes
from ..stepping.options import PackOptions
from ..tasks.task import Task

FIRST_SEEDS = 5  # of random play, in a task that needs only its baselines
LONGEST_RANDOM = 40_000  # steps, in a goal task
REPLAYED = 3  # solutions, each on all the other seeds
MOST_PASSED = 0.2  # by any cheap way, as a share of seeds or of the way from random to the solution
# One button is taken to lead nowhere after so many times the solution's steps, within these frames.
CONSTANT_TIMES, CONSTANT_FRAMES = 5, (4000, 15_000)
TIERS: dict[Tier, float] = {"short": 40, "medium": 200, "long": np.inf}  # by button steps

IDLE, RANDOM, REPLAY = "nothing", "random", "replay"

Move = TypeVar("Move")
Take = Callable[[Move, Mask], object]


class Tried(NamedTuple):
    passed: Values  # for each seed
    returns: Values


@dataclass
class Solutions:
    failed_from: list[str] = field(default_factory=list)
    presses: int = 0
    # Of the test split.
    scores: list[float] = field(default_factory=list)
    inputs: list[tuple[int, Inputs]] = field(default_factory=list)  # those that won, by seed
    pictures: list[tuple[Values, Values]] = field(default_factory=list)  # the first and the last


def _solutions(task: Task, rom: Cartridge) -> Solutions:
    env = PackEnv(pack=task.pack, task=task.name, rom=rom, obs_type="ram", actions="skills")
    found = Solutions()
    for start, seed, is_for_testing in starts_to_verify(task):
        try:
            solving = Solving(env, start, seed)
            first = env.gameboy.screen.copy()
            problem = solving.solve()
            if is_for_testing:
                found.pictures.append((first, closing_picture(env.gameboy).copy()))
                found.inputs += [] if problem else [(seed, solving.inputs)]
                found.scores.append(solving.play_out() if task.game_over else float(not problem))
            found.presses = max(found.presses, solving.button_steps)
        except PackError:  # which `gbcore tasks verify` explains
            problem = "a step could not be taken"
            found.scores += [0.0] * is_for_testing
        if problem:
            found.failed_from.append(start)
    return found


def _varies(task: Task) -> bool:
    return bool(task.spec.random_wait) or any(map(task.varies_from, task.starts))


class _Trials:
    """The task on a machine for each seed, from the starts that an evaluation would take."""

    def __init__(self, task: Task, rom: Cartridge) -> None:
        self._task = task
        self._batch = Batch(rom, SEEDS, **task.pack.console_options())
        self._origin = task.pack.gameboy(rom)
        self._starts = [task.starts[seed % len(task.starts)] for seed in range(SEEDS)]
        # With the same presses, a seed with the same start as an earlier one need not be played.
        self._same_as = np.arange(SEEDS) % (SEEDS if _varies(task) else len(task.starts))

    def _begin(self, **options: Any) -> Episodes:
        given = PackOptions.of({"task": self._task, "obs_type": "ram", **options})
        episodes = Episodes(given, self._batch, self._origin)
        episodes.seed(0)
        episodes.reset(start=self._starts)
        return episodes

    def _play(
        self, episodes: Episodes, steps: Iterable[Move], take: Take[Move], same_as: Values
    ) -> Tried:
        """A seed is played only if it is the `same_as` itself."""
        is_played = same_as == np.arange(SEEDS)
        for step in steps:
            if not (playing := is_played & ~episodes.ended).any():
                break
            take(step, playing)
        progress = episodes.referee.progress
        return Tried(progress.succeeded[same_as], progress.returns[same_as])

    def constant(self, buttons: str, presses: int) -> Tried:
        """The second half of the seeds is played only if it passes one of the first."""
        fewest, most = (it // self._task.pace.frame_skip for it in CONSTANT_FRAMES)
        count = min(max(fewest, CONSTANT_TIMES * presses), most)
        count = self._task.spec.max_steps if self._task.game_over else count
        for same_as in (self._same_as % (SEEDS // 2), self._same_as):
            episodes, actions = self._begin(actions=[buttons]), repeat(np.zeros(SEEDS, int), count)
            tried = self._play(episodes, actions, episodes.step, same_as)
            if not tried.passed.any() or (same_as == self._same_as).all():
                break
        return tried

    def random(self, seeds: int = SEEDS) -> Tried:
        """As the agent `random` plays each seed."""
        choices, draws = len(self._task.pace.buttons), [*map(np.random.default_rng, range(SEEDS))]
        blocks = (np.array([it.integers(choices, size=256) for it in draws]).T for _ in repeat(0))
        steps = islice(
            chain.from_iterable(blocks), None if self._task.game_over else LONGEST_RANDOM
        )
        episodes = self._begin()
        tried = self._play(episodes, steps, episodes.step, np.arange(SEEDS) % seeds)
        return Tried(tried.passed[:seeds], tried.returns[:seeds])

    def replay(self, inputs: Inputs) -> Tried:
        """Frame for frame, and judged at each change of the buttons and once a step."""
        step = self._task.pace.frame_skip
        spans = [
            (buttons, min(frames - at, step))
            for buttons, frames in [*inputs, (0, 4 * step)]
            for at in range(0, frames, step)
        ]
        episodes = self._begin(max_steps=len(spans))

        def hold(span: tuple[int, int], playing: Mask) -> None:
            buttons, frames = np.full(SEEDS, span[0], np.uint8), span[1]
            episodes.machines.run(frames, buttons, frames, episodes.draws, playing)
            episodes.judge(playing)

        return self._play(episodes, spans, hold, self._same_as)


def _replayed(trials: _Trials, task: Task, solutions: Solutions) -> float:
    """The best share of other seeds that any of a few solutions' own presses pass."""
    shares = [0.0]
    for seed, inputs in solutions.inputs[:REPLAYED]:
        passed = trials.replay(inputs).passed
        shares.append((max(int(passed.sum()), 1) - 1) / (SEEDS - 1))
        if len(task.starts) == 1 and not task.spec.random_wait and not passed[seed]:
            return 1.0  # presses that do not pass on their own seed show nothing of the others
    return max(shares)


def _faults(task: Task, passes: dict[str, float], solutions: Solutions) -> Iterator[str]:
    if not task.has_success:
        yield "it has no `success`, by which to judge the cheap ways"
    yield from (f"the solution fails from {it}" for it in solutions.failed_from[:1])
    way, share = max(passes.items(), key=lambda it: it[1])
    if share > MOST_PASSED:
        yield f"{way} passes {share:.0%} of seeds"


def _farming(unplayed: dict[str, Tried], lowest: float, highest: float) -> Iterator[str]:
    way, farmed = max(unplayed.items(), key=lambda it: it[1].returns.mean())
    if highest <= lowest:
        yield "the solution scores no more than random play"
    elif farmed.returns.mean() - lowest > MOST_PASSED * (highest - lowest):
        yield f"{way} alone earns a return of {farmed.returns.mean():.4g}"


def _score(task: Task, tried: Tried) -> float:
    return float((tried.returns if task.game_over else tried.passed).mean())


class _Outcome(NamedTuple):
    by_chance: Tried
    passes: dict[str, float]
    faults: list[str]


def _try_every_way(task: Task, trials: _Trials, solutions: Solutions) -> _Outcome:
    ways = {IDLE if it == NOTHING else it: it for it in (NOTHING, *task.pace.buttons)}
    unplayed = {way: trials.constant(buttons, solutions.presses) for way, buttons in ways.items()}
    by_chance = trials.random()
    passes = {way: float(it.passed.mean()) for way, it in (unplayed | {RANDOM: by_chance}).items()}
    passes[REPLAY] = _replayed(trials, task, solutions)
    faults = list(_faults(task, passes, solutions))
    if task.game_over:
        faults += _farming(unplayed, _score(task, by_chance), fmean(solutions.scores))
    return _Outcome(by_chance, passes, faults)


def _needs_only_baselines(task: Task) -> bool:
    """A copy never counts. Nor does a task with one start, and a whole game takes long to try."""
    is_one_long_game = task.spec.max_steps > LONGEST_RANDOM and len(task.starts) == 1
    return bool(shared_with(task.pack.document, task.name)) or (
        is_one_long_game and not _varies(task)
    )


def _try_only_chance(task: Task, trials: _Trials, solutions: Solutions) -> _Outcome:
    by_chance = trials.random(FIRST_SEEDS)
    if by_chance.passed.any() and not task.game_over:
        by_chance = trials.random()
    passes = {RANDOM: float(by_chance.passed.mean())}
    faults = [*_faults(task, passes, solutions), "only its baselines were measured"]
    return _Outcome(by_chance, passes, faults)


class Finding(NamedTuple):
    audit: Audit
    pictures: Sequence[tuple[Values, Values]]


def audit(task: Task, rom: Cartridge) -> Finding:
    solutions, trials = _solutions(task, rom), _Trials(task, rom)
    attempt = _try_only_chance if _needs_only_baselines(task) else _try_every_way
    by_chance, passes, faults = attempt(task, trials, solutions)
    tier = next(name for name, most in TIERS.items() if solutions.presses <= most)
    found = Audit(
        digest=TaskDigests(task.pack.document).of(task.name),
        tier=WARM_UP if faults else tier,
        why="; ".join(faults),
        random_score=round(_score(task, by_chance), 4),
        random_seeds=len(by_chance.passed),
        solution_score=round(fmean(solutions.scores), 4),
        presses=solutions.presses,
        passes={way: round(share, 2) for way, share in passes.items() if share},
    )
    return Finding(found, solutions.pictures)
