"""Chooses the figures of a report, and writes them."""

import warnings
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path

from matplotlib.axes import Axes

from seglab.reports.dashboard import curve_plots, score_plots
from seglab.reports.dashboard.ablations import Study, data_studies, method_studies
from seglab.reports.dashboard.boards import Board, leading
from seglab.reports.dashboard.metrics import ONE_SEGMENTATION
from seglab.reports.dashboard.names import file_stem, row_labels, short_key
from seglab.reports.dashboard.rows import Row, grouped
from seglab.reports.style import PALETTE, figure_file

_SIZE = (4.8, 3.4)
_MAX_ROWS = 16
_MAX_LINES = len(PALETTE)
_MAX_SERIES = 12
_MAX_SINGLE_RUNS = 3


@dataclass(frozen=True)
class Figure:
    board: Board
    title: str
    caption: str
    draw: Callable[[Axes], None]


def plan_figures(boards: Sequence[Board]) -> list[Figure]:
    """All that could be drawn. Leaderboards take turns, so that a limit falls on all alike."""
    studies = {board: method_studies(board) for board in boards}
    plans = {board: list(_figures(board, studies[board])) for board in boards}
    for board, study in data_studies(boards):
        plans[board][:0] = _factor_figures(board, study)
    largest_first = sorted(boards, key=lambda board: -len(board.rows))
    turns = zip_longest(*(plans[board] for board in largest_first))
    return [figure for figure in chain.from_iterable(turns) if figure]


def write_figures(
    figures: Sequence[Figure], folder: Path, suffixes: Sequence[str] = (".svg",)
) -> dict[str, Figure]:
    """By each figure's path below `folder`, less its suffix."""
    written = {}
    stems: dict[Board, set[str]] = {}
    # Text stays text, so a viewer's fonts draw the scripts that Matplotlib's own lacks.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for figure in figures:
            stem = file_stem(figure.title, stems.setdefault(figure.board, set()))
            name = f"figures/{figure.board.stem}/{stem}"
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with figure_file(*(folder / (name + s) for s in suffixes), size=_SIZE) as axes:
                figure.draw(axes)
            written[name] = figure
    return written


def _figures(board: Board, studies: Sequence[Study]) -> Iterator[Figure]:
    yield from _overview(board)
    kinds = [_boundary_figure(board)] if board.task == "segmentation" else _cluster_figures(board)
    for study in studies:
        kinds.append(chain(_difference_figure(board, study), _factor_figures(board, study)))
    # The first of each kind, then the rest of the ablations, and last the single runs.
    yield from [figure for kind in kinds for figure in islice(kind, 1)]
    yield from chain.from_iterable(kinds[::-1])


def _overview(board: Board) -> Iterator[Figure]:
    rows, metric = board.scored, board.headline
    if not metric.direction:
        return
    if len({row.method for row in rows}) > 1 or board.published:
        shown = leading(rows, _MAX_ROWS)
        caption = "Means with 95% intervals."
        if board.published or any(row.is_trivial for row in shown):
            caption += " Trivial baselines and published figures are hollow."
        draw = partial(score_plots.draw_scores, board=board, rows=shown)
        yield Figure(board, f"{metric.title} by method", caption + _some(shown, rows), draw)
    timed = [row for row in rows if "seconds" in row.metrics]
    if len(timed) > 1 and metric.is_score:
        series = {board.label(row): [row] for row in timed}
        if len(series) > _MAX_SERIES:
            series = grouped(timed, lambda row: row.method + " (trivial)" * row.is_trivial)
        drawn = dict(islice(series.items(), _MAX_SERIES))
        caption = "The grey line joins the rows that no other beats in both."
        if len({run.machine for row in timed for run in row.runs}) > 1:
            caption += " The times come from different machines."
        caption += _some(drawn, series, "methods")
        draw = partial(score_plots.draw_quality_against_time, board=board, series=drawn)
        yield Figure(board, "Quality against time", caption, draw)


def _difference_figure(board: Board, study: Study) -> Iterator[Figure]:
    if 2 < len(study.rows) <= 2 * _MAX_ROWS and study.has_plain_base:
        others = [row for row in board.scored if row in study.rows and row is not study.base]
        caption = (
            f"Paired differences from {board.labels[study.base]}, in the experiment "
            f"{study.experiment}. A point is hollow if its 95% interval includes zero."
        )
        draw = partial(score_plots.draw_differences, board=board, rows=others, base=study.base)
        yield Figure(board, f"{study.base.method}: changes from the base", caption, draw)


def _factor_figures(board: Board, study: Study) -> Iterator[Figure]:
    base = study.base if study.has_plain_base else None
    for factor, lines in study.factors.items():
        shown = dict(islice(lines.items(), _MAX_LINES - 2))
        caption = f"In the experiment {study.experiment}, with 95% intervals. "
        if len(lines) > 1:
            caption += "Each line holds the other settings fixed." + _some(shown, lines, "lines")
        elif base in next(iter(lines.values())).values():
            caption += "Other settings are those of the base, which is ringed."
        else:
            caption += "Other settings are held fixed."
        if board.headline.key == "information_ratio":
            caption += f" {ONE_SEGMENTATION}"
        draw = partial(
            score_plots.draw_factor, metric=board.headline, factor=factor, lines=shown, base=base
        )
        owner = "data set" if factor.startswith("dataset.") else study.base.method
        yield Figure(board, f"{owner}: effect of {short_key(factor)}", caption, draw)


def _boundary_figure(board: Board) -> Iterator[Figure]:
    rows = [row for row in board.rows if "boundary_f_ods" in row.metrics]
    drawn = [row for row in rows if row.mean("boundary_f_ods") > 0]
    if shown := [row for row in leading(drawn, _MAX_LINES) if "levels" in row.curves]:
        caption = "Of boundaries, at each row's first seed, over lines of equal F."
        draw = partial(curve_plots.draw_boundary_curves, board=board, rows=shown)
        yield Figure(board, "Precision and recall", caption + _some(shown, drawn), draw)


def _cluster_figures(board: Board) -> list[Iterator[Figure]]:
    # Rows that differ only in k share one annealing.
    alike = grouped(board.rows, _all_but_k)
    segmentations = [rows[0] for rows in alike.values()]
    labels = row_labels(segmentations, omit={"k"})
    names = {row: labels[row] for row in segmentations}
    return [
        _confusion_figures(board),
        _information_figure(board, {names[row]: alike[_all_but_k(row)] for row in segmentations}),
        _distortion_figure(board, names),
        _tree_figures(board, names),
    ]


def _information_figure(board: Board, alike: dict[str, list[Row]]) -> Iterator[Figure]:
    curves: dict[str, curve_plots.Points] = {}
    for name, rows in alike.items():
        measured = [row for row in rows if "information_ratio" in row.metrics]
        chosen = (row.curves["information"] for row in rows if "information" in row.curves)
        points = {row.mean("n_clusters"): row.mean("information_ratio") for row in measured}
        if curve := next(chosen, None):
            curves[name] = curve["k"], curve["information_ratio"]
        elif len(points) > 1:
            curves[name] = sorted(points), [points[k] for k in sorted(points)]
    if shown := dict(islice(curves.items(), _MAX_LINES)):
        caption = f"Read along a curve, not between curves. {ONE_SEGMENTATION}"
        draw = partial(curve_plots.draw_information, curves=shown)
        yield Figure(board, "Information over k", caption + _some(shown, curves, "curves"), draw)


def _distortion_figure(board: Board, names: dict[Row, str]) -> Iterator[Figure]:
    rows = [row for row in names if "distortion_rate" in row.curves]
    if shown := leading(rows, _MAX_LINES):
        tables = {names[row]: row.curves["distortion_rate"] for row in shown}
        curves = {name: (table["rate"], table["distortion"]) for name, table in tables.items()}
        caption = (
            "The annealing's path at the first seed. "
            "Distortions compare only where the windows are described alike."
        )
        draw = partial(curve_plots.draw_distortion_rate, curves=curves)
        yield Figure(board, "Distortion and rate", caption + _some(shown, rows, "curves"), draw)


def _tree_figures(board: Board, names: dict[Row, str]) -> Iterator[Figure]:
    rows = [row for row in names if any(row.curves.get("split_tree", {}).get("beta", []))]
    for row in _best_of_methods(rows):
        caption = (
            f"{names[row]}, at its first seed. A line is a segment, from its birth to its split, "
            "and is thicker the more windows it holds."
        )
        draw = partial(curve_plots.draw_split_tree, tree=row.curves["split_tree"])
        yield Figure(board, f"{row.method}: split tree", caption, draw)


def _confusion_figures(board: Board) -> Iterator[Figure]:
    for row in _best_of_methods([row for row in board.rows if "nmi" in row.metrics]):
        if "class" in (table := row.per_image[0]):
            caption = (
                f"Images of each class in each cluster: {board.labels[row]}, at its first seed."
            )
            if max(len(set(table[c])) for c in ("class", "cluster")) > curve_plots.MAX_CLASSES:
                caption += f" Only the {curve_plots.MAX_CLASSES} largest of each are shown."
            draw = partial(curve_plots.draw_confusion, row=row)
            yield Figure(board, f"{row.method}: confusion matrix", caption, draw)


def _best_of_methods(rows: Sequence[Row]) -> list[Row]:
    return leading(rows, min(len({row.method for row in rows}), _MAX_SINGLE_RUNS))


def _all_but_k(row: Row) -> tuple[object, ...]:
    return row.method, row.first.code_digest, *(row.settings | {"k": ""}).values()


def _some(shown: Sized, of: Sized, noun: str = "rows") -> str:
    return f" It shows {len(shown)} of {len(of):,} {noun}." if len(shown) < len(of) else ""
