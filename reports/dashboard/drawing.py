"""What the dashboard's plots share."""

import textwrap
from collections.abc import Sequence
from typing import Any, Literal

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from seglab.reports.dashboard.metrics import Metric
from seglab.reports.style import line_style

_MARKERS = "osD^vPX<>p*"


def series_style(index: int, **changes: Any) -> dict[str, Any]:
    """Series differ in their markers too, so that they can be told apart in grey print."""
    marker = {"marker": _MARKERS[index % len(_MARKERS)], "markersize": 5}
    return line_style(index) | marker | changes


def fitted(text: str, width: int = 34, lines: int = 2) -> str:
    """A user's text, cut to fit, and without the control characters that XML forbids."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    wrapped = textwrap.wrap(printable, width)
    if len(wrapped) > lines:  # labels differ at their ends
        wrapped = [*wrapped[: lines - 1], "…" + printable[1 - width :]]
    return "\n".join(wrapped)


def axis_title(metric: Metric) -> str:
    if metric.key == "information_ratio":
        return f"{metric.title}\n(within one segmentation only)"
    return metric.title + " (less is better)" * (metric.direction < 0)


def legend_below(axes: Axes, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """Under the plot, where it hides nothing. The figure grows to hold it."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    texts = [fitted(label, 56) for label in labels]
    columns = min(max(52 // (max(map(len, texts)) + 6), 1), 3)
    n_lines = sum(text.count("\n") + 1 for text in texts)
    figure.set_figheight(figure.get_figheight() + 0.19 * -(-n_lines // columns))
    figure.legend(handles, texts, loc="outside lower center", ncols=columns, fontsize=8.5)


def use_log_scale(axes: Axes, which: Literal["x", "y"], values: Sequence[float]) -> bool:
    """If the values span more than a factor of ten. Ticks are plain numbers."""
    if not values or not 0 < 10 * min(values) < max(values):
        return False
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_locator(LogLocator(subs=(1, 3) if max(values) < 300 * min(values) else (1,)))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(NullLocator())
    return True
