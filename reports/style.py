"""The look that all figures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
"""Okabe and Ito's colours, safe for colour-blind readers, less the yellow that fades on white."""
DASHES = ("-", "--", ":", "-.")
MUTED = "#6B7280"
FAINT = "#D1D5DB"

_SETTINGS: dict[Any, Any] = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "text.parse_math": False,  # a $ in a user's name is just a $
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "seglab",  # equal figures give equal files
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": 150,
}
_NO_DATE = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def line_style(index: int) -> dict[str, Any]:
    """Keywords for the `index`th line of a plot. Dashes take over when the colours run out."""
    turn, place = divmod(index, len(PALETTE))
    return {"color": PALETTE[place], "linestyle": DASHES[turn % len(DASHES)]}


@contextmanager
def figure_file(*paths: Path, size: tuple[float, float] = (6, 4)) -> Iterator[Axes]:
    """Yield axes to draw on, `size` inches large. Then save them in each path's format."""
    with matplotlib.rc_context(_SETTINGS):
        figure = Figure(figsize=size, layout="constrained")
        yield figure.add_subplot()
        for path in paths:
            figure.savefig(path, metadata=_NO_DATE.get(path.suffix))
