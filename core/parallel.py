"""Threads for work on arrays. No result may depend on how many there are."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context

_thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def thread_count() -> int:
    """The threads that the caller may use: the cores of this process, unless limited."""
    return _thread_limit.get() or os.process_cpu_count() or 1


def set_thread_limit(count: int | None) -> None:
    """As `limit_threads`, for the rest of a command."""
    _thread_limit.set(count)


@contextmanager
def limit_threads(count: int | None) -> Iterator[None]:
    """Within the block, `thread_map` uses at most `count` threads (`None`: all cores)."""
    token = _thread_limit.set(count)
    try:
        yield
    finally:
        _thread_limit.reset(token)


def thread_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """`map` on threads, in order, running only a little ahead so that memory stays bounded.

    A `thread_map` inside `function` runs serially, since the cores are taken.
    """
    threads = thread_count()
    if threads == 1 or (isinstance(items, list | tuple | range) and len(items) == 1):
        yield from map(function, items)
        return

    def alone(item: Item) -> Result:
        with limit_threads(1):
            return function(item)

    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, alone, item))
            if len(pending) > 4 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
