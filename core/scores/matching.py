"""Exact one-to-one matching of boundary pixels: as many pairs as possible, then the least distance.

That is a matching of greatest weight, where a pair weighs `_PAIR` less its distance. The Hungarian
method keeps a price on each pixel, such that

- two pixels within reach cost at least their pair's weight, and exactly that if they are matched;
- no price is below its floor, and an unmatched pixel's is at the floor.

Adding or removing a pixel breaks these at one place only, and one short Dijkstra search mends it.
So each level starts from the matching of the level before. Edges are never stored: a pixel's
neighbours are read from a bitmap of the other side.

Weights are whole numbers. The floors are distinct and below one unit of distance, so they only
break ties: the matched pixels are unique, whatever the order of the work.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.scores.thinning import Words

Integers = NDArray[np.int64]

_PAIR = 2**61
_FAR = 2**63 - 1
_SPAN = 32  # bitmap words overlap by half, so any 32 bits in a row lie within one word
_NONE = -1
# The columns of the table of vertices. `_PLACE` is the position in the heap.
_CELL, _FLOOR, _PRICE, _MATE, _DISTANCE, _PARENT, _PLACE, _ = range(8)


class Disc(NamedTuple):
    """The offsets within reach of a pixel, as runs of at most `_SPAN` cells of a padded image."""

    starts: Integers
    masks: Integers
    distances: NDArray[np.float64]
    """(runs, `_SPAN`), infinite past a run's end."""


class BoundaryMatcher:
    """Matches the boundaries of one prediction, at up to 64 levels, to one truth after another."""

    def __init__(self, shape: tuple[int, ...], pixels: Integers, words: Words, radius: float):
        """`pixels` are flat indices into an image of `shape`. `words` give each one's levels."""
        self._shape, self._radius, self._words = shape, radius, words
        self._margin = int(radius)
        self._width = shape[1] + self._margin
        self._n_cells = (shape[0] + 2 * self._margin + 1) * self._width
        self._cells = self._to_cells(pixels)
        self._disc = _disc(radius, self._width)
        self._vertex_at = np.empty(2 * self._n_cells, np.int32)

    def match(self, true_pixels: Integers, allowed: NDArray[np.bool_] | None = None) -> Words:
        """For each predicted pixel, the levels at which it is matched. `allowed` picks those that
        may be."""
        true_cells = self._to_cells(true_pixels)
        near = np.zeros(self._n_cells, np.bool_)
        _paint(near, true_cells, self._disc.starts, np.isfinite(self._disc.distances).sum(axis=1))
        chosen = np.flatnonzero(near[self._cells] & (True if allowed is None else allowed))
        # Taken in turn along a contour, each pixel would push all those before it by one place.
        chosen = chosen[_scattered(len(chosen))]
        true_cells = true_cells[_scattered(len(true_cells))]

        cells = np.concatenate([self._cells[chosen], true_cells + self._n_cells])
        self._vertex_at[cells] = np.arange(len(cells))
        vertices = np.zeros((len(cells), 8), np.int64)
        vertices[:, _CELL] = cells
        vertices[: len(chosen), _FLOOR] = self._cells[chosen]
        vertices[:, _MATE] = vertices[:, _PLACE] = _NONE
        vertices[:, _DISTANCE] = _FAR
        found = np.zeros(len(chosen), np.int64)
        _match_levels(
            self._words[chosen],
            found,
            vertices,
            self._vertex_at,
            np.zeros(2 * self._n_cells // _SPAN + 2, np.int64),
            self._disc.starts,
            self._disc.masks,
            self._weights(len(true_cells)),
            np.empty((4, len(cells) + 1), np.int64),
        )
        matched = np.zeros_like(self._words)
        matched[chosen] = found
        return matched

    def _to_cells(self, pixels: Integers) -> Integers:
        rows = pixels // self._shape[1]
        return pixels + rows * self._margin + self._margin * (self._width + 1)

    def _weights(self, n_true: int) -> Integers:
        """The finest unit of distance at which all distances together weigh less than a pair."""
        units = _PAIR // (self._n_cells * (n_true + 1) * (self._margin + 1))
        distances = np.nan_to_num(self._disc.distances, posinf=0)
        return _PAIR - np.rint(distances * units).astype(np.int64) * self._n_cells


def _disc(radius: float, width: int) -> Disc:
    steps = np.arange(-int(radius), int(radius) + 1)
    starts, runs = [], []
    for row in steps:
        distances = np.sqrt(row**2 + steps**2)
        inside = np.flatnonzero(distances <= radius)
        for first in range(0, len(inside), _SPAN):
            run = inside[first : first + _SPAN]
            starts.append(row * width + steps[run[0]])
            runs.append([*distances[run], *[np.inf] * (_SPAN - len(run))])
    table = np.array(runs)
    return Disc(np.array(starts), (1 << np.isfinite(table).sum(axis=1)) - 1, table)


def _scattered(count: int) -> NDArray[np.intp]:
    return np.random.default_rng(0).permutation(count)


@kernel
def _paint(near: NDArray[np.bool_], cells: Integers, starts: Integers, lengths: Integers) -> None:
    for cell in cells:
        for run in range(len(starts)):
            for step in range(lengths[run]):
                near[cell + starts[run] + step] = True


@kernel
def _match_levels(
    words: Words,
    matched: Words,
    vertices: Integers,
    vertex_at: NDArray[np.int32],
    bitmap: Integers,
    starts: Integers,
    masks: Integers,
    weights: Integers,
    scratch: Integers,
) -> None:
    """The first `len(words)` vertices are predicted pixels. The true ones follow."""
    heap, seen, tasks, orphans = scratch[0], scratch[1], scratch[2], scratch[3]
    n_predicted = len(words)
    for level in range(64):
        n_tasks = n_orphans = 0
        for v in range(n_predicted):
            if ((words[v] ^ (words[v] << 1)) >> level) & 1 == 0:
                continue
            if level == 0:  # the truth is not there yet
                _toggle(bitmap, vertices[v, _CELL])
                vertices[v, _PRICE] = vertices[v, _FLOOR]
            elif (words[v] >> level) & 1:
                tasks[n_tasks] = v
                n_tasks += 1
            else:
                _toggle(bitmap, vertices[v, _CELL])
                mate = vertices[v, _MATE]
                if mate != _NONE:
                    vertices[v, _MATE] = vertices[mate, _MATE] = _NONE
                    orphans[n_orphans] = mate
                    n_orphans += 1
        if level == 0:
            for v in range(n_predicted, len(vertices)):
                tasks[n_tasks] = v
                n_tasks += 1
        # Newcomers go first, since a boundary that moved offers its orphans new mates close by.
        for i in range(n_tasks + n_orphans):
            v = tasks[i] if i < n_tasks else orphans[i - n_tasks]
            if i < n_tasks:
                _toggle(bitmap, vertices[v, _CELL])
            if vertices[v, _MATE] == _NONE:
                _settle(v, vertices, vertex_at, bitmap, starts, masks, weights, heap, seen)
        for v in range(n_predicted, len(vertices)):
            if vertices[v, _MATE] != _NONE:
                matched[vertices[v, _MATE]] |= 1 << level


@kernel
def _toggle(bitmap: Integers, cell: int) -> None:
    """Word k + 1 starts at cell 32k."""
    bitmap[(cell >> 5) + 1] ^= 1 << (cell & 31)
    bitmap[cell >> 5] ^= 1 << (_SPAN + (cell & 31))


@kernel
def _settle(
    root: int,
    vertices: Integers,
    vertex_at: NDArray[np.int32],
    bitmap: Integers,
    starts: Integers,
    masks: Integers,
    weights: Integers,
    heap: Integers,
    seen: Integers,
) -> None:
    """Price the unmatched vertex `root`, and flip the alternating path from it that gains most.

    The path ends at an unmatched vertex of the other side, or at a matched one whose mate, its
    price lowered to the floor, drops out.
    """
    half = len(vertex_at) // 2
    across = half if vertices[root, _CELL] < half else -half
    vertices[root, _PRICE] = _PAIR  # high enough for any neighbour; the search lowers it
    shortest, end = _PAIR - vertices[root, _FLOOR], _NONE
    n_heap = n_seen = 0
    v, distance = root, 0
    while True:
        cell = vertices[v, _CELL] + across
        base = distance + vertices[v, _PRICE]
        for run in range(len(starts)):
            first = cell + starts[run]
            bits = (bitmap[(first >> 5) + 1] >> (first & 31)) & masks[run]
            while bits:
                step = trailing_zeros(bits)
                bits &= bits - 1
                u = vertex_at[first + step]
                length = base - weights[run, step] + vertices[u, _PRICE]
                if length >= min(shortest, vertices[u, _DISTANCE]):
                    continue
                vertices[u, _PARENT] = v
                mate = vertices[u, _MATE]
                if mate == _NONE:
                    shortest, end = length, u
                    continue
                with_drop = length + vertices[mate, _PRICE] - vertices[mate, _FLOOR]
                if with_drop < shortest:
                    shortest, end = with_drop, u
                if vertices[u, _DISTANCE] == _FAR:
                    seen[n_seen] = u
                    n_seen += 1
                    vertices[u, _PLACE] = n_heap
                    n_heap += 1
                vertices[u, _DISTANCE] = length
                _rise(u, vertices[u, _PLACE], heap, vertices)
        if n_heap == 0 or vertices[heap[0], _DISTANCE] >= shortest:
            break
        v, distance = vertices[heap[0], _MATE], vertices[heap[0], _DISTANCE]
        n_heap -= 1
        _rise(heap[n_heap], _sink_hole(n_heap, heap, vertices), heap, vertices)

    vertices[root, _PRICE] -= shortest
    for i in range(n_seen):
        u = seen[i]
        change = max(shortest - vertices[u, _DISTANCE], 0)
        vertices[u, _PRICE] += change
        vertices[vertices[u, _MATE], _PRICE] -= change
        vertices[u, _DISTANCE] = _FAR
    if end != _NONE and vertices[end, _MATE] != _NONE:
        vertices[vertices[end, _MATE], _MATE] = _NONE
    while end != _NONE:
        v = vertices[end, _PARENT]
        displaced = vertices[v, _MATE]
        vertices[v, _MATE], vertices[end, _MATE] = end, v
        end = displaced


@kernel
def _rise(u: int, place: int, heap: Integers, vertices: Integers) -> None:
    """Put `u` at `place` in the heap, or above it."""
    while place > 0:
        above = heap[(place - 1) >> 1]
        if vertices[above, _DISTANCE] <= vertices[u, _DISTANCE]:
            break
        heap[place], vertices[above, _PLACE] = above, place
        place = (place - 1) >> 1
    heap[place], vertices[u, _PLACE] = u, place


@kernel
def _sink_hole(n_heap: int, heap: Integers, vertices: Integers) -> int:
    """Move the hole left at the top of the heap down to a leaf, and return its place."""
    place = 0
    while 2 * place + 1 < n_heap:
        child = 2 * place + 1
        child += vertices[heap[child + 1], _DISTANCE] < vertices[heap[child], _DISTANCE] and (
            child + 1 < n_heap
        )
        heap[place], vertices[heap[child], _PLACE] = heap[child], place
        place = child
    return place
