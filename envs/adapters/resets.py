"""What `reset` is asked for, checked the same way for every environment."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.errors import UsageError, check_choice
from gbcore.support.arguments import listed, options_in

from ..stepping.options import given_start

NOT_RESET = "An environment must be reset before it is stepped."


def start_in(options: dict[str, Any]) -> dict[str, Any]:
    """As keywords for `reset`."""
    return {"start": start} if (start := given_start(options.get("start_state"))) else {}


def reset_options(options: Any, *known: str) -> dict[str, Any]:
    given = options_in(options, "The options of reset")
    for option in given:
        check_choice("option of reset", option, known)
    return given


def chosen_to_reset(options: dict[str, Any], started: NDArray[np.bool_]) -> NDArray[np.bool_]:
    mask = options.get("reset_mask")
    which = np.ones_like(started) if mask is None else np.array(listed(mask, "reset_mask"), object)
    if which.shape != started.shape or not all(isinstance(it, bool | np.bool_) for it in which):
        raise UsageError(f"reset_mask must be {len(started)} booleans.")
    which = which.astype(np.bool_)
    if not (started | which).all():
        raise UsageError("The first reset must be of every environment.")
    return which
