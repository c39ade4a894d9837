"""Arcs cut into short, nearly straight stretches, across which fields are compared."""

from dataclasses import dataclass

import numpy as np

from seglab.core.hierarchy.fields import Field
from seglab.core.hierarchy.graph import Indices, Tiling, number_pairs, sums_by
from seglab.core.types import Floats

_TILE = 8  # an arc of more than twice as many cracks is cut where it crosses this grid


@dataclass(frozen=True)
class Stretches:
    arcs: Indices
    """The arc that each stretch is part of."""
    shares: Floats
    """Its share of that arc's cracks."""
    centres: Field
    """(2, stretches): row and column, in pixels."""
    normals: Field
    """(2, stretches), of unit length."""

    def sides(self, distance: float, *, cell: int) -> tuple[Field, Field]:
        """Points so many pixels to either side of each centre, on a grid of `cell`² pixels."""
        centres, step = (self.centres + 0.5) / cell - 0.5, distance / cell * self.normals
        return centres + step, centres - step

    def along_arcs(self, values: Floats) -> Floats:
        """Each arc's mean of a value given per stretch."""
        return sums_by(self.arcs, self.shares * values)


def stretches_of(tiling: Tiling) -> Stretches:
    width = tiling.labels.shape[1]
    rows = tiling.cracks // width
    columns = tiling.cracks - rows * width
    tiles = rows[0] // _TILE * width + columns[0] // _TILE
    tiles *= (tiling.lengths > 2 * _TILE)[tiling.crack_arcs]
    # The tile comes first in a long arc's pairs, since a long arc may have very many tiles.
    firsts = np.where(tiles, len(tiling.lengths) + tiles, tiling.crack_arcs)
    numbers, (_, arcs) = number_pairs(np.stack([firsts, tiling.crack_arcs]))
    counts = np.bincount(numbers)
    centres = [np.bincount(numbers, ends[0] + ends[1]) / (2 * counts) for ends in (rows, columns)]
    # The cracks' own normals add up to the normal of the chord.
    chords = np.array([np.bincount(numbers, ends[1] - ends[0]) for ends in (rows, columns)])
    return Stretches(
        arcs,
        counts / tiling.lengths[arcs],
        np.array(centres, np.float32),
        (chords / np.maximum(np.hypot(*chords), 1)).astype(np.float32),
    )
