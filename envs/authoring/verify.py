"""Checks that a task can be done, and does not do itself."""

from dataclasses import dataclass, field
from typing import Any

from gbcore.cartridges.cartridge import Cartridge
from gbcore.errors import PackError
from gbcore.media.movie import Movie, Recorder

from ..adapters.single import PackEnv
from ..format.buttons import NOTHING
from ..skills import Call, Control, Report
from ..tasks.task import Task

LONGEST_IDLE = 5000  # steps
WAIT_SEEDS = 3  # tried from each start, if the task has a random wait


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


def _button_steps(movie: Movie, frame_skip: int) -> int:
    """Each press needs a step of its own, and more if the game is busy for longer."""
    spans = [0]
    for buttons, frames in movie.inputs:
        if buttons:
            spans.append(0)
        spans[-1] += frames
    return sum(-(-span // frame_skip) for span in spans)


def _solve(env: PackEnv, start: str, seed: int, result: Verification) -> str | None:
    _, info = env.reset(seed=seed, options={"start_state": start})
    recorder, solver = Recorder(env.gameboy), Solver()
    solver.reset(env, seed)
    last = "nothing"
    while not info["success"]:
        action = solver(None, info)
        if not env.task.has_success and (solver.is_finished or "reason" in info):
            break
        if solver.is_finished:
            return f"the solution ends without success, after {last}"
        *_, terminated, truncated, info = env.step(action)
        last = str(Report(**info["skill"]))
        if (terminated or truncated) and env.task.has_success and not info["success"]:
            return (
                f"the solution fails at step {info['steps']}: {info.get('gave_up', info['reason'])}"
            )
    button_steps = _button_steps(recorder.finish(), env.task.pace.frame_skip)
    result.steps = max(result.steps, info["steps"])
    result.button_steps = max(result.button_steps, button_steps)
    if button_steps > env.task.spec.max_steps:
        return f"with buttons the solution would take {button_steps} steps, over max_steps"
    missed = env.episodes.referee.progress.reached[:, 0].tolist()
    if False in missed:
        return (
            f"the solution misses the subgoal {env.task.spec.subgoals[missed.index(False)].name!r}"
        )
    return None


def _idle(env: PackEnv, start: str, seed: int) -> str | None:
    env.reset(seed=seed, options={"start_state": start})
    for _ in range(LONGEST_IDLE):
        *_, terminated, truncated, info = env.step(NOTHING)
        if info["success"]:
            return f"doing nothing succeeds, at step {info['steps']}"
        if terminated or truncated:
            break
    return None


def verify(task: Task, rom: Cartridge, starts: list[str] | None = None) -> Verification:
    """From each start, for training too, unless some are given."""
    result = Verification(task.pack.id, task.name)
    options: dict[str, Any] = {"pack": task.pack, "task": task.name, "rom": rom, "obs_type": "ram"}
    solving, idling = PackEnv(**options, actions="skills"), PackEnv(**options, actions=[NOTHING])
    for start in starts or dict.fromkeys([*task.starts, *task.train_starts]):
        for seed in range(WAIT_SEEDS if task.spec.random_wait else 1):
            try:
                problem = _solve(solving, start, seed, result) or _idle(idling, start, seed)
            except PackError as cause:
                problem = str(cause).rstrip(".")
            if problem:
                result.problems.append(f"from {start}: {problem}.")
                break
    return result
