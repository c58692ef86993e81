"""What a game says, put together from what its dialogue box shows at each frame."""

import re


def one_line(text: str) -> str:
    return re.sub(r" ?\n ?", " ", text)


class Transcript:
    """The texts that a game shows during one skill. A line that scrolls up is noted once."""

    def __init__(self, text: str = "") -> None:
        self.said: list[str] = []
        self.text = self._old_text = text  # on the screen now, and as the skill began
        self._scrolling_line: str | None = None  # the bottom one of the last text
        self._noted = ""  # of the present text

    def hear(self, text: str) -> None:
        if not text.startswith(self.text):  # it is not just being typed out
            self.note_if_new()
            _, is_split, bottom = self.text.rpartition("\n")
            self._scrolling_line = bottom.strip() if is_split else None
            self._old_text = self._noted = ""
        self.text = text

    def note_if_new(self) -> None:
        self.note(self.text if self.text != self._old_text else "")

    def note(self, text: str) -> None:
        words, (top, _, rest) = one_line(text), self.text.partition("\n")
        is_shown = words == one_line(self.text)
        if has_scrolled := is_shown and top.strip() == self._scrolling_line:
            words = one_line(rest).strip()
        if not words:
            return
        if is_shown and self.said and self._noted:
            self.said[-1] += words.removeprefix(self._noted)
        elif has_scrolled and self.said:
            self.said[-1] += f" {words}"
        elif self.said[-1:] != [words]:
            self.said.append(words)
        self._noted = words if is_shown else self._noted
