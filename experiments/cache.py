"""Work that jobs share, kept on disk with the time that it took."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from diskcache import Cache

from seglab.core.errors import InputError
from seglab.core.timing import charge
from seglab.core.types import Mapper
from seglab.experiments.building import to_node
from seglab.experiments.fingerprint import digest
from seglab.experiments.home import seglab_home

DEFAULT_GIGABYTES = 4.0
_LARGEST_ENTRY = 900_000_000  # SQLite takes a gigabyte


class WorkCache:
    """Entries live inside one SQLite file, so a kill during a write leaves no trace of it."""

    def __init__(self, code_digest: str, *, read: bool) -> None:
        self._code_digest = code_digest
        self._read = read
        self._limit = _size_limit()
        self._cache = Cache(
            seglab_home() / "cache",
            size_limit=self._limit,
            disk_min_file_size=_LARGEST_ENTRY,
            eviction_policy="least-recently-used",
            cull_limit=1,
            sqlite_journal_mode="truncate",  # WAL fails on network file systems
            sqlite_mmap_size=0,
        )

    def get(self, key: Any) -> Any:
        stored = self._cache.get(digest([self._code_digest, key])) if self._read else None
        return stored and pickle.loads(stored)

    def put(self, key: Any, value: Any) -> None:
        try:
            stored = pickle.dumps(value)
        except pickle.PicklingError, AttributeError, TypeError:
            return  # a user's method may hold what cannot be stored; it is computed each time
        if len(stored) < min(self._limit, _LARGEST_ENTRY):
            self._cache.set(digest([self._code_digest, key]), stored)
            self._cache.cull()

    def close(self) -> None:
        self._cache.close()


@dataclass(frozen=True)
class CachingMapper:
    """Keeps the results of per-image steps that declare themselves `worth_caching`."""

    mapper: Mapper
    cache: WorkCache

    def __call__[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item], /
    ) -> Iterator[Result]:
        if not getattr(function, "worth_caching", False):
            return self.mapper(function, items)
        return self._through_cache(function, list(items))

    def _through_cache[Result](
        self, step: Callable[[Any], Result], samples: list[Any]
    ) -> Iterator[Result]:
        keys = [[to_node(step), sample.digest()] for sample in samples]
        is_known = [self.cache.get(key) is not None for key in keys]
        unknown = [sample for sample, known in zip(samples, is_known, strict=True) if not known]
        fresh = self.mapper(step, unknown)
        for sample, key, known in zip(samples, keys, is_known, strict=True):
            start = perf_counter()
            if known and (entry := self.cache.get(key)):
                result, seconds = entry
                charge(seconds - (perf_counter() - start))
            else:
                # A known entry may have been evicted since.
                result = next(self.mapper(step, [sample]) if known else fresh)
                self.cache.put(key, (result, perf_counter() - start))
            yield result


def _size_limit() -> int:
    text = os.environ.get("SEGLAB_CACHE_GB") or DEFAULT_GIGABYTES
    try:
        return int(float(text) * 1e9)
    except ValueError, OverflowError:
        raise InputError(f"SEGLAB_CACHE_GB must be a number of gigabytes, not {text}.") from None
