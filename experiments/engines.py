"""Where the per-image work runs. Every engine gives the same results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from seglab.core.errors import InputError
from seglab.core.parallel import limit_threads, thread_count, thread_map
from seglab.core.settings import Count, Settings
from seglab.core.types import Mapper
from seglab.experiments.fingerprint import code_digest


class Engine(Settings, ABC):
    workers: Count | None = None
    """Each has one thread. `None`: one per core."""

    @abstractmethod
    def start(self) -> AbstractContextManager[Mapper]:
        """The workers live as long as the context, which may serve many jobs."""


class Threads(Engine):
    """The quickest to start, and enough for seglab's own methods, which release the GIL."""

    @contextmanager
    def start(self) -> Iterator[Mapper]:
        with threadpool_limits(1, user_api="blas"):
            yield thread_map


class Processes(Engine):
    """For methods written in plain Python."""

    @contextmanager
    def start(self) -> Iterator[Mapper]:
        from joblib import Parallel, delayed, parallel_config

        def mapper[Item, Result](
            function: Callable[[Item], Result], items: Iterable[Item]
        ) -> Iterator[Result]:
            with parallel_config("loky", inner_max_num_threads=1):
                parallel = Parallel(self.workers or thread_count(), return_as="generator")
            yield from parallel(delayed(on_one_thread)(function, item) for item in items)

        with threadpool_limits(1, user_api="blas"):
            yield mapper


@dataclass(frozen=True)
class SameCode[Item, Result]:
    """Calls a function only where the code is the driver's: a worker may hold an older version."""

    function: Callable[[Item], Result]
    targets: tuple[str, ...]
    expected_digest: str

    def __call__(self, item: Item) -> Result:
        if code_digest(self.targets) != self.expected_digest:
            raise InputError(
                "A worker has other code or other library versions than this process. "
                "Install the same on both, and restart the workers."
            )
        return self.function(item)


def on_one_thread[Item, Result](function: Callable[[Item], Result], item: Item) -> Result:
    with limit_threads(1):
        return function(item)
