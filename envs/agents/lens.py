"""`zoom` in the built-in loop, where each turn stands alone: the next turn gets its picture."""

import re
from typing import Any

from gbcore.errors import UsageError

from .messages import Action, Observation
from .turns import Turn
from .zooming import ZOOM, ZOOM_OFFER, zoom_as_asked

MOST_ZOOMS = 3  # of one observation, so that a model cannot look for ever


def _is_zoom(action: str | Action) -> bool:
    name = action if isinstance(action, str) else action.name
    return bool(re.match(rf"\s*{ZOOM.name}\b", name, re.IGNORECASE))


class Lens:
    def __init__(self, is_offered: bool) -> None:
        self._is_offered = is_offered
        self._of, self._calls, self._picture = -1, list[str](), ""

    def over(self, observation: Observation) -> Observation:
        """The observation as the model gets it."""
        if not self._is_offered:
            return observation
        if observation.id != self._of:
            self._of, self._calls, self._picture = observation.id, [], ""
        text, offers = observation.text, observation.actions
        if self._calls:
            text += f"\n\nThe last picture is your {self._calls[-1]}."
        if len(self._calls) < MOST_ZOOMS:
            text += "\n\nBefore you act, you can zoom in on the screen, or put a grid on it."
            offers = [*offers, ZOOM_OFFER]
        changes = {"text": text, "actions": offers, "zoomed": self._picture or None}
        return observation.model_copy(update=changes)

    def take_from(self, turn: Turn, observation: Observation) -> dict[str, Any]:
        """Takes a turn's zooms out of its actions, and carries out the last. Returns that, for the
        log. One that is wrong becomes the turn's fault."""
        if not self._is_offered or not (zooms := [*filter(_is_zoom, turn.actions)]):
            return {}
        turn.actions = [it for it in turn.actions if not _is_zoom(it)]
        try:
            if len(self._calls) >= MOST_ZOOMS:
                raise UsageError(f"you have zoomed {MOST_ZOOMS} times, so now take an action")
            call, self._picture = zoom_as_asked(observation.screen, zooms[-1])
        except UsageError as cause:
            turn.fault = str(cause)
            return {}
        self._calls.append(call)
        return {"zoom": call}
