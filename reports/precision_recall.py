"""Boundary precision against recall, over lines of equal F."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from seglab.reports.style import FAINT, MUTED, line_style


class Curve(NamedTuple):
    name: str
    recall: ArrayLike
    precision: ArrayLike
    f: float
    """The F at ODS, for the legend."""


def draw_precision_recall(axes: Axes, curves: Sequence[Curve]) -> None:
    """Draw the curves, each with a dot at its best level. The legend lists the best F first."""
    for f in np.arange(1, 10) / 10:
        recall = np.geomspace(f / (2 - f), 1, 40)
        precision = f * recall / (2 * recall - f)
        axes.plot(recall, precision, color=FAINT, linewidth=0.7, zorder=1)
        axes.text(1.01, precision[-1], f"F {f:.1f}", color=MUTED, fontsize=7, va="center")
    entries = []
    for index, curve in enumerate(curves):
        points = np.array([curve.recall, curve.precision], np.float64).reshape(2, -1)
        points = points[:, points.sum(axis=0) > 0]  # a level without boundaries has no precision
        merit = points.prod(axis=0) / points.sum(axis=0)
        best = [int(merit.argmax())] if merit.size else []
        (line,) = axes.plot(*points, marker="o", markevery=best, clip_on=False, **line_style(index))
        entries.append((curve.f, line, f"F {curve.f:.3f}  {curve.name}"))
    entries.sort(key=lambda entry: -entry[0])
    axes.legend([e[1] for e in entries], [e[2] for e in entries], loc="lower left", fontsize=9)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Recall", ylabel="Precision", aspect="equal")
