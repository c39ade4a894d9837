"""Nested dissection of a lattice (George, 1973): an order of elimination for each shape.

A line of pixels cuts a box across its longer side, and so on down to small boxes. Each box has a
*front*: first its own pixels (the line, or all of a smallest box), then its *ring*, the pixels that
touch it from outside. Once the two boxes inside are eliminated, only the front is coupled.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Indices = NDArray[np.int64]

_SMALLEST_BOX = 16  # pixels; at least 4, so that a cut leaves pixels on both sides


class Dissection(NamedTuple):
    """Per box, children before parents and the whole lattice last."""

    start: Indices
    """Where its front begins in `pixels` and `places`."""
    size: Indices
    """Of its front."""
    own: Indices
    """How many pixels it eliminates."""
    parent: Indices
    children: Indices
    """(boxes, 2), or -1 for a smallest box."""
    shelf: Indices
    """Boxes on one shelf are never needed at once, so they can share memory."""
    pixels: NDArray[np.uint32]
    """The fronts, as flat indices."""
    places: NDArray[np.uint32]
    """The place of a ring's pixel in the parent's front. It rises along each ring."""


@lru_cache(maxsize=2)  # a collection is mostly of one size, upright or on its side
def dissect(height: int, width: int) -> Dissection:
    """The boxes of an (H, W) lattice, worked out one generation at a time."""
    low, high = np.array([[0], [0]]), np.array([[height], [width]])  # (y and x, boxes)
    parent, path = np.array([-1]), np.array([0])  # a path has one bit for each choice of a side
    ring_box = ring_place = np.empty(0, np.int64)
    ring = np.empty((2, 0), np.int64)
    generations: list[tuple[Indices, ...]] = []
    fronts: list[Indices] = []
    first_box = 0
    while count := len(path):
        extent = high - low
        is_cut = extent.prod(axis=0) > _SMALLEST_BOX
        across = is_cut & np.array([extent[0] >= extent[1], extent[0] < extent[1]])
        own_low = np.where(across, low + extent // 2, low)
        own_box, own = _pixels_of(own_low, np.where(across, 1, extent))

        order = np.argsort(np.concatenate([own_box, ring_box]), kind="stable")
        box = np.concatenate([own_box, ring_box])[order]
        front = np.hstack([own, ring])[:, order]
        places = np.concatenate([np.zeros_like(own_box), ring_place])[order]
        fronts.append(np.array([front[0] * width + front[1], places], np.uint32))
        size = np.bincount(box)
        depth = np.full(count, len(generations))
        generations.append((size, np.bincount(own_box), parent, path, depth))

        # A child's ring is the part of this front that touches it.
        cut = np.flatnonzero(is_cut)
        low = np.hstack([low[:, cut], np.where(across, own_low + 1, low)[:, cut]])
        high = np.hstack([np.where(across, own_low, high)[:, cut], high[:, cut]])
        entry = np.tile(np.flatnonzero(is_cut[box]), 2)
        child = (is_cut.cumsum() - 1)[box[entry]] + np.repeat([0, len(cut)], len(entry) // 2)
        ring = front.take(entry, axis=1)
        gap = np.abs(ring - ring.clip(low.take(child, axis=1), high.take(child, axis=1) - 1))
        touches = gap.sum(axis=0) == 1
        entry, ring_box, ring = entry[touches], child[touches], ring[:, touches]
        ring_place = entry - (size.cumsum() - size)[box[entry]]
        parent = np.tile(first_box + cut, 2)
        path = np.concatenate([2 * path[cut], 2 * path[cut] + 1])
        first_box += count
    return _children_first(*map(np.concatenate, zip(*generations, strict=True)), np.hstack(fronts))


def _pixels_of(low: Indices, extent: Indices) -> tuple[Indices, Indices]:
    """The box and the (y, x) of each pixel of the boxes."""
    area = extent.prod(axis=0)
    box = np.repeat(np.arange(len(area)), area)
    within = np.arange(len(box)) - (area.cumsum() - area)[box]
    return box, low[:, box] + np.divmod(within, extent[1, box])


def _children_first(*columns: Indices) -> Dissection:
    size, own, parent, path, depth, fronts = columns
    order = np.lexsort((-depth, (path + 1) << (depth.max() - depth)))
    renumbered = np.argsort(order)
    children = np.full((len(order), 2), -1)
    children[renumbered[parent[1:]], path[1:] & 1] = renumbered[1:]
    # The two halves of the lattice have shelves of their own, since they run at the same time.
    half = path >> np.maximum(depth - 1, 0)
    shelf = 4 * depth + 2 * half + (path & 1)
    start = size.cumsum() - size
    return Dissection(
        start[order], size[order], own[order], renumbered[parent[order]], children, shelf[order],
        *fronts,
    )  # fmt: skip
