"""The program that background.py starts."""

import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path

from . import cache
from .chunks import make_chunks


def main(lease: Path, source_key: str) -> None:
    if source_key != cache.source_key():
        sys.exit("gbcore has changed on disk since this program started")
    # If the cache is cleared meanwhile, the job is dropped and will be asked for again.
    with suppress(FileNotFoundError):
        for chunk in make_chunks(pickle.loads(lease.read_bytes())):
            os.utime(lease)
            cache.store(lease.parent, chunk)
        lease.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
