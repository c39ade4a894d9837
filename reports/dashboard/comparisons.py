"""The paired differences that the page can switch between, worked out beforehand."""

from typing import Any

from seglab.reports.dashboard.boards import leading
from seglab.reports.dashboard.cells import Cells, interval_text
from seglab.reports.dashboard.metrics import Metric
from seglab.reports.dashboard.rows import Row

_MAX_DIFFERENCES = 10_000
_FEWEST_BASELINES = 4


def comparisons(cells: Cells, n_rows_in_report: int) -> dict[str, Any]:
    """`differences[baseline][metric][row]`. A large report gives up baselines, and then metrics."""
    board = cells.board
    per_row = max(_MAX_DIFFERENCES // n_rows_in_report, _FEWEST_BASELINES)
    metrics = cells.compared
    if per_row < len(metrics) * min(_FEWEST_BASELINES, len(board.rows)):
        metrics = metrics[:1]
    others = [row for row in board.rows if row is not board.baseline]
    baselines = [board.baseline, *leading(others, per_row // len(metrics) - 1)]
    return {
        "metrics": [{"title": m.title, "direction": m.direction} for m in metrics],
        "baselines": [{"label": board.label(b), "row": board.rows.index(b)} for b in baselines],
        "differences": [
            [[_cell(cells, row, baseline, metric) for row in board.rows] for metric in metrics]
            for baseline in baselines
        ],
    }


def _cell(cells: Cells, row: Row, baseline: Row, metric: Metric) -> tuple[str, str, int] | None:
    if (found := cells.difference(row, baseline, metric)) is None:
        return None
    return metric.text(found.mean, "+"), interval_text(metric, found, "+"), found.sign
