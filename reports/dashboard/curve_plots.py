"""Plots of what a single run stored: curves, the annealing's tree, and clusters against classes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from seglab.core.scores.clustering import confusion_table
from seglab.reports.dashboard.boards import Board
from seglab.reports.dashboard.drawing import (
    axis_title,
    fitted,
    legend_below,
    series_style,
    use_log_scale,
)
from seglab.reports.dashboard.metrics import METRICS
from seglab.reports.dashboard.rows import Row, grouped
from seglab.reports.precision_recall import Curve, draw_precision_recall
from seglab.reports.style import MUTED, PALETTE

MAX_CLASSES = 30
_MAX_NUMBERED_CELLS = 200

type Points = tuple[Sequence[float], Sequence[float]]


def draw_boundary_curves(axes: Axes, board: Board, rows: Sequence[Row]) -> None:
    curves = []
    for row in rows:
        levels, f = row.curves["levels"], row.first.metrics["boundary_f_ods"]
        curves.append(Curve(board.label(row), levels["recall"], levels["precision"], f))
    draw_precision_recall(axes, curves)
    if legend := axes.get_legend():  # settings make labels too long to stand inside the plot
        legend.remove()
        handles = [handle for handle in legend.legend_handles if handle]
        legend_below(axes, handles, [text.get_text() for text in legend.get_texts()])


def draw_information(axes: Axes, curves: Mapping[str, Points]) -> None:
    _draw_curves(axes, curves)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Clusters, k", ylabel=axis_title(METRICS["information_ratio"]))


def draw_distortion_rate(axes: Axes, curves: Mapping[str, Points]) -> None:
    _draw_curves(axes, curves)
    axes.set(xlabel="Rate (nats)", ylabel="Distortion")


def draw_split_tree(axes: Axes, tree: Mapping[str, Sequence[float]]) -> None:
    """Each segment is a line from the β of its birth to that of its split."""
    parents, births = [int(parent) for parent in tree["parent"]], np.array(tree["beta"])
    children = grouped(range(len(parents)), parents.__getitem__)
    cooled = births[births > 0]
    is_log = use_log_scale(axes, "x", cooled.tolist())
    margin = 0.08 * (np.ptp(cooled) or cooled[0])
    start = cooled.min() / 1.3 if is_log else max(cooled.min() - margin, 0)
    end = cooled.max() * 1.3 if is_log else cooled.max() + margin
    births = births.clip(start)

    heights: dict[int, float] = {}
    waiting = list(children[-1])
    while waiting:  # leaves get their places depth first, so that no branches cross
        if (node := waiting.pop()) in children:
            waiting += children[node]
        else:
            heights[node] = len(heights)
    branches, forks = [], []
    for node in reversed(range(len(parents))):
        split = end
        if node in children:
            own = [heights[child] for child in children[node]]
            heights[node], split = float(np.mean(own)), births[children[node][0]]
            forks.append([(split, min(own)), (split, max(own))])
        branches.append([(births[node], heights[node]), (split, heights[node])])
    widths = 0.5 + 6 * np.sqrt(tree["weight"][::-1])
    axes.add_collection(LineCollection(forks, colors=MUTED, linewidths=0.8))
    axes.add_collection(LineCollection(branches, colors=PALETTE[0], linewidths=widths))
    axes.set(xlim=(start, end), ylim=(-1, max(heights.values()) + 1), yticks=[])
    axes.set_xlabel("Inverse temperature, β")
    axes.spines["left"].set_visible(False)


def draw_confusion(axes: Axes, row: Row) -> None:
    """The largest classes and clusters, the clusters in the order of their commonest class."""
    table = row.per_image[0]
    classes, clusters, counts = confusion_table(table["cluster"], table["class"])
    rows, columns = (
        np.sort(np.argsort(-counts.sum(axis), kind="stable")[:MAX_CLASSES]) for axis in (1, 0)
    )
    shown = counts[np.ix_(rows, columns)]
    order = np.lexsort((-shown.max(axis=0), shown.argmax(axis=0)))
    columns, shown = columns[order], shown[:, order]
    mesh = axes.pcolormesh(np.ma.masked_equal(shown, 0), cmap="Blues", vmin=0)
    if shown.size <= _MAX_NUMBERED_CELLS:
        for y, x in np.argwhere(shown):
            colour = "white" if shown[y, x] > 0.55 * shown.max() else "black"
            number = axes.text(x + 0.5, y + 0.5, str(shown[y, x]), ha="center", va="center")
            number.set(color=colour, fontsize=8, in_layout=False)
    else:
        axes.figure.colorbar(mesh, label="Images", ticks=MaxNLocator(integer=True))
    size = 8.5 if max(shown.shape) <= 16 else 5.5
    axes.set_xticks(np.arange(len(columns)) + 0.5, map(str, clusters[columns]), fontsize=size)
    names = [fitted(str(name), 18, 1) for name in classes[rows]]
    axes.set_yticks(np.arange(len(rows)) + 0.5, names, fontsize=size)
    axes.set(xlabel="Cluster", ylabel="True class", ylim=(len(rows), 0))
    axes.tick_params(length=0)


def _draw_curves(axes: Axes, curves: Mapping[str, Points]) -> None:
    handles = []
    for index, points in enumerate(curves.values()):
        handles += axes.plot(*points, **series_style(index, markersize=3.5, linewidth=1.3))
    legend_below(axes, handles, list(curves))
