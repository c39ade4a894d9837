"""The graph of a partition: regions are its nodes, and an arc is the border of two regions.

A crack is the side that two neighbouring pixels share. An arc is made of cracks.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.hierarchy.fields import Field
from seglab.core.types import Floats

type Indices = NDArray[np.int32]


@dataclass(frozen=True)
class RegionGraph:
    areas: Floats
    """Each region's share of the image."""
    contents: Field
    """(regions, d): means over each region, of colours or of histograms."""
    ends: Indices
    """(2, arcs): the regions that each arc divides."""
    lengths: Floats
    """Each arc's number of cracks."""
    strengths: Floats
    """How much each arc looks like a border."""

    def contracted(self, owners: Indices) -> RegionGraph:
        """The graph of larger regions, given the one that each of these lies in."""
        areas = sums_by(owners, self.areas)
        contents = np.zeros((len(areas), self.contents.shape[1]), np.float32)
        _add_rows(self.contents, (self.areas / areas[owners]).astype(np.float32), owners, contents)
        pairs = np.sort(owners[self.ends], axis=0)[::-1]
        kept = pairs[0] != pairs[1]
        arcs, ends = number_pairs(pairs[:, kept])
        lengths = sums_by(arcs, self.lengths[kept])
        strengths = sums_by(arcs, (self.strengths * self.lengths)[kept]) / lengths
        return RegionGraph(areas, contents, ends, lengths, strengths)


@dataclass(frozen=True)
class Tiling:
    """A partition's arcs as they lie in the image."""

    labels: Indices
    """(H, W): each pixel's region, from 0 without gaps."""
    ends: Indices
    lengths: Floats
    cracks: Indices
    """(2, cracks): flat pixel indices, in the order of the arc's ends."""
    crack_arcs: Indices

    def along_arcs(self, crack_values: Floats) -> Floats:
        """Each arc's mean of a value given per crack."""
        return sums_by(self.crack_arcs, crack_values) / self.lengths

    def graph(self, contents: Field, strengths: Floats) -> RegionGraph:
        areas = np.bincount(self.labels.reshape(-1)) / self.labels.size
        return RegionGraph(areas, contents, self.ends, self.lengths, strengths)


def tiling_of(labels: Indices) -> Tiling:
    cracks = np.empty((2, 2 * labels.size), np.int32)
    cracks = cracks[:, : _list_cracks(labels.reshape(-1), labels.shape[1], cracks)].copy()
    crack_arcs, ends = number_pairs(labels.take(cracks))
    return Tiling(labels, ends, np.bincount(crack_arcs).astype(np.float64), cracks, crack_arcs)


def sums_by(groups: Indices, values: Floats) -> Floats:
    return np.bincount(groups, values).astype(np.float64, copy=False)


def region_means(labels: Indices, planes: NDArray[np.number]) -> Field:
    """(regions, planes): the mean of each of (planes, H, W) over each region."""
    flat = labels.reshape(-1).astype(np.intp)
    sums = np.stack([np.bincount(flat, plane.reshape(-1)) for plane in planes], axis=1)
    return np.asarray(sums / np.bincount(flat)[:, None], np.float32)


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


@kernel
def _add_rows(rows: Field, shares: Field, owners: Indices, sums: Field) -> None:
    for i in range(len(rows)):
        row, total, share = rows[i], sums[owners[i]], shares[i]
        for c in range(len(row)):
            total[c] += share * row[c]
