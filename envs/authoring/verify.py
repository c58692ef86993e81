"""Checks that a task can be done, and does not do itself."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any

from gbcore.cartridges.cartridge import Cartridge
from gbcore.errors import PackError
from gbcore.media.movie import ButtonLog, Inputs

from ..adapters.single import PackEnv
from ..format.buttons import NOTHING
from ..skills import Call, Control, Report
from ..tasks.task import Task
from ..tasks.variants import parts_of, variant_name

LONGEST_IDLE = 5000  # steps
WAIT_SEEDS = 3  # tried from each start, if the task has a random wait
VARIED_SEEDS = 10  # of each split, from a start that varies


class Solver:
    """A task's solution, as an agent for an environment whose actions are skills."""

    options = {"actions": "skills"}  # noqa: RUF012

    def reset(self, env: PackEnv, seed: int) -> None:
        task = env.task
        if not task.solution:
            raise PackError(f"{task.pack.document.place(('tasks', task.name))}: has no solution.")
        self._run = task.solution(Control(env.pack, env.gameboy, task.pace))
        self.is_finished = False

    def __call__(self, observation: Any, info: dict[str, Any]) -> Call | str:
        """Once the solution has run out, it waits."""
        try:
            return self._run.send(Report(**info["skill"]) if "skill" in info else None)  # type: ignore[arg-type]
        except StopIteration:
            self.is_finished = True
            return "wait"


@dataclass
class Verification:
    game: str
    task: str
    steps: int = 0  # the most that the solution took, as skills
    button_steps: int = 0  # about how many steps of the button actions that is
    problems: list[str] = field(default_factory=list)


def _button_steps(inputs: Inputs, frame_skip: int) -> int:
    """Each press needs a step of its own, and more if the game is busy for longer."""
    spans = [0]
    for buttons, frames in inputs:
        if buttons:
            spans.append(0)
        spans[-1] += frames
    return sum(-(-span // frame_skip) for span in spans)


class Solving:
    """One episode of a task's solution, in an environment whose actions are skills."""

    def __init__(self, env: PackEnv, start: str, seed: int) -> None:
        self._env, self._solver = env, Solver()
        _, self.info = env.reset(seed=seed, options={"start_state": start})
        self._solver.reset(env, seed)
        self.inputs: Inputs = []
        self.button_steps = 0

    def solve(self) -> str | None:
        """Plays up to success. Returns what is wrong, if anything."""
        task, log = self._env.task, ButtonLog(self._env.gameboy)
        try:
            problem = self._play()
        finally:
            self.inputs = log.stop()
        if problem:
            return problem
        self.button_steps = _button_steps(self.inputs, task.pace.frame_skip)
        if self.button_steps > task.spec.max_steps:
            return f"with buttons the solution would take {self.button_steps} steps, over max_steps"
        reached = self._env.episodes.referee.progress.reached[:, 0].tolist()
        if False in reached:
            return (
                f"the solution misses the subgoal {task.spec.subgoals[reached.index(False)].name!r}"
            )
        return None

    def _play(self) -> str | None:
        env, last = self._env, "nothing"
        while not self.info["success"]:
            action = self._solver(None, self.info)
            if not env.task.has_success and (self._solver.is_finished or "reason" in self.info):
                break
            if self._solver.is_finished:
                return f"the solution ends without success, after {last}"
            info = self.info = env.step(action)[-1]
            last = str(Report(**info["skill"]))
            if "reason" in info and env.task.has_success and not info["success"]:
                why = info.get("gave_up", info["reason"])
                return f"the solution fails at step {info['steps']}: {why}"
        return None

    def play_out(self) -> float:
        """Goes on to the episode's end, and gives its return."""
        while "reason" not in self.info:
            self.info = self._env.step(self._solver(None, self.info))[-1]
        return float(self._env.episodes.referee.progress.returns[0])


def _idle(env: PackEnv, start: str, seed: int) -> str | None:
    env.reset(seed=seed, options={"start_state": start})
    for _ in range(LONGEST_IDLE):
        *_, terminated, truncated, info = env.step(NOTHING)
        if info["success"]:
            return f"doing nothing succeeds, at step {info['steps']}"
        if terminated or truncated:
            break
    return None


def starts_to_verify(task: Task, starts: list[str] | None = None) -> list[tuple[str, int, bool]]:
    """Each with its seed, and whether it is of the test split. Those for testing come first."""
    found = []
    for start in starts or dict.fromkeys([*task.starts, *task.train_starts]):
        splits = ["test"] * (start in task.starts) + ["train"] * (start in task.train_starts)
        if task.varies_from(start):
            for split, seed in product(splits or ["test"], range(VARIED_SEEDS)):
                found.append((variant_name(start, split, seed), seed, split == "test"))
        else:
            seeds = range(WAIT_SEEDS if task.spec.random_wait else 1)
            found += ((start, seed, "test" in splits) for seed in seeds)
    return sorted(found, key=lambda it: not it[2])


def verify(task: Task, rom: Cartridge, starts: list[str] | None = None) -> Verification:
    """From each start, for training too, unless some are given."""
    result, failed = Verification(task.pack.id, task.name), set[str]()
    options: dict[str, Any] = {"pack": task.pack, "task": task.name, "rom": rom, "obs_type": "ram"}
    env, idling = PackEnv(**options, actions="skills"), PackEnv(**options, actions=[NOTHING])
    for start, seed, _ in starts_to_verify(task, starts):
        if (state := parts_of(start)[0]) in failed:
            continue
        try:
            solving = Solving(env, start, seed)
            problem = solving.solve()
            if solving.button_steps:
                result.steps = max(result.steps, solving.info["steps"])
                result.button_steps = max(result.button_steps, solving.button_steps)
            if not problem and (start == state or seed == 0):  # an audit idles in more variants
                problem = _idle(idling, start, seed)
        except PackError as cause:
            problem = str(cause).rstrip(".")
        if problem:
            result.problems.append(f"from {start}: {problem}.")
            failed.add(state)
    return result
