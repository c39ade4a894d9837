"""What a leaderboard's cells say, whichever kind of file they are written to."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from seglab.reports.dashboard.boards import Board
from seglab.reports.dashboard.estimates import Estimate, difference, estimate, spread_of
from seglab.reports.dashboard.metrics import ONE_SEGMENTATION, TIME_TITLES, Metric
from seglab.reports.dashboard.names import DIGEST_LENGTH
from seglab.reports.dashboard.rows import Row, grouped
from seglab.reports.dashboard.tuning import tuning_note

INTERVALS = (
    "A score is the mean ± the standard deviation over seeds. Brackets hold a 95% interval, from "
    "1,000 bootstrap resamples of the images, centred on the score. A difference is paired by "
    "image and seed, and its interval allows for both. None is corrected for multiple comparisons."
)


class Cells:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.views = board.views()
        self.metrics = list(dict.fromkeys(m for view in self.views.values() for m in view))
        self.scores = {
            row: {m: _score(row, m) for m in self.metrics if m.key in row.metrics}
            for row in board.rows
        }

    @cached_property
    def compared(self) -> list[Metric]:
        """The metrics of which differences are given: the headline, and what can be resampled."""
        resampled = {m for own in self.scores.values() for m in own if own[m].interval}
        metrics = [self.board.headline, *(m for m in self.metrics if m in resampled)]
        return list(dict.fromkeys(metrics))

    def difference(self, row: Row, baseline: Row, metric: Metric) -> Estimate | None:
        if row is baseline or metric.key not in row.metrics & baseline.metrics:
            return None
        return difference(row, baseline, metric.key)

    @cached_property
    def has_several_versions(self) -> bool:
        return len({code_of(row) for row in self.board.rows}) > 1

    def notes(self, metrics: Sequence[Metric]) -> Iterator[str]:
        """What a reader of these columns must know."""
        board, keys = self.board, {metric.key for metric in metrics}
        if tuning := tuning_note(board.rows):
            yield tuning
        if "boundary_f_ods" in keys:
            yield (
                "ODS takes the best level for the whole set, and OIS for each image: both are "
                "chosen with the truth. AP counts only the recalls that a method's levels reach. "
                "For VI, less is better."
            )
        if "gce" in keys:
            yield (
                "For VI and BDE, less is better. GCE and LCE are 0 for a single region, "
                "so read them beside the number of regions."
            )
        if "information_ratio" in keys:
            yield ONE_SEGMENTATION
        if "seconds" in keys:
            machines = sorted({run.machine for row in board.rows for run in row.runs} - {""})
            median = " (the median)" * (board.task == "segmentation")
            yield f"{TIME_TITLES[board.task]}{median}, on: {'; '.join(machines) or 'unknown'}."
        if self.has_several_versions:
            by_age = sorted(board.rows, key=lambda row: -max(run.started for run in row.runs))
            yield (
                "Rows come from different code, which may itself explain a difference. "
                f"Last run first: {', '.join(dict.fromkeys(map(code_of, by_age)))}."
            )
        cited = [figures for figures in board.published if keys & figures.scores.keys()]
        for source, alike in grouped(cited, lambda figures: figures.source).items():
            yield f"{', '.join(figures.name for figures in alike)}: from {source}."


def code_of(row: Row) -> str:
    return row.first.code_digest[:DIGEST_LENGTH] or "outside"


def seeds_text(board: Board, row: Row) -> str:
    lacking = board.n_unfinished[row]
    count = str(len(row.runs)) if any(row.seeds) else "–"
    return f"{count} of {len(row.runs) + lacking}" if lacking else count


def spread_text(metric: Metric, found: Estimate) -> str:
    return "" if found.spread is None else f" ± {metric.text(found.spread)}"


def interval_text(metric: Metric, found: Estimate, sign: str = "") -> str:
    if found.interval is None:
        return ""
    return f"[{metric.text(found.interval[0], sign)}, {metric.text(found.interval[1], sign)}]"


def _score(row: Row, metric: Metric) -> Estimate:
    """With an interval only if it is over images, so that all of a table's mean the same."""
    if metric.is_score and (found := estimate(row, metric.key)).basis == "images":
        return found
    return Estimate(row.mean(metric.key), spread_of(row.values(metric.key)), None, None)
