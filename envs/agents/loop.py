"""`LanguageAgent`: asks a model, applies its answer, and goes on until it has cause to stop."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any
from uuid import uuid4

from gbcore.errors import Error, UsageError
from gbcore.support.public import public

from .atlas import MARKER_SKILLS
from .history import newest_lines
from .lens import Lens
from .messages import INVALID, STALE, Action, Level, Observation, Reply
from .run import LONGEST_REASONING, Run
from .texts import cleaned
from .turns import ContextOverflow, Model, Turn

STEP_BUDGET, TOKEN_BUDGET, NO_VALID_ACTION = "step_budget", "token_budget", "no_valid_action"
INTERRUPTED, ERROR = "interrupted", "error"
SHORTEST_HISTORY = 200  # characters, below which there is none


def _is_marker(action: str | Action) -> bool:
    return isinstance(action, Action) and action.name in MARKER_SKILLS


class _Asker:
    """Halves the history whenever a question is too long for the model, and keeps it so."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.room: int | None = None

    def ask(self, observation: Observation, feedback: str) -> Turn:
        while True:
            whole = history = observation.history
            if self.room is not None:
                history = newest_lines(whole, self.room)
            text = observation.text.replace(whole, history, 1)
            try:
                shown = observation.model_copy(update={"history": history, "text": text})
                return self._model(shown, feedback)
            except ContextOverflow as cause:
                if not history:
                    advice = "That is with no history. Give the model a larger context."
                    raise ContextOverflow(f"{cause} {advice}") from None
                self.room = len(history) // 2 if len(history) >= 2 * SHORTEST_HISTORY else 0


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
        try:
            why = self._play(run, report)
        except (Exception, KeyboardInterrupt) as cause:
            with suppress(Error):  # the run itself may be what failed
                run.note_stop(ERROR if isinstance(cause, Exception) else INTERRUPTED, str(cause))
            raise
        if not run.observation.ending and (run.view.stop or {}).get("why") != why:
            run.note_stop(why)
        return why

    def _play(self, run: Run, report: Callable[[Reply], None]) -> str:
        lens = Lens(run, self._may_zoom(run), getattr(self.model, "constrained", False))
        feedback, failures, asker = "", 0, _Asker(self.model)
        while True:
            run.wait_for_turn()
            if why := self._cause_to_stop(run, failures):
                return why
            observation, began = run.observation, time.monotonic()
            turn = asker.ask(lens.over(observation), feedback)
            took = round(time.monotonic() - began, 3)
            more: dict[str, Any] = {"estimated": turn.is_estimate, "took": took}
            looked_up = lens.take_from(turn)
            known = {"tokens_cached": turn.tokens_cached, "cost": turn.cost, "history": asker.room}
            more |= {name: it for name, it in known.items() if it is not None}
            more |= {"reasoning": cleaned(turn.text, LONGEST_REASONING)} if looked_up else {}
            more |= {"cut_off": True} if turn.is_cut_off else {}
            more |= {"declined": True} if turn.is_declined else {}
            run.count_turn(turn.tokens_in, turn.tokens_out, turn.retries, **more, **looked_up)
            if looked_up and not (turn.actions or turn.fault):
                feedback = ""
                continue
            run.wait_for_turn()
            replies = self._apply(run, turn, observation.id)
            for reply in replies:
                report(reply)
            feedback = "\n".join(str(it) for it in replies if it.status in (INVALID, STALE))
            failures = failures + 1 if all(it.status == INVALID for it in replies) else 0

    def _may_zoom(self, run: Run) -> bool:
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

        def is_note(action: str | Action) -> bool:
            return isinstance(action, Action) and run.actions.is_writing(action.name)

        # A marker belongs on the map that it was chosen from, so it cannot wait for the move.
        for action in sorted(turn.actions, key=lambda it: (not _is_marker(it), is_note(it))):
            if not self._is_out_of_steps(run):
                replies.append(run.act(action, seen, uuid4().hex, reasoning))
                reasoning = ""
        return replies
