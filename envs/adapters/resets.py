"""What `reset` is asked for, checked the same way for every environment."""

from typing import Any

from gbcore.errors import UsageError, check_choice
from gbcore.machines import Mask
from gbcore.support.arguments import listed, options_in

from ..stepping.stepper import chosen

NOT_RESET = "An environment must be reset before it is stepped."
NO_EPISODE = "An environment must be reset before a snapshot is taken or restored."


def start_in(options: dict[str, Any]) -> dict[str, Any]:
    """As keywords for `reset`."""
    keywords = {"start": options.get("start_state"), "task": options.get("task")}
    return {name: given for name, given in keywords.items() if given is not None}


def reset_options(options: Any, *known: str) -> dict[str, Any]:
    given = options_in(
        {} if isinstance(options, list) and not options else options, "The options of reset"
    )
    for option in given:
        check_choice("option of reset", option, known)
    return given


def chosen_to_reset(options: dict[str, Any], started: Mask) -> Mask:
    mask = options.get("reset_mask")
    which = chosen(None if mask is None else listed(mask, "reset_mask"), len(started), "reset_mask")
    if not (started | which).all():
        raise UsageError("The first reset must be of every environment.")
    return which
