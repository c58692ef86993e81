"""`LanguageAgent`: asks a model, applies its answer, and goes on until it has cause to stop."""

import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any
from uuid import uuid4

from gbcore.errors import UsageError
from gbcore.support.public import public

from .lens import Lens
from .messages import INVALID, STALE, Action, Level, Reply
from .notebook import NOTE_SKILLS
from .run import Run
from .turns import Model, Turn
from .zooming import ZOOM

STEP_BUDGET, TOKEN_BUDGET, NO_VALID_ACTION = "step_budget", "token_budget", "no_valid_action"


def _is_note(action: str | Action) -> bool:
    return isinstance(action, Action) and action.name in NOTE_SKILLS


@public
@dataclass
class LanguageAgent:
    """Each turn stands alone: the model gets the prompt and one observation, with its history.

    Args:
        max_steps: Of the whole run, in actions.
        max_tokens: Of the whole run, in and out. The turn that passes it is the last.
        patience: How many turns in a row may go by with no valid action.
        level: With `history` and `prompt`, the settings of the runs that `evaluate` makes.
        zoom: Whether the model may ask for a part of the picture enlarged, or for a grid. By
            default it may if it takes images and the game has no pack.
    """

    model: Model
    max_steps: int | None = None
    max_tokens: int | None = None
    patience: int = 20
    level: Level = "player"
    history: int | None = None
    prompt: str | None = None
    zoom: bool | None = None

    def __str__(self) -> str:
        return str(next(iter(self.model.description.values())))

    @property
    def description(self) -> dict[str, Any]:
        """All that decides how it plays."""
        own = {it.name: getattr(self, it.name) for it in fields(self) if it.name != "model"}
        if self.zoom is None:  # as in evaluations that were stored without it
            del own["zoom"]
        return self.model.description | own

    def play(self, run: Run, report: Callable[[Reply], None] = lambda reply: None) -> str:
        """Returns why it stopped: the run's ending, or a budget."""
        if run.settings.level == "pixels" and not getattr(self.model, "images", True):
            raise UsageError("With pixels alone and no images, the model would see nothing.")
        if self.zoom and not getattr(self.model, "images", True):
            raise UsageError("With no images, the model has nothing to zoom in on.")
        feedback, failures, lens = "", 0, Lens(self._may_zoom(run))
        while True:
            run.wait_for_turn()
            if why := self._cause_to_stop(run, failures):
                return why
            observation, began = run.observation, time.monotonic()
            turn = self.model(lens.over(observation), feedback)
            took = round(time.monotonic() - began, 3)
            costs = turn.tokens_in, turn.tokens_out, turn.retries
            zoomed = lens.take_from(turn, observation)
            run.count_turn(*costs, estimated=turn.is_estimate, took=took, **zoomed)
            if zoomed and not (turn.actions or turn.fault):
                feedback = ""
                continue
            run.wait_for_turn()
            replies = self._apply(run, turn, observation.id)
            for reply in replies:
                report(reply)
            feedback = "\n".join(str(it) for it in replies if it.status in (INVALID, STALE))
            failures = failures + 1 if all(it.status == INVALID for it in replies) else 0

    def _may_zoom(self, run: Run) -> bool:
        if ZOOM.name in run.actions.skills:  # a pack's own
            return False
        by_default = run.game.task.game.pack is None and getattr(self.model, "images", True)
        return bool(by_default if self.zoom is None else self.zoom)

    def _cause_to_stop(self, run: Run, failures: int) -> str | None:
        causes = {
            STEP_BUDGET: self._is_out_of_steps(run),
            TOKEN_BUDGET: self.max_tokens is not None and run.metrics["tokens"] >= self.max_tokens,
            NO_VALID_ACTION: failures >= self.patience,
        }
        return run.observation.ending or next(filter(causes.get, causes), None)

    def _is_out_of_steps(self, run: Run) -> bool:
        limit = run.game.referee.max_steps if self.max_steps is None else self.max_steps
        return run.observation.id >= limit

    def _apply(self, run: Run, turn: Turn, seen: int) -> list[Reply]:
        """Of several moves, all but the first were chosen blind, and so are refused as stale."""
        replies, reasoning = [], turn.text
        if turn.fault or not turn.actions:
            replies.append(run.refuse("the answer", turn.fault or "it had no action", reasoning))
        for action in sorted(turn.actions, key=_is_note):
            if not self._is_out_of_steps(run):
                against = None if _is_note(action) else seen
                replies.append(run.act(action, against, uuid4().hex, reasoning))
                reasoning = ""
        return replies
