"""A mapper for work made of many small NumPy calls, which threads would spend waiting for the GIL.

Forked workers start at once, with the kernels loaded and the decoded images at hand. Not every
library survives a fork, so a method has to say that it does.
"""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import wait
from pathlib import Path
from threading import Thread
from typing import Any

from seglab.core.parallel import set_thread_limit, thread_count, thread_map

_LARGEST_CHUNK = 8

_inherited: dict[str, Any] = {}  # in a worker: the function and the items, never pickled


def fork_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """As `thread_map`, but what `function` changes in memory may be lost."""
    listed = list(items)
    workers = min(thread_count(), len(listed))
    if workers <= 1 or not _forks_safely():
        yield from thread_map(function, listed)
        return
    chunk = min(_LARGEST_CHUNK, 1 + len(listed) // (8 * workers))
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (function, listed))
    try:
        yield from pool.map(_work, range(len(listed)), chunksize=chunk)
    except BrokenProcessPool as error:
        raise ChildProcessError("A worker was killed, perhaps for lack of memory.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _forks_safely() -> bool:
    """Another thread could hold a lock, which in the child no one would release."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").iterdir())) == 1


def _start_worker(function: Callable[[Any], Any], items: list[Any]) -> None:
    _inherited.update(function=function, items=items)
    set_thread_limit(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the pool
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """An orphan would wait for work forever, and hold the lock of the output folder."""
    parent: Any = multiprocessing.parent_process()
    wait([parent.sentinel])
    os._exit(1)


def _work(index: int) -> Any:
    return _inherited["function"](_inherited["items"][index])
