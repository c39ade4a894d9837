"""The three kinds of prediction, and the boundaries and regions at each of their levels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.errors import InputError
from seglab.core.regions import root_of
from seglab.core.scores.boundaries import pack_boundaries
from seglab.core.scores.overlaps import Integers, number_labels
from seglab.core.scores.regions import Family
from seglab.core.scores.thinning import MAPS_PER_WORD, Words
from seglab.core.types import Floats, Labels

MAX_THRESHOLDS = 9999


class Levels(NamedTuple):
    """A prediction as the scores read it. Thresholds with equal results share one level."""

    thresholds: Floats
    boundary_level: Integers
    """For each threshold, its place among the maps of `boundaries`."""
    boundaries: Iterable[Words]
    region_level: Integers | None = None
    """For each threshold, its place among the partitions of `families`."""
    families: Iterable[Family] = ()


@dataclass(frozen=True)
class EdgeMap:
    """Boundary strength in 0–1, (H, W). It has boundary scores only."""

    strength: Floats

    def __post_init__(self) -> None:
        _check_strength(self.strength, "An edge map")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.strength.shape

    def levels(self, n_thresholds: int) -> Levels:
        thresholds = even_thresholds(n_thresholds)
        return Levels(thresholds, *_threshold_boundaries(self.strength, thresholds))


@dataclass(frozen=True)
class Ucm2:
    """Berkeley's ultrametric contour map: (2H + 1, 2W + 1), in 0–1."""

    strength: Floats

    def __post_init__(self) -> None:
        _check_strength(self.strength, "A ucm2")
        if any(side % 2 == 0 or side < 3 for side in self.strength.shape):
            raise InputError(f"A ucm2 has shape (2H + 1, 2W + 1), not {self.strength.shape}.")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.strength[1::2, 1::2].shape

    def levels(self, n_thresholds: int) -> Levels:
        thresholds = even_thresholds(n_thresholds)
        boundaries = _threshold_boundaries(self.strength[2::2, 2::2], thresholds)
        return Levels(thresholds, *boundaries, *_threshold_regions(self.strength, thresholds))


@dataclass(frozen=True)
class Partitions:
    """Label maps of one image, each a level. Equal labels are one region, connected or not."""

    maps: Sequence[Labels]

    def __post_init__(self) -> None:
        if len(self.maps) == 0:
            raise InputError("The list of label maps is empty.")
        for labels in self.maps:
            check_labels(labels)
            if labels.shape != self.shape:
                raise InputError(f"The label maps differ in shape: {self.shape}, {labels.shape}.")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.maps[0].shape

    def levels(self, n_thresholds: int) -> Levels:
        """The maps are the levels, numbered from 1, whatever `n_thresholds` is."""
        places = np.arange(len(self.maps))
        stacks = (
            pack_boundaries(self.maps[i : i + MAPS_PER_WORD]) for i in places[::MAPS_PER_WORD]
        )
        return Levels(places + 1.0, places, stacks, places, map(Family, self.maps))


Prediction = Ucm2 | Partitions | EdgeMap


def even_thresholds(count: int) -> Floats:
    """From 1/(count + 1) to count/(count + 1)."""
    if not 1 <= count <= MAX_THRESHOLDS:
        raise InputError(f"The number of thresholds lies in 1–{MAX_THRESHOLDS}, not {count}.")
    # Rounded as by MATLAB's linspace, which decides the side on which grey values such as 85 fall.
    first = 1 / (count + 1)
    thresholds = first + np.arange(count) * (1 - first - first) / max(count - 1, 1)
    thresholds[-1] = 1 - first
    return thresholds


def check_labels(labels: NDArray[Any]) -> None:
    _check_plane(labels, "A label map")
    if labels.dtype.kind not in "biu":
        raise InputError(f"A label map holds integers, not {labels.dtype}.")


def _check_plane(values: NDArray[Any], what: str) -> None:
    if values.ndim != 2 or values.size == 0:
        raise InputError(f"{what} has rows and columns, but this one has shape {values.shape}.")


def _check_strength(strength: NDArray[Any], what: str) -> None:
    _check_plane(strength, what)
    if strength.dtype.kind not in "biuf":
        raise InputError(f"{what} holds real numbers, not {strength.dtype}.")
    low, high = float(strength.min()), float(strength.max())
    if not 0 <= low <= high <= 1:
        raise InputError(f"{what} lies in 0–1, but this one spans {low:g} to {high:g}.")


def _threshold_boundaries(strength: Floats, thresholds: Floats) -> tuple[Integers, Iterator[Words]]:
    """The distinct maps `strength >= t`."""
    pixels = np.flatnonzero(strength >= thresholds[0])
    passed = np.searchsorted(thresholds, strength.flat[pixels], side="right")
    differs = np.bincount(passed, minlength=len(thresholds))[: len(thresholds)] > 0
    level = np.cumsum(differs, dtype=np.int64)
    n_levels = level[passed - 1] + 1
    lowest_bits = np.array([2**n - 1 for n in range(MAPS_PER_WORD)] + [-1])

    def stack(first: int) -> Words:
        words = np.zeros(strength.size, np.int64)
        words[pixels] = lowest_bits.take(n_levels - first, mode="clip")
        return words.reshape(strength.shape)

    return level, map(stack, range(0, level[-1] + 1, MAPS_PER_WORD))


def _threshold_regions(ucm2: Floats, thresholds: Floats) -> tuple[Integers, list[Family]]:
    """The distinct partitions into 8-connected components of `ucm2 <= t`, by union–find."""
    from scipy import ndimage

    is_open = ucm2 <= thresholds[0]
    closed = np.flatnonzero(~is_open)
    opening = np.searchsorted(thresholds, ucm2.flat[closed]).astype(np.uint16)
    n_opening = np.bincount(opening, minlength=len(thresholds))[: len(thresholds)]
    closed = closed[np.argsort(opening, kind="stable")]

    # A node is a component at the first threshold, or a cell that is closed there.
    nodes, n_components = ndimage.label(is_open, np.ones((3, 3)))
    nodes.flat[closed] = np.arange(len(closed)) + n_components + 1
    pieces = number_labels(nodes[1::2, 1::2])
    piece_nodes = np.empty(pieces.max() + 1, np.int64)
    piece_nodes[pieces] = nodes[1::2, 1::2]

    def groupings() -> Iterator[Integers]:
        parents = np.arange(n_components + len(closed) + 1, dtype=np.int32)
        roots = np.empty_like(piece_nodes)
        n_open = 0
        for count in [0, *n_opening[n_opening > 0]]:
            cells = closed[n_open : n_open + count]
            n_open += count
            _open_cells(cells, nodes, n_components + n_open, parents, piece_nodes, roots)
            yield number_labels(roots)

    return np.cumsum(n_opening > 0), [Family(pieces, groupings())]


@kernel
def _open_cells(
    cells: Integers,
    nodes: NDArray[np.int32],
    last_open: int,
    parents: NDArray[np.int32],
    piece_nodes: Integers,
    roots: Integers,
) -> None:
    """Join `cells` to their open neighbours, and find each piece's root. As in Berkeley's code,
    pixels whose own cell is closed share the label 0."""
    height, width = nodes.shape
    for cell in cells:
        y, x = divmod(cell, width)
        root = root_of(parents, nodes[y, x])
        for row in range(max(y - 1, 0), min(y + 2, height)):
            for column in range(max(x - 1, 0), min(x + 2, width)):
                if nodes[row, column] <= last_open:
                    other = root_of(parents, nodes[row, column])
                    parents[max(root, other)] = root = min(root, other)
    for piece in range(len(roots)):
        node = np.int32(piece_nodes[piece])
        roots[piece] = root_of(parents, node) if node <= last_open else 0
