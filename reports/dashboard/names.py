"""Short names that tell rows, and data sets, apart."""

import re
from collections.abc import Callable, Mapping, Sequence, Set

from seglab.reports.dashboard.rows import Row, differing_keys, grouped, overridden_keys
from seglab.reports.stored import StoredRun

DIGEST_LENGTH = 7


def row_labels(rows: Sequence[Row], omit: Set[str] = frozenset()) -> dict[Row, str]:
    """The method and what was overridden, with other settings and the code's digest if need be."""

    def label(row: Row, keys: Sequence[str] = ()) -> str:
        return described(row.method, row.settings, sorted(row.overridden.union(keys) - omit))

    labels: dict[Row, str] = {}
    for alike in grouped(rows, label).values():
        keys = differing_keys([row.settings for row in alike])
        labels |= {row: label(row, keys) for row in alike}
    return _told_apart(labels, lambda row: f"code {row.first.code_digest[:DIGEST_LENGTH]}")


def data_labels(rows: Sequence[Row]) -> dict[Row, str]:
    """For one row of each leaderboard: the data set, and what was overridden or differs."""
    labels = {}
    for name, alike in grouped(rows, lambda row: row.first.params.get("dataset", "")).items():
        settings = [data_settings(row.first) for row in alike]
        keys = ["dataset.split", "dataset.limit", "dataset.truth", *differing_keys(settings)]
        for row, own in zip(alike, settings, strict=True):
            named = dict.fromkeys([*keys, *sorted(overridden_keys(row.first))])
            given = [key for key in named if own.get(key) != "null"]
            labels[row] = f"{described(name, own, given)}: {row.first.task}"
    return _told_apart(labels, lambda row: f"data {row.first.data_digest[:DIGEST_LENGTH]}")


def data_settings(run: StoredRun) -> dict[str, str]:
    return {key: value for key, value in run.params.items() if key.startswith("dataset.")}


def described(name: str, settings: Mapping[str, str], keys: Sequence[str]) -> str:
    pairs = [f"{short_key(key)}={settings[key]}" for key in keys if key in settings]
    return " ".join([name, *pairs]).strip()


def short_key(key: str) -> str:
    return key.partition(".")[2] or key


def file_stem(label: str, taken: set[str]) -> str:
    """A safe name that is not yet `taken`, to which it is added."""
    stem = base = "-".join(re.findall(r"[a-z0-9_]+", label.lower()))[:80] or "unnamed"
    number = 1
    while stem in taken:
        number += 1
        stem = f"{base}-{number}"
    taken.add(stem)
    return stem


def _told_apart(labels: dict[Row, str], detail: Callable[[Row], str]) -> dict[Row, str]:
    return {
        row: label if len(alike) == 1 else f"{label} ({detail(row)})"
        for label, alike in grouped(labels, labels.__getitem__).items()
        for row in alike
    }
