"""Makes text from outside fit to keep and to show."""

import os
import re
from collections.abc import Iterable

SHORTEST_SECRET = 8

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_given_secrets: set[str] = set()


def keep_secret(*secrets: str | None) -> None:
    _given_secrets.update(filter(None, secrets))


def _secrets() -> Iterable[str]:
    named = (os.environ[name] for name in os.environ if _SECRET_NAME.search(name))
    found = (each for each in {*named, *_given_secrets} if len(each) >= SHORTEST_SECRET)
    return sorted(found, key=len, reverse=True)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: max(length - 1, 0)]}…"


def cleaned(text: str, length: int) -> str:
    """Without control characters, or any key that this process was given."""
    text = _UNPRINTABLE.sub("", text)
    for secret in _secrets() if text else ():
        text = text.replace(secret, "[secret]")
    return clipped(text, length)
