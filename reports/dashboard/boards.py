"""Leaderboards: the rows of one task on the very same images and truth."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from seglab.core.errors import InputError
from seglab.reports.dashboard.metrics import HEADLINES, VIEWS, Metric, metric_named
from seglab.reports.dashboard.names import data_labels, file_stem, row_labels
from seglab.reports.dashboard.published import Published, published_beside
from seglab.reports.dashboard.rows import (
    Row,
    group_rows,
    grouped,
    natural_order,
    unfinished_runs,
    without_seed,
)
from seglab.reports.stored import StoredRun


@dataclass(frozen=True, eq=False)
class Board:
    title: str
    stem: str
    """Of its files' names, and its anchor in the page."""
    task: str
    rows: list[Row]
    """The best first."""
    labels: dict[Row, str]
    headline: Metric
    baseline: Row
    published: tuple[Published, ...]
    n_unfinished: dict[Row, int]
    """Further seeds of a row that failed or are still to come, and which its mean lacks."""

    @property
    def n_images(self) -> int:
        return int(self.rows[0].first.metrics.get("n_images", 0))

    @property
    def scored(self) -> list[Row]:
        """The rows that have the headline metric."""
        return [row for row in self.rows if self.headline.key in row.metrics]

    def views(self) -> dict[str, list[Metric]]:
        """The columns of each table that has something to show. The headline comes first."""
        stored = set().union(*(row.metrics for row in self.rows))
        views = {
            name: [metric_named(key) for key in keys if key in stored]
            for name, keys in VIEWS[self.task].items()
        }
        views = {name: view for name, view in views.items() if {m.key for m in view} - {"seconds"}}
        first = min(views, key=lambda name: self.headline not in views[name], default="Scores")
        return {first: list(dict.fromkeys([self.headline, *views.pop(first, [])]))} | views

    def label(self, row: Row) -> str:
        """With its mark, for where there is only text."""
        return self.labels[row] + " (trivial)" * row.is_trivial


def make_boards(
    runs: Sequence[StoredRun], baseline: str | None = None, metric: str | None = None
) -> list[Board]:
    """`baseline` is a method, a row's label or the start of a run's id. `metric` orders the rows.

    Each applies to the leaderboards that have it, and it is an error if none has.
    """
    if metric in ("gce", "lce"):
        raise InputError(f"{metric} ranks nothing: a single region gets its best value.")
    rows = sorted(group_rows(runs), key=lambda row: not row.first.code_digest)  # outside ones last
    groups = list(grouped(rows, lambda row: (row.first.task, row.first.data_digest)).values())
    titles = data_labels([members[0] for members in groups])
    groups.sort(key=lambda members: natural_order(titles[members[0]]))
    unfinished = grouped(unfinished_runs(runs), _job_but_seed)
    stems = {"runs", "unfinished"}
    boards = []
    for members in groups:
        labels, published = row_labels(members), published_beside(members[0].first)
        headline = _headline(members, published, metric)
        ranked = _ranked(labels, headline)
        candidates = _named(ranked, labels, baseline) or ranked
        boards.append(
            Board(
                title=titles[members[0]],
                stem=file_stem(titles[members[0]], stems),
                task=members[0].first.task,
                rows=ranked,
                labels=labels,
                headline=headline,
                baseline=min(candidates, key=lambda row: (row.is_trivial, len(row.overridden))),
                published=published,
                n_unfinished={row: _lacking(row, unfinished) for row in members},
            )
        )
    if baseline and not any(_named(board.rows, board.labels, baseline) for board in boards):
        methods = ", ".join(sorted({row.method for row in rows})) or "none"
        raise InputError(f"No finished run matches the baseline {baseline}. Methods: {methods}.")
    if metric and not any(board.headline.key == metric for board in boards):
        metrics = ", ".join(sorted(set().union(*(row.metrics for row in rows)))) or "none"
        raise InputError(f"No finished run has the metric {metric}. There are: {metrics}.")
    return boards


def leading(rows: Iterable[Row], count: int) -> list[Row]:
    """Of ranked rows, each method's best before any method's second best, still in their order."""
    seen: Counter[str] = Counter()
    turns = {}
    for row in rows:
        turns[row] = seen[row.method], row.is_trivial
        seen[row.method] += 1
    chosen = set(sorted(turns, key=turns.__getitem__)[:count])
    return [row for row in turns if row in chosen]


def _headline(rows: Sequence[Row], published: Sequence[Published], asked: str | None) -> Metric:
    cited = [key for figures in published for key in figures.scores]
    keys = [asked or "", *cited, *HEADLINES[rows[0].first.task], "n_images"]
    return metric_named(next(key for key in keys if any(key in row.metrics for row in rows)))


def _ranked(labels: dict[Row, str], metric: Metric) -> list[Row]:
    def rank(row: Row) -> tuple[bool, float]:
        is_known = metric.key in row.metrics
        return not is_known, -metric.direction * row.mean(metric.key) if is_known else 0

    return sorted(labels, key=lambda row: (rank(row), natural_order(labels[row])))


def _named(rows: Sequence[Row], labels: dict[Row, str], name: str | None) -> list[Row]:
    if not name:
        return []
    return (
        [row for row in rows if labels[row] == name]
        or [row for row in rows if row.method == name]
        or [
            row for row in rows for run in row.runs if len(name) > 3 and run.run_id.startswith(name)
        ]
    )


def _job_but_seed(run: StoredRun) -> Hashable:
    return frozenset(without_seed(run).items())


def _lacking(row: Row, unfinished: dict[Hashable, list[StoredRun]]) -> int:
    seeds = {run.params.get("seed", "") for run in unfinished.get(_job_but_seed(row.first), [])}
    return len(seeds - set(row.seeds))
