"""Augmenting-path searches between two sets of pixels, whose edges are never stored.

A vertex is a pixel of either side, and its cell is its place in two padded images laid end to end.
Its neighbours are read from a bitmap of the cells, as runs of bits given by `starts` and `masks`.
Bit k of its word says whether it is present at level k. Each level starts from the matching of the
level before.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.scores.overlaps import Integers
from seglab.core.scores.thinning import Words

PAIR = 2**61
"""The weight of a pair at no distance."""
SPAN = 32
"""The longest run. Bitmap words overlap by half, so that a run always lies within one."""

_FAR = 2**63 - 1
_NONE = -1
# The columns of the table of vertices. `_PLACE` is the position in the heap.
_CELL, _FLOOR, _PRICE, _MATE, _DISTANCE, _PARENT, _PLACE, _WORD = range(8)


def vertex_table(cells: Integers, words: Words, floors: Integers | int = 0) -> Integers:
    """Unmatched vertices, one to a cache line."""
    vertices = np.empty((len(cells), 8), np.int64)
    vertices[:, _CELL], vertices[:, _WORD] = cells, words
    vertices[:, _FLOOR] = vertices[:, _PRICE] = floors
    vertices[:, _MATE], vertices[:, _DISTANCE] = _NONE, _FAR
    return vertices


@kernel
def match_most(
    vertices: Integers,
    vertex_at: NDArray[np.int32],
    bitmaps: Integers,
    starts: Integers,
    masks: Integers,
    scratch: Integers,
    n_levels: int,
    matched: Words,
) -> None:
    """Find as many pairs as possible at each level, whatever their distances. The first
    `len(matched)` vertices are one side, and get a bit there for each level at which they pair.

    In each phase, depth-first searches from the unmatched vertices share one set of visited ones
    (Pothen and Fan), and the phases scan in alternate directions (Duff, Kaya and Uçar).
    """
    present, free, unvisited, path, via = bitmaps[0], bitmaps[1], bitmaps[2], scratch[0], scratch[1]
    half, n_first = len(vertex_at) // 2, len(matched)
    for level in range(n_levels):
        for u in range(n_first):
            if ((vertices[u, _WORD] ^ (vertices[u, _WORD] << 1)) >> level) & 1:
                _toggle(present, vertices[u, _CELL])
                if vertices[u, _MATE] == _NONE:
                    _toggle(free, vertices[u, _CELL])
                else:
                    vertices[vertices[u, _MATE], _MATE] = _NONE
                    vertices[u, _MATE] = _NONE
        grew, backwards = True, False
        while grew:
            grew, backwards = False, not backwards
            for i in range(half // SPAN + 2):
                unvisited[i] = present[i]
            for root in range(n_first, len(vertices)):
                depth = 0 if vertices[root, _MATE] == _NONE else -1
                path[0], arrived = root, True
                while depth >= 0:
                    here = vertices[path[depth], _CELL] - half
                    cell = _any_near(free, here, starts, masks, backwards) if arrived else _NONE
                    if cell != _NONE:
                        _toggle(free, cell)
                        via[depth], grew = vertex_at[cell], True
                        for i in range(depth + 1):
                            vertices[path[i], _MATE], vertices[via[i], _MATE] = via[i], path[i]
                        break
                    cell = _any_near(unvisited, here, starts, masks, backwards)
                    arrived = cell != _NONE
                    if arrived:
                        _toggle(unvisited, cell)
                        via[depth] = vertex_at[cell]
                        path[depth + 1] = vertices[via[depth], _MATE]
                    depth += 1 if arrived else -1
        for u in range(n_first):
            matched[u] |= (vertices[u, _MATE] != _NONE) << level


@kernel
def _any_near(bitmap: Integers, cell: int, starts: Integers, masks: Integers, back: bool) -> int:
    for i in range(len(starts)):
        run = len(starts) - 1 - i if back else i
        bits = _read_run(bitmap, cell + starts[run]) & masks[run]
        if bits:
            return int(cell + starts[run] + trailing_zeros(bits))
    return _NONE


@kernel
def match_closest(
    vertices: Integers,
    vertex_at: NDArray[np.int32],
    bitmap: Integers,
    starts: Integers,
    masks: Integers,
    weights: Integers,
    order: Integers,
    scratch: Integers,
    n_levels: int,
    matched: Words,
) -> None:
    """As `match_most`, but find the matching of greatest weight. Vertices enter in `order`.

    The Hungarian method keeps a price on each vertex, such that two neighbours cost at least their
    pair's weight, and exactly that if they are matched. No price is below its floor, and an
    unmatched vertex's is at the floor. A vertex that comes or goes breaks this at one place only.
    """
    heap, seen, newcomers, orphans = scratch[0], scratch[1], scratch[2], scratch[3]
    changes = scratch[4]
    for i, v in enumerate(order):
        changes[i] = vertices[v, _WORD] ^ (vertices[v, _WORD] << 1)
    for level in range(n_levels):
        n_new = n_orphans = 0
        for i, v in enumerate(order):
            if (changes[i] >> level) & 1 == 0:
                continue
            if (vertices[v, _WORD] >> level) & 1:
                newcomers[n_new] = v
                n_new += 1
                continue
            _toggle(bitmap, vertices[v, _CELL])
            mate = vertices[v, _MATE]
            if mate != _NONE:
                vertices[v, _MATE] = vertices[mate, _MATE] = _NONE
                orphans[n_orphans] = mate
                n_orphans += 1
        # Newcomers go first, since a boundary that moved offers its orphans new mates close by.
        for i in range(n_new + n_orphans):
            v = newcomers[i] if i < n_new else orphans[i - n_new]
            if i < n_new:
                _toggle(bitmap, vertices[v, _CELL])
            # Until the second side starts to enter, a vertex has no neighbours.
            alone = level == 0 and (v < len(matched)) == (order[0] < len(matched))
            if vertices[v, _MATE] == _NONE and not alone:
                _settle(v, vertices, vertex_at, bitmap, starts, masks, weights, heap, seen)
        for v in range(len(matched), len(vertices)):
            if vertices[v, _MATE] != _NONE:
                matched[vertices[v, _MATE]] |= 1 << level


@kernel
def _read_run(bitmap: Integers, cell: int) -> int:
    return int(bitmap[(cell >> 5) + 1] >> (cell & 31))


@kernel
def _toggle(bitmap: Integers, cell: int) -> None:
    """Word k + 1 starts at cell 32k."""
    bitmap[(cell >> 5) + 1] ^= 1 << (cell & 31)
    bitmap[cell >> 5] ^= 1 << (SPAN + (cell & 31))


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
    vertices[root, _PRICE] = PAIR  # high enough for any neighbour; the search lowers it
    shortest, end = PAIR - vertices[root, _FLOOR], _NONE
    n_heap = n_seen = 0
    v, distance = root, 0
    while True:
        cell = vertices[v, _CELL] + across
        base = distance + vertices[v, _PRICE]
        for run in range(len(starts)):
            first = cell + starts[run]
            bits = _read_run(bitmap, first) & masks[run]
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
