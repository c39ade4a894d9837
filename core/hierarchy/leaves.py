"""The finest regions: watershed basins, merged until the coarse cues can afford them."""

import numpy as np

from seglab.core.hierarchy.features import Picture
from seglab.core.hierarchy.fields import Field, blurred
from seglab.core.hierarchy.graph import Indices, region_means, tiling_of
from seglab.core.hierarchy.merging import MergeCost, merge_regions
from seglab.core.regions import linked_regions

_BASIN_SIGMA = 0.7  # halves the number of basins, and so the time, at no loss
_COST = MergeCost(contents=0.25, enclosure=0, size=0.3)


def find_leaves(picture: Picture, count: int) -> Indices:
    """(H, W) labels of at most `count` connected regions."""
    tiling = tiling_of(basins(blurred(picture.relief, _BASIN_SIGMA)))
    strengths = tiling.along_arcs(picture.relief.take(tiling.cracks).max(axis=0))
    graph = tiling.graph(region_means(tiling.labels, picture.planes), strengths)
    return merge_regions(graph, _COST, count, histograms=False).regions_after()[tiling.labels]


def basins(relief: Field) -> Indices:
    """The watershed: each pixel drains to its lowest neighbour, or on a level up or to the left."""
    padded = np.pad(relief, 1, constant_values=np.inf)
    above, left = padded[:-2, 1:-1], padded[1:-1, :-2]
    below, right = padded[2:, 1:-1], padded[1:-1, 2:]
    lowest = np.minimum(np.minimum(above, left), np.minimum(np.minimum(below, right), relief))
    up = above == lowest
    leftward = (left == lowest) & ~up
    undecided = ~(up | leftward) & (lowest < relief)
    rightward = undecided & (right == lowest)
    down = undecided & ~rightward
    return linked_regions(down[:-1] | up[1:], rightward[:, :-1] | leftward[:, 1:])
