"""A digest of all that decides how one task plays. It takes only the files, and no compiling."""

import hashlib
import re
from functools import cache, cached_property
from typing import Any

from .digests import short_hash
from .document import Document

_NAMED = "fields", "regions", "events", "enums", "symbols", "macros", "skills"
_FOR_ALL = "controls", "gb_studio", "charmaps"
_ONLY_WORDS = {"goal", "about", "category", "template", "transfer", "version"}
_WORD = re.compile(r"\w+")

Entry = tuple[str, str]  # a table, and a name in it


def _played(value: Any) -> Any:
    is_table = isinstance(value, dict)
    return {key: it for key, it in value.items() if key not in _ONLY_WORDS} if is_table else value


class TaskDigests:
    """An entry counts as used if its name is a word in the task, or in another that is used."""

    def __init__(self, document: Document) -> None:
        self._document, self._data = document, document.data
        self._read, self._of_state = cache(self._read_entry), cache(self._read_state)

    @cached_property
    def _entries(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for table in _NAMED:
            for name in it if isinstance(it := self._data.get(table), dict) else ():
                found.setdefault(name, []).append((table, name))
        return found

    def _mentioned(self, value: Any) -> set[Entry]:
        words = self._entries.keys() & _WORD.findall(repr(value))
        return {entry for word in words for entry in self._entries[word]}

    def _read_entry(self, table: str, name: str) -> tuple[str, set[Entry]]:
        value = _played(self._data[table][name])
        return short_hash([table, name, value]), self._mentioned(value)

    def _with_all_it_uses(self, value: Any) -> str:
        used, new = set[Entry](), self._mentioned(value)
        while new:
            used |= new
            new = {entry for it in new for entry in self._read(*it)[1]} - used
        return short_hash([value, sorted(self._read(*it)[0] for it in used)])

    def _read_state(self, name: str) -> str:
        return self._with_all_it_uses(_played(self._data["states"][name]))

    def _lineage(self, task: dict[str, Any]) -> list[str]:
        states = it if isinstance(it := self._data.get("states"), dict) else {}
        listed = (task.get(key, []) for key in ("start", "train_starts", "reaches"))
        waiting = [str(name) for it in listed for name in (it if isinstance(it, list) else [it])]
        found: dict[str, str] = {}
        while waiting:
            if (name := waiting.pop()) in states and name not in found:
                found[name] = self._of_state(name)
                waiting += [str(it.get("from"))] if isinstance(it := states[name], dict) else []
        return list(found.values())

    @cached_property
    def _shared(self) -> list[str]:
        """The controls and the pack's Python, which any task may use."""
        with_code = (it.path.parent for it in self._document.parts if it.data.get("python"))
        files = (
            path for folder in dict.fromkeys(with_code) for path in sorted(folder.glob("*.py"))
        )
        code = (hashlib.sha256(it.read_bytes().replace(b"\r", b"")).hexdigest() for it in files)
        return [self._with_all_it_uses([self._data.get(it) for it in _FOR_ALL]), *code]

    def of(self, name: str) -> str:
        task = _played(self._data["tasks"][name])
        return short_hash([self._with_all_it_uses(task), self._lineage(task), self._shared])
