"""Searches a run's whole history, for what the prompt no longer has room for."""

import json
import re
from collections.abc import Iterator

from .history import Line, step_in_words
from .log import Log
from .texts import clipped

ROOM, ROOM_FOR_ONE = 3000, 700  # characters


def _in_words(line: Line) -> str:
    return step_in_words(line) + (f" (From {line['where']})" if line["where"] else "")


def _around(text: str, word: str) -> str:
    """Of a long one, its start and the part with the word."""
    at = text.lower().find(word) - ROOM_FOR_ONE // 4
    is_late = len(text) > ROOM_FOR_ONE and at > ROOM_FOR_ONE // 4
    return clipped(f"{text[: ROOM_FOR_ONE // 8]}…{text[at:]}" if is_late else text, ROOM_FOR_ONE)


def _matches(log: Log, words: list[str], before: int) -> Iterator[tuple[int, str]]:
    # Most lines are ruled out before they are parsed, by the letters that JSON leaves as they are.
    parts = [it.encode() for it in re.findall("[a-z]{3,}", " ".join(words))]
    for data in log.data_at(reversed(log.index.steps[1 : before or None])):
        lowered = data.lower()
        if all(it in lowered for it in parts):
            text = _in_words(line := json.loads(data))
            if all(it in text.lower() for it in words):
                yield line["step"], _around(text, "".join(words[:1]))


def recalled(log: Log, words: str, before: int) -> str:
    found, room, oldest = list[str](), ROOM, 0
    for step, text in _matches(log, words.lower().split(), before):
        if (room := room - len(text) - 1) < 0:
            found.append(f"There are older ones: give before = {oldest}.")
            break
        found.append(text)
        oldest = step
    return "\n".join(reversed(found)) or "No action has all of those words."
