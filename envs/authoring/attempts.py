"""An attempt: a person playing a task a frame at a time, under the rules that an agent has."""

import pickle
import zlib
from collections import deque
from collections.abc import Iterable
from itertools import groupby

from gbcore.gameboy import GameBoy
from gbcore.state.snapshot import Snapshot

from ..format.buttons import action_name
from ..skills import Call, Report
from ..stepping.episodes import Episodes
from ..stepping.options import PackOptions
from ..tasks.referee import Rewards
from ..tasks.task import Task

REWIND_STEPS = 1000
PRESSES_IN_A_LINE = 12


def press_lines(masks: Iterable[int]) -> list[str]:
    """The buttons of each step, as steps of a script."""
    runs = ((action_name(mask), len(list(same))) for mask, same in groupby(masks))
    words = [name if count == 1 else f"{name}*{count}" for name, count in runs]
    lines = range(0, len(words), PRESSES_IN_A_LINE)
    return [" ".join(["press", *words[at : at + PRESSES_IN_A_LINE]]) for at in lines]


class Attempt:
    """Buttons are taken once a step, so the play is a solution that an agent could find."""

    def __init__(self, task: Task, gb: GameBoy, start: Snapshot) -> None:
        self.task, self.gb, self.start = task, gb, start
        options = PackOptions.of({"task": task, "actions": "skills", "obs_type": "ram"})
        self._episodes = episodes = Episodes(options, gb)
        self.reading, self.referee = episodes.reading, episodes.referee
        self.reading.follow(task.game.parser.terms.values())
        episodes.reset(start=start)
        self.actions: list[int | str] = []  # each step's buttons, or its skill's call
        self.reward = 0.0  # of the last step
        self.solved_in: int | None = None
        self._tapped = 0
        self._began: int | None = None  # the frame at which the step in progress did
        self._past: deque[bytes] = deque(maxlen=REWIND_STEPS)

    @property
    def ending(self) -> str | None:
        progress = self.referee.progress
        return str(progress.given_up_on[0] or progress.reasons[0]) if progress.ended[0] else None

    def before_frame(self, buttons: int) -> None:
        """A tap in the middle of a step is kept for the next."""
        if self._began is None:
            self._begin_step(buttons or self._tapped)
            self._tapped = 0
        elif buttons and buttons != self.actions[-1]:
            self._tapped = buttons
        frame = self.gb.frame - (self._began or 0)
        self.gb.hold(self.task.pace.held_at(frame, int(self.actions[-1])))

    def after_frame(self) -> None:
        if self._began is not None and self.gb.frame - self._began >= self.task.pace.frame_skip:
            self._end_step(self._episodes.judge_as(f"press({action_name(int(self.actions[-1]))})"))

    def use(self, call: Call) -> Report:
        self._finish_step()
        self._begin_step(str(call))
        self._end_step(self._episodes.step([call]))
        return self._episodes.reports[0]

    def _begin_step(self, action: int | str) -> None:
        kept = self.gb.snapshot(), self.reading.records, self.referee.progress, self.reward
        self._past.append(zlib.compress(pickle.dumps(kept), 1))
        self.actions.append(action)
        self._began = self.gb.frame

    def _finish_step(self) -> None:
        while self._began is not None:
            self.before_frame(0)
            self.gb.run(1)
            self.after_frame()

    def _end_step(self, rewards: Rewards) -> None:
        self._began, self.reward = None, rewards.item()
        if self.solved_in is None and self.referee.progress.succeeded[0]:
            self.solved_in = len(self.actions)

    def step_back(self) -> None:
        if self._past:
            kept = pickle.loads(zlib.decompress(self._past.pop()))
            snapshot, records, self.referee.progress, self.reward = kept
            self.gb.restore(snapshot)
            self.reading.resume(records)
            self.actions.pop()
            self._began, self._tapped = None, 0
            if self.solved_in and self.solved_in > len(self.actions):
                self.solved_in = None

    def again(self, task: Task) -> "Attempt":
        """The same play, judged as another task."""
        attempt = Attempt(task, self.gb, self.start)
        for action in self.actions:
            if isinstance(action, str):
                attempt.use(Call.parse(action, task.game.skills))
            else:
                attempt.before_frame(action)
                attempt._finish_step()
        return attempt

    def solution(self) -> list[str]:
        """The steps up to success."""
        steps: list[str] = []
        for is_skill, actions in groupby(
            self.actions[: self.solved_in], lambda it: isinstance(it, str)
        ):
            if is_skill:
                steps += map(str, actions)
                continue
            steps += press_lines(map(int, actions))
        return steps
