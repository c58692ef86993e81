"""Look-ups in the built-in loop, where each turn stands alone: the next turn gets the result."""

import re
from typing import Any

from gbcore.errors import UsageError

from ..skills import Skill
from .actions import offer_of
from .legal_calls import with_skills
from .lookups import Found, look_up, lookups_of
from .messages import Action, Observation
from .run import Run
from .turns import Turn
from .zooming import ZOOM

MOST_LOOKUPS = 3  # from one observation, so that a model cannot look for ever


def _name_of(action: str | Action) -> str:
    return re.split(r"\W", (action if isinstance(action, str) else action.name).strip())[0].lower()


class Lens:
    def __init__(self, run: Run, may_zoom: bool, is_constrained: bool) -> None:
        self._run, self._is_constrained = run, is_constrained
        self._skills = {k: it for k, it in lookups_of(run).items() if may_zoom or it is not ZOOM}
        self._every = [*run.actions.every(), *map(offer_of, self._skills.values())]
        self._of, self._found = -1, list[Found]()

    def _worth_offering(self) -> list[Skill]:
        """Until the history is shortened, the prompt has it all."""
        if len(self._found) >= MOST_LOOKUPS:
            return []
        is_long = self._run.ledger.history.is_compacted
        return [it for it in self._skills.values() if is_long or it is ZOOM]

    def over(self, observation: Observation) -> Observation:
        """The observation as the model gets it."""
        if observation.id != self._of:
            self._of, self._found = observation.id, []
        parts = [observation.text, *(f"{it.call}:\n{it.text}" for it in self._found if it.text)]
        zoom = next((it for it in reversed(self._found) if it.picture), None)
        parts += [f"The last picture is your {zoom.call}."] if zoom else []
        if ZOOM in (offered := self._worth_offering()):
            parts.append("Before you act, you can zoom in on the screen, or put a grid on it.")
        if others := " or ".join(it.signature for it in offered if it is not ZOOM):
            parts.append(f"Before you act, you can look back with {others}.")
        changes: dict[str, Any] = {"text": "\n\n".join(parts), "zoomed": zoom and zoom.picture}
        changes["actions"] = [*observation.actions, *map(offer_of, offered)]
        changes["every_action"] = self._every
        if self._is_constrained:
            changes["legal_calls"] = with_skills(self._run.legal_calls(), offered)
        return observation.model_copy(update=changes)

    def take_from(self, turn: Turn) -> dict[str, Any]:
        """Takes a turn's look-ups out of its actions, and carries them out. Returns them, for the
        log. One that is wrong becomes the turn's fault."""
        asked = [it for it in turn.actions if _name_of(it) in self._skills]
        turn.actions = [it for it in turn.actions if it not in asked]
        made = {}
        for name, action in {_name_of(it): it for it in asked}.items():
            try:
                if len(self._found) >= MOST_LOOKUPS:
                    raise UsageError(f"you have looked {MOST_LOOKUPS} times, so now take an action")
                self._found.append(look_up(self._run, self._skills[name], action))
                made[name] = self._found[-1].call
            except UsageError as cause:
                turn.fault = str(cause)
        return made
