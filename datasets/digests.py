"""Content hashes of files."""

import hashlib
import time
from functools import lru_cache
from pathlib import Path

_CLOCK_TICK_SECONDS = 2  # of the coarsest file systems


def file_digest(path: Path) -> str:
    """SHA-256 of the file's bytes. A file is read again only if it may have changed."""
    status = path.stat()
    if time.time() - max(status.st_mtime, status.st_ctime) < _CLOCK_TICK_SECONDS:
        return _hashed.__wrapped__(path)  # another edit within this tick would leave no trace
    return _hashed(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def text_digest(*parts: object) -> str:
    """SHA-256 of plain values."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


@lru_cache(maxsize=1 << 17)
def _hashed(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
