"""Milestones for what the game says: one for each speaker or message."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from gbcore.parsers.regions import Area, hash_text
from gbcore.parsers.screen import COLUMNS, ROWS
from gbcore.parsers.text_search import ALPHABETS
from gbcore.parsers.video import TILES_IN_A_BANK

from .fonts import BLANK
from .milestones import LONGEST_LEG, Demand, Findings, Milestone
from .moments import Moment
from .sight import Sight

FEWEST_LETTERS, LONGEST_QUOTE = 8, 48
EARSHOT, SPEECH = 2, 24  # tiles and steps, within which words are taken for the same speaker's
_NOT_NEWS = re.compile(r"PAUSE|PRESS|READY|CONTINUE|RETRY|RESTART|QUIT|ABCDE|SCORE|\bDEAD|\bDIE")
_PRAISE = re.compile(
    r"\b(CLEAR(ED)?|YOU WIN|YOU WON|COMPLETED?|CONGRAT\w*|WELL DONE|CORRECT|VICTORY)\b"
)
_APOSTROPHE = re.compile(r"(?<=\w) (?=(s|t|m|d|re|ll|ve)\b)", re.IGNORECASE)  # read as a space


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _quote(line: str) -> str:
    """Whole sentences if they fit, or else whole words, with nothing that would need escaping."""
    part = max(re.split(r'["\\\n{}]', line), key=len).strip()
    if len(part) <= LONGEST_QUOTE:
        return part
    sentences = re.match(r".*[.!?](?= )", part[: LONGEST_QUOTE + 1])
    if sentences and _letters(sentences[0]) >= 2 * FEWEST_LETTERS:
        return sentences[0]
    return part[: LONGEST_QUOTE + 1].rpartition(" ")[0]


def _cited(quote: str, whole: str) -> str:
    return quote if whole.endswith(quote) or quote[-1] in ".!?" else f"{quote}..."


def _is_prose(line: str) -> bool:
    """Unlike a keyboard with keys missing, or scenery that has a letter's shape."""
    letters = [it for it in line.lower() if it.isalpha()]
    vowels = sum(it in "aeiouy" for it in letters)
    is_varied = letters != sorted(letters) and len({*letters}) > 4
    return len(letters) >= FEWEST_LETTERS and is_varied and 0.2 < vowels / len(letters) < 0.65


def _name(quote: str) -> str:
    plain = unicodedata.normalize("NFKD", quote).encode("ascii", "ignore").decode()
    return "_".join(["read", *re.findall("[a-z]+", plain.lower().replace("'", ""))[:3]])


class Speech:
    """From the pack's `text`, or else from the tiles on the screen, which need a charmap."""

    def __init__(self, found: Findings) -> None:
        self._found, self._survey = found, found.survey
        self._is_dialogue = "text" in self._survey.watcher.known
        self.field = "text" if self._is_dialogue else ""
        self.charmap: dict[str, Any] = {}
        self.charmap_name = found.proposals.unused("found_font")

    def _success(self, moment: Moment, quote: str, name: str) -> str | None:
        """By a charmap if the font is loaded whole, or else by a picture of the words."""
        if not self._is_dialogue:
            crew = self._survey.crew
            crew.restore([moment.snapshot])
            sight = Sight(crew.machines)
            codes = self._survey.watcher.font.characters(sight)[0].tobytes().decode()
            if ALPHABETS[0] not in codes:
                shown = "".join(codes[it] for it in sight.slots[0, sight.screen[0]].tolist())
                return self._add_region(shown, quote, name)
            self.field = self.field or self._add_field(sight, codes)
        return f'"{quote}" in {self.field}'

    def _add_region(self, shown: str, quote: str, name: str) -> str | None:
        pattern, proposals = "[^A-Za-z]+".join(quote.split()), self._found.proposals
        for row in range(ROWS):
            if words := re.search(pattern, shown[row * COLUMNS :][:COLUMNS]):
                area = Area(8 * words.start(), 8 * row, 8 * len(words[0]), 8)
                captures = {"shown": hash_text(self._survey.crew.machines, area)}
                name = proposals.unused(name.replace("read", "words", 1))
                proposals.regions[name] = {"area": list(area), "captures": captures, "about": quote}
                return name
        return None

    def _add_field(self, sight: Sight, codes: str) -> str:
        blocks = {
            it // 128 for it in sight.slots[0, sight.screen[0]].tolist() if ord(codes[it]) != BLANK
        }
        letters = {
            slot % TILES_IN_A_BANK % 256: it
            for slot, it in enumerate(codes)
            if slot // 128 in blocks and it.isalpha()
        }
        for _, run in groupby(enumerate(sorted(letters)), lambda it: it[1] - it[0]):
            numbers = [number for _, number in run]
            self.charmap[f"0x{numbers[0]:02X}"] = "".join(map(letters.__getitem__, numbers))
        keys = {"area": [0, 0, COLUMNS, ROWS], "charmap": self.charmap_name}
        about = "Letters only, found by their shapes. It is nonsense while other tiles are loaded."
        return self._found.proposals.add("screen_text", keys, about, hidden=True)

    def _has_spoken(self, moment: Moment, others: list[Moment]) -> bool:
        earlier = {it for it in moment.lineage() if moment.steps - it.steps <= SPEECH}
        here = self._found.last_free(moment)
        for other in others:
            tiles = self._found.tiles(there := self._found.last_free(other), here).values()
            is_near = bool(tiles) and max(map(abs, tiles)) < EARSHOT
            if other in earlier or (is_near and there.room == here.room):
                return True
        return False

    def _news(self, lines: list[str]) -> tuple[str, str]:
        """The words to test for, and those to quote in the goal. Both are empty if none serve."""
        if self._is_dialogue:
            words = _quote(line := max(lines, key=len))
            return (words, _cited(words, line)) if _letters(words) >= FEWEST_LETTERS else ("", "")
        if praise := [it for it in lines if _PRAISE.search(it.upper())]:
            return praise[0], praise[0]
        whole, words = " ".join(lines), max(lines[:2], key=len)
        if _NOT_NEWS.search(whole.upper()) or not _is_prose(words):
            return "", ""
        return words, _cited(_quote(whole := _APOSTROPHE.sub("'", whole)), whole)

    def _goal(self, cited: str, way: str) -> str:
        if _PRAISE.search(cited.upper()):
            return f'Play until the game says "{cited}".'
        if way or (self._is_dialogue and not self._survey.opening.is_a_choice):
            return f'Find who or what says "{cited}"{f", {way}" if way else ""}.'
        return f'Get the game to show the words "{cited}".'

    def milestones(self) -> Iterator[Milestone]:
        survey, others = self._survey, list[Moment]()
        before = [*survey.opening.before_play, *survey.moments[:1], *survey.endings]
        old = {line for it in before for line in it.look.lines}
        for moment in survey.moments:
            new = [it for it in moment.look.lines if not any(it in line for line in old)]
            old.update(new)
            quote, cited = self._news(new) if new else ("", "")
            if not quote:
                continue
            has_spoken = self._has_spoken(moment, others)
            others.append(moment)
            leg = None if has_spoken else self._found.legs.to(moment)
            if not leg or len(leg.buttons) > LONGEST_LEG:
                continue
            if not (success := self._success(moment, quote, _name(cited))):
                continue
            yield Milestone(
                _name(cited),
                "interaction",
                self._goal(
                    cited, self._found.bearing(leg.start.look, self._found.last_free(moment))
                ),
                success,
                leg,
                "Words that had not been on the screen before, and stayed on it.",
                Demand.SKILL if _PRAISE.search(quote.upper()) else Demand.MOVING,
                self._found.give_up,
            )
