"""What `reset` is asked for, checked the same way for every environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.errors import UsageError, check_choice
from gbcore.support.arguments import listed, options_in, seed_of

Seeds = int | Sequence[int | None] | None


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


def seeds_for(seed: Any, which: NDArray[np.bool_]) -> list[int | None]:
    """One for each environment, counting up from a single number. None where it is not reset."""
    if np.iterable(seed):
        seeds = [seed_of(each) for each in listed(seed, "The seeds")]
    else:
        first = seed_of(seed)
        seeds = [None if first is None else first + index for index in range(len(which))]
    if len(seeds) != len(which):
        raise UsageError(f"{len(seeds)} seeds were given for {len(which)} environments.")
    return [each if is_reset else None for each, is_reset in zip(seeds, which, strict=True)]
