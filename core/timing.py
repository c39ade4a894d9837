"""Seconds per stage. A method marks its stages, and a runner that cares records them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter

_seconds: ContextVar[dict[str, float] | None] = ContextVar("seconds", default=None)


@contextmanager
def record_stages() -> Iterator[dict[str, float]]:
    """Yield a dict that gathers the seconds of each `stage` run within the block."""
    seconds: dict[str, float] = {}
    token = _seconds.set(seconds)
    try:
        yield seconds
    finally:
        _seconds.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Add the block's wall time to the stage `name`, if anyone is recording."""
    start = perf_counter()
    yield
    if (seconds := _seconds.get()) is not None:
        seconds[name] = seconds.get(name, 0.0) + perf_counter() - start
