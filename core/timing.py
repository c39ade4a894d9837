"""Seconds per stage. A method marks its stages, and a runner that cares records them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import perf_counter


@dataclass
class _Recorder:
    seconds: dict[str, float] = field(default_factory=dict)
    spared: float = 0.0

    def now(self) -> float:
        return perf_counter() + self.spared


_recorder: ContextVar[_Recorder | None] = ContextVar("recorder", default=None)


@contextmanager
def record_stages() -> Iterator[dict[str, float]]:
    """Yield a dict that gathers the seconds of each `stage` run within the block."""
    recorder = _Recorder()
    token = _recorder.set(recorder)
    try:
        yield recorder.seconds
    finally:
        _recorder.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Add the block's wall time to the stage `name`, if anyone is recording."""
    recorder = _recorder.get() or _Recorder()
    start = recorder.now()
    yield
    recorder.seconds[name] = recorder.seconds.get(name, 0.0) + recorder.now() - start


def charge(seconds: float) -> None:
    """Count time that a cache spared as spent in the open stages."""
    if recorder := _recorder.get():
        recorder.spared += seconds
