"""The engine on dask.distributed."""

import logging
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any

from threadpoolctl import threadpool_limits

from seglab.core.errors import InputError
from seglab.core.parallel import thread_count
from seglab.core.settings import Positive
from seglab.core.types import Mapper
from seglab.experiments.engines import Engine, on_one_thread

_TASK_SECONDS = 0.1  # quick images travel in batches, since a task costs some milliseconds
_LARGEST_BATCH = 64
_TASKS_PER_THREAD = 4
# By default a worker hands each freed array back to the system, which halves its speed on images.
_KEEP_FREED_MEMORY = {"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}


class Dask(Engine):
    address: str | None = None
    """Of a running scheduler. `None`: start `workers` processes on 127.0.0.1."""
    timeout: Positive = 60.0
    """Seconds to wait for the scheduler, and for a worker whenever there is none."""

    @contextmanager
    def start(self) -> Iterator[Mapper]:
        try:
            import dask.config
            import distributed
        except ImportError:
            raise InputError('engine=dask needs an extra: pip install ".[dask]"') from None
        with dask.config.set(_KEEP_FREED_MEMORY), ExitStack() as stack:
            scheduler = self.address or stack.enter_context(
                distributed.LocalCluster(
                    host="127.0.0.1",
                    n_workers=self.workers or thread_count(),
                    threads_per_worker=1,
                    dashboard_address=None,
                    # Without this, the scheduler still serves HTTP on every interface.
                    scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                    silence_logs=logging.ERROR,
                )
            )
            client = stack.enter_context(
                distributed.Client(scheduler, timeout=self.timeout, set_as_default=False)
            )
            stack.enter_context(threadpool_limits(1, user_api="blas"))
            yield partial(self._map, client)

    def _map[Item, Result](
        self, client: Any, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Only a few tasks are out at a time, so neither side holds a whole collection."""
        from distributed.protocol.pickle import dumps

        client.wait_for_workers(1, timeout=self.timeout)
        window = _TASKS_PER_THREAD * sum(client.nthreads().values())
        remaining = iter(items)
        pending: deque[Any] = deque()
        batch_size = 1
        while True:
            while len(pending) < window and (batch := list(islice(remaining, batch_size))):
                # As bytes: the scheduler unpickles a task, and may lack the user's own code.
                pending.append(client.submit(_run_batch, dumps((function, batch)), pure=False))
            if not pending:
                return
            results, seconds = self._result(client, pending.popleft())
            batch_size = max(1, min(_LARGEST_BATCH, int(_TASK_SECONDS * len(results) / seconds)))
            yield from results

    def _result(self, client: Any, future: Any) -> Any:
        """Dask would wait for ever on a cluster that has lost all of its workers."""
        while True:
            try:
                return future.result(timeout=self.timeout)
            except TimeoutError:
                if future.done():
                    raise
                client.wait_for_workers(1, timeout=self.timeout)


def _run_batch(work: bytes) -> tuple[list[Any], float]:
    function, batch = pickle.loads(work)
    start = perf_counter()
    return [on_one_thread(function, item) for item in batch], perf_counter() - start + 1e-9
