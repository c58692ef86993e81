"""Gymnasium's spaces, where its own are wrong or costly for us."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space, read_from_shared_memory

from gbcore.errors import UsageError

LARGE = 1 << 20  # numbers


def batched(space: spaces.Space[Any], count: int) -> spaces.Space[Any]:
    """Gymnasium would write out and check the bounds of every pixel of every environment."""
    if isinstance(space, spaces.Dict):
        return spaces.Dict({name: batched(part, count) for name, part in space.items()})
    if not isinstance(space, spaces.Box) or count * space.low.size < LARGE:
        return batch_space(space, count)
    whole = copy.deepcopy(space)
    whole._shape = (count, *space.shape)
    for name in ("low", "high", "bounded_below", "bounded_above"):
        setattr(whole, name, np.broadcast_to(getattr(space, name), whole.shape))
    return whole


def widest(each: Sequence[spaces.Space[Any]], name: str = "") -> spaces.Space[Any]:
    """The space that holds all of these, which may differ only in their bounds."""
    first, dicts = each[0], [it for it in each if isinstance(it, spaces.Dict)]
    boxes = [it for it in each if isinstance(it, spaces.Box) and it.dtype == first.dtype]
    if all(it == first for it in each):
        return first
    if len(dicts) == len(each) and all(it.keys() == dicts[0].keys() for it in dicts):
        return spaces.Dict({key: widest([it[key] for it in dicts], key) for key in dicts[0]})
    if len(boxes) == len(each) and all(it.shape == first.shape for it in boxes):
        low, high = np.min([it.low for it in boxes], 0), np.max([it.high for it in boxes], 0)
        return spaces.Box(low, high, dtype=low.dtype.type)
    raise UsageError(
        f"These games give the observation{name and f' {name!r}'} in different forms. Pictures, "
        "tiles, text and single numbers have one form in every game."
    )


class Text(spaces.Text):
    """Gymnasium's async vector environment reads its own Text only once, before there is any."""


class _SharedTexts(Sequence[str]):
    """Follows the shared memory, as an array does. A copy is a tuple."""

    def __init__(self, space: Text, memory: Any, count: int) -> None:
        self._letters = np.array(space.character_list, object)
        self._rows = np.frombuffer(memory.get_obj(), np.int32).reshape(count, -1)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        row = self._rows[index]
        return "".join(self._letters[row[row < len(self._letters)]])

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (list(self),)


@read_from_shared_memory.register(Text)
def _read_texts(space: Text, shared_memory: Any, n: int = 1) -> Any:
    return _SharedTexts(space, shared_memory, n)
