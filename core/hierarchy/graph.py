"""The graph of a partition: regions are its nodes, and an arc is the border of two regions.

A crack is the side that two neighbouring pixels share. An arc is made of cracks.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.types import Floats

Indices = NDArray[np.int32]


@dataclass(frozen=True)
class RegionGraph:
    labels: Indices
    """(H, W): each pixel's region, from 0."""
    areas: NDArray[np.float64]
    """Each region's share of the image."""
    ends: Indices
    """(2, arcs): the regions that each arc divides."""
    lengths: NDArray[np.float64]
    """Each arc's number of cracks."""
    cracks: Indices
    """(2, cracks): flat pixel indices, in the order of the arc's ends."""
    crack_arcs: Indices

    def along_arcs(self, crack_values: Floats) -> NDArray[np.float64]:
        """Each arc's mean of a value given per crack."""
        return np.bincount(self.crack_arcs, crack_values, len(self.lengths)) / self.lengths


def region_graph(labels: Indices) -> RegionGraph:
    """The graph of (H, W) labels that count from 0 without gaps."""
    cracks = np.empty((2, 2 * labels.size), np.int32)
    cracks = cracks[:, : _list_cracks(labels.reshape(-1), labels.shape[1], cracks)]
    crack_arcs, ends = number_pairs(labels.take(cracks))
    areas = np.bincount(labels.reshape(-1)) / labels.size
    lengths = np.bincount(crack_arcs).astype(np.float64)
    return RegionGraph(labels, areas, ends, lengths, cracks, crack_arcs)


def number_pairs(pairs: Indices) -> tuple[Indices, Indices]:
    """Number the columns of (2, n) `pairs` so that equal ones agree, and list the distinct ones.

    Quick as long as few distinct pairs share their first entry.
    """
    pairs = np.ascontiguousarray(pairs, np.int32)
    numbers, earlier = np.empty((2, pairs.shape[1]), np.int32)
    distinct = np.empty_like(pairs)
    latest = np.full(pairs[0].max(initial=0) + 1, -1, np.int32)
    count = _number_pairs(pairs, latest, earlier, numbers, distinct)
    return numbers, distinct[:, :count].copy()


@kernel
def _list_cracks(labels: Indices, width: int, cracks: Indices) -> int:
    """The pixel of the later region comes first: a background has many later neighbours."""
    count = 0
    for start in range(0, len(labels), width):
        for step, stop in (
            (1, start + width - 1),
            (width, min(start + width, len(labels) - width)),
        ):
            for pixel in range(start, stop):
                ours, theirs = labels[pixel], labels[pixel + step]
                cracks[0, count] = pixel + step * (ours < theirs)
                cracks[1, count] = pixel + step * (ours >= theirs)
                count += ours != theirs
    return count


@kernel
def _number_pairs(
    pairs: Indices, latest: Indices, earlier: Indices, numbers: Indices, distinct: Indices
) -> int:
    """`latest` and `earlier` chain the distinct pairs that share their first entry."""
    count = 0
    for i in range(len(numbers)):
        first, second = pairs[0, i], pairs[1, i]
        number = latest[first]
        while number >= 0 and distinct[1, number] != second:
            number = earlier[number]
        if number < 0:
            distinct[0, count], distinct[1, count] = first, second
            earlier[count] = latest[first]
            latest[first] = count
            number = np.int32(count)
            count += 1
        numbers[i] = number
    return count
