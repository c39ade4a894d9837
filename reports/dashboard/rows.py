"""Runs to rows. A row is one method with its settings, on the same data and code, over seeds."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from seglab.core.errors import InputError
from seglab.core.types import Floats
from seglab.reports import stored
from seglab.reports.stored import StoredRun

type Columns = Mapping[str, NDArray[Any]]

TRIVIAL_METHODS = ("one_region", "grid")


@dataclass(eq=False)
class Row:
    runs: list[StoredRun]
    """Finished, one for each seed, in the order of the seeds."""
    experiments: set[str]
    resamples: dict[str, Floats | None] = field(default_factory=dict, repr=False)
    """Kept by `estimates`, for each metric that was asked for."""

    @property
    def first(self) -> StoredRun:
        """The run of the lowest seed, whose curves and pictures stand for the row."""
        return self.runs[0]

    @property
    def method(self) -> str:
        return self.first.params["method"]

    @property
    def is_trivial(self) -> bool:
        return self.method in TRIVIAL_METHODS and bool(self.first.code_digest)

    @property
    def seeds(self) -> list[str]:
        return [run.params.get("seed", "") for run in self.runs]

    @cached_property
    def settings(self) -> dict[str, str]:
        """`k`, and each `method.*` param."""
        return settings_of(self.first)

    @cached_property
    def overridden(self) -> set[str]:
        """Those of `settings` that the command or the experiment file gave."""
        return overridden_keys(self.first) & self.settings.keys()

    @cached_property
    def metrics(self) -> set[str]:
        """Those for which every run has a number."""
        return set.intersection(
            *({key for key, value in run.metrics.items() if value == value} for run in self.runs)
        )

    def values(self, metric: str) -> list[float]:
        """One for each seed."""
        if metric not in self.metrics:
            raise InputError(f"The runs of {self.method} have no metric {metric}.")
        return [run.metrics[metric] for run in self.runs]

    def mean(self, metric: str) -> float:
        return sum(self.values(metric)) / len(self.runs)

    @cached_property
    def per_image(self) -> list[Columns]:
        """For each seed. A table is empty if its file is gone."""
        return [_Table(run.read(stored.PER_IMAGE)) for run in self.runs]

    @cached_property
    def curves(self) -> dict[str, dict[str, list[float]]]:
        return dict(json.loads(self.first.read(stored.CURVES) or "{}"))


def group_rows(runs: Iterable[StoredRun]) -> list[Row]:
    """The rows of the finished runs, newest first. Of a job stored twice, the newest run counts."""
    finished = sorted((r for r in runs if r.status == "FINISHED"), key=lambda run: -run.started)
    rows = []
    for members in grouped(finished, _row_key).values():
        by_seed = grouped(members, lambda run: run.params.get("seed", ""))
        newest = [by_seed[seed][0] for seed in sorted(by_seed, key=natural_order)]
        rows.append(Row(newest, {run.experiment for run in members}))
    return rows


def find_row(rows: Sequence[Row], params: Mapping[str, str]) -> Row:
    """The row that has these params, as MLflow shows them, and overrides the fewest others.

    Of several versions of the code or the data, it takes the one that ran last.
    """
    found = [row for row in rows if params.items() <= row.first.params.items()]
    wanted = " ".join(f"{key}={value}" for key, value in params.items())
    if not found:
        raise InputError(f"No finished run has {wanted}.")
    fewest = min(len(row.overridden - params.keys()) for row in found)
    found = [row for row in found if len(row.overridden - params.keys()) == fewest]
    if keys := differing_keys([without_seed(row.first) for row in found]):
        raise InputError(f"The runs with {wanted} differ in {', '.join(keys)}.")
    return max(found, key=lambda row: max(run.started for run in row.runs))


def unfinished_runs(runs: Iterable[StoredRun]) -> list[StoredRun]:
    """The jobs whose latest run did not finish, and those that were planned but never started."""
    missing: list[StoredRun] = []
    latest: dict[Hashable, StoredRun] = {}
    for run in sorted(runs, key=lambda run: -run.started):
        if run.status == "MISSING":
            missing.append(run)
        else:  # a run that died before it logged its params cannot be told from another
            latest.setdefault(frozenset(run.params.items()) or run.run_id, run)
    return [run for run in latest.values() if run.status != "FINISHED"] + missing


def settings_of(run: StoredRun) -> dict[str, str]:
    return {key: run.params[key] for key in sorted(run.params) if key.startswith(("method.", "k"))}


def overridden_keys(run: StoredRun) -> set[str]:
    overrides = json.loads(run.read(stored.RECORD) or "{}").get("overrides", [])
    return {text.partition("=")[0].lstrip("+~").replace("/", ".") for text in overrides}


def without_seed(run: StoredRun) -> dict[str, str]:
    return {key: value for key, value in run.params.items() if key != "seed"}


def differing_keys(settings: Sequence[Mapping[str, str]]) -> list[str]:
    """The keys that have several values, where being absent counts as a value."""
    keys = set().union(*settings)
    return sorted(key for key in keys if len({each.get(key) for each in settings}) > 1)


def grouped[Member, Key: Hashable](
    members: Iterable[Member], key: Callable[[Member], Key]
) -> dict[Key, list[Member]]:
    groups = defaultdict(list)
    for member in members:
        groups[key(member)].append(member)
    return dict(groups)


def natural_order(text: str) -> list[tuple[float, str]]:
    """A sort key under which `size=8` comes before `size=16`."""
    parts = re.findall(r"(\d+(?:\.\d+)?(?:e-?\d+)?)|(\D+)", text)
    return [(float(number) if number else np.inf, word) for number, word in parts]


def _row_key(run: StoredRun) -> Hashable:
    settings = tuple(settings_of(run).items())
    return run.task, run.params["method"], settings, run.data_digest, run.code_digest


class _Table(Mapping[str, NDArray[Any]]):
    """A Parquet file's columns, each turned into an array only when it is used."""

    def __init__(self, content: bytes | None) -> None:
        table = pq.ParquetFile(io.BytesIO(content)).read(use_threads=False) if content else None
        self._columns = dict(zip(table.column_names, table.columns, strict=True)) if table else {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        return np.asarray(self._columns[name].to_numpy())

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Any:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)
