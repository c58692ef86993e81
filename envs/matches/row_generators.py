"""Chance for a player of many games at once, so that each game depends on its own seed alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

_SIZE_COMES_FIRST = ("random", "standard_normal", "standard_exponential")


class RowGenerators:
    """As a `Generator`. A draw with a row for each game takes each row from that game's own."""

    def __init__(self, generators: Sequence[np.random.Generator]) -> None:
        self._generators = generators

    def __getattr__(self, name: str) -> Any:
        methods = [getattr(each, name) for each in self._generators]
        return _by_rows(name, methods) if callable(methods[0]) else methods[0]


def _by_rows(name: str, methods: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
    def draw(*arguments: Any, **keywords: Any) -> Any:
        if name in _SIZE_COMES_FIRST and arguments:
            keywords["size"], arguments = arguments[0], ()
        size = np.ravel(keywords.get("size", ())).tolist()
        others = (*arguments, *(it for key, it in keywords.items() if key != "size"))
        if size[:1] != [len(methods)] or any(map(np.ndim, others)):
            return methods[0](*arguments, **keywords)
        keywords["size"] = (1, *size[1:])
        return np.concatenate([method(*arguments, **keywords) for method in methods])

    return draw
