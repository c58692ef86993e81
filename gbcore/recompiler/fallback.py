"""Nothing depends on translation, so whatever goes wrong with it, the game goes on."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Held while anything translated changes. A forked child must not inherit a change half made.
lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
    )

has_failed = False  # then this process translates no more


class TranslationError(Exception):
    pass


@contextmanager
def or_interpret() -> Iterator[None]:
    global has_failed
    try:
        with lock:
            yield
    except Exception as cause:
        if not has_failed:
            reason = " ".join(str(cause).split())[:300]
            message = f"gbcore: game code cannot be translated here, so it runs slower: {reason}."
            print(message, file=sys.stderr, flush=True)
        has_failed = True
