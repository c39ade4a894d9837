"""Plots of the rows' scores: side by side, against time, and against a setting."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from seglab.reports.dashboard.ablations import Line
from seglab.reports.dashboard.boards import Board
from seglab.reports.dashboard.drawing import (
    axis_title,
    fitted,
    legend_below,
    series_style,
    use_log_scale,
)
from seglab.reports.dashboard.estimates import Estimate, difference, estimate
from seglab.reports.dashboard.metrics import TIME_TITLES, Metric
from seglab.reports.dashboard.rows import Row, grouped, natural_order
from seglab.reports.style import FAINT, MUTED, PALETTE

_MAX_TICKS = 9


def draw_scores(axes: Axes, board: Board, rows: Sequence[Row]) -> None:
    key = board.headline.key
    entries = [(board.label(row), estimate(row, key), row.is_trivial) for row in rows]
    entries += [
        (
            f"{figures.name} (published)",
            Estimate(float(figures.scores[key]), None, None, None),
            True,
        )
        for figures in board.published
        if key in figures.scores
    ]
    entries.sort(key=lambda entry: -board.headline.direction * entry[1].mean)
    _draw_intervals(axes, entries)
    axes.set_xlabel(axis_title(board.headline))


def draw_differences(axes: Axes, board: Board, rows: Sequence[Row], base: Row) -> None:
    found = {row: difference(row, base, board.headline.key) for row in rows}
    names = {row: board.labels[row].removeprefix(f"{row.method} ") for row in rows}
    _draw_intervals(axes, [(names[row], found[row], found[row].sign == 0) for row in rows])
    axes.axvline(0, color=MUTED, linewidth=0.8)
    axes.set_xlabel(f"Change in {axis_title(board.headline)}")


def draw_quality_against_time(
    axes: Axes, board: Board, series: Mapping[str, Sequence[Row]]
) -> None:
    """A point for each row, and a line through the rows that no other beats in both."""
    metric, handles, points = board.headline, [], []
    for index, rows in enumerate(series.values()):
        own = [(row.mean("seconds"), row.mean(metric.key)) for row in rows]
        style = series_style(index, linestyle="none", markersize=7 if len(own) < 30 else 3)
        fill = "none" if rows[0].is_trivial else "full"
        handles += axes.plot(*zip(*own, strict=True), fillstyle=fill, **style)
        points += own
    front: list[tuple[float, float]] = []
    for seconds, score in sorted(points):
        if not front or metric.direction * (score - front[-1][1]) > 0:
            front.append((seconds, score))
    axes.step(*zip(*front, strict=True), where="post", color=FAINT, linewidth=1.2, zorder=1)
    use_log_scale(axes, "x", [seconds for seconds, _ in points])
    axes.set(xlabel=TIME_TITLES[board.task], ylabel=axis_title(metric))
    legend_below(axes, handles, list(series))


def draw_factor(
    axes: Axes, metric: Metric, factor: str, lines: Mapping[str, Line], base: Row | None
) -> None:
    values = sorted({value for line in lines.values() for value in line}, key=natural_order)
    numbers = _numbers(values)
    places = numbers or {value: float(index) for index, value in enumerate(values)}
    handles = []
    for index, line in enumerate(lines.values()):
        own = sorted(line, key=places.__getitem__)
        found = [estimate(line[value], metric.key) for value in own]
        aside = 0 if numbers else (index - (len(lines) - 1) / 2) * 0.08
        x = [places[value] + aside for value in own]
        style = series_style(index, linestyle="-" if numbers else "none")
        handles += axes.plot(x, [each.mean for each in found], **style)
        axes.vlines(x, *_ends(found), color=style["color"], linewidth=1, alpha=0.55)
        for place, value, each in zip(x, own, found, strict=True):
            if line[value] is base and len(lines) == 1:
                axes.plot(place, each.mean, "o", color="black", fillstyle="none", markersize=11)
    if numbers:
        is_log = use_log_scale(axes, "x", list(numbers.values()))
        ticks = np.array(sorted(numbers.values()))
        spaced = np.log(ticks) if is_log else ticks
        if np.diff(spaced).min() > np.ptp(spaced) / 14:
            axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            axes.xaxis.set_minor_locator(NullLocator())
    else:
        shown = values[:: -(-len(values) // _MAX_TICKS)]
        names = [fitted(value, 22, 1) for value in shown]
        axes.set_xticks([places[value] for value in shown], names)
        if len(names) * max(map(len, names)) > 48:
            for label in axes.get_xticklabels():
                label.set(rotation=30, horizontalalignment="right", rotation_mode="anchor")
        axes.set_xlim(-0.5, len(values) - 0.5)
    axes.set(xlabel=fitted(factor, 50, 1), ylabel=axis_title(metric))
    if len(lines) > 1:
        legend_below(axes, handles, list(lines))


def _draw_intervals(axes: Axes, entries: Sequence[tuple[str, Estimate, bool]]) -> None:
    """Named estimates from the top down. Those that are marked `True` are hollow and grey."""
    names = [fitted(name, 34, 3) for name, _, _ in entries]
    pitch = 0.1 + 0.14 * max(name.count("\n") + 1 for name in names)
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.set_figheight(0.9 + pitch * max(len(entries), 3))
    for is_faint, places in grouped(range(len(entries)), lambda i: entries[i][2]).items():
        found = [entries[place][1] for place in places]
        colour, face = (MUTED, "white") if is_faint else (PALETTE[0], PALETTE[0])
        axes.hlines(places, *_ends(found), color=colour, linewidth=1.4)
        axes.plot([each.mean for each in found], places, "o", color=colour, markerfacecolor=face)
    axes.set_yticks(range(len(entries)), names, fontsize=8.5)
    axes.set_ylim(len(entries) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=4)
    axes.grid(axis="x", color=FAINT, linewidth=0.5)
    axes.set_axisbelow(True)


def _ends(estimates: Sequence[Estimate]) -> tuple[list[float], list[float]]:
    intervals = [each.interval or (each.mean, each.mean) for each in estimates]
    return [low for low, _ in intervals], [high for _, high in intervals]


def _numbers(values: Sequence[str]) -> dict[str, float]:
    """Empty unless the values are finite numbers, and all different."""
    try:
        numbers = {value: float(value) for value in values}
    except ValueError:
        return {}
    return numbers if len(set(filter(math.isfinite, numbers.values()))) == len(values) else {}
