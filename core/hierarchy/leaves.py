"""The finest regions: watershed basins, merged until the coarse cues can afford them."""

import numpy as np

from seglab.core.hierarchy.fields import Field, blurred, slopes
from seglab.core.hierarchy.graph import Indices, region_graph
from seglab.core.hierarchy.merging import merge_regions
from seglab.core.regions import linked_regions


def gradient_magnitude(planes: Field, sigma: float) -> Field:
    """(H, W) length of the gradient of (channels, H, W) planes, smoothed at `sigma`."""
    squares = np.zeros(planes.shape[1:], np.float32)
    for plane in planes:
        for slope in slopes(blurred(plane[..., None], sigma)[..., 0]):
            squares += np.square(slope, out=slope)
    return np.sqrt(squares, out=squares)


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


def find_leaves(
    colour: Field, relief: Field, count: int, w: float = 0.2, p: float = 0.3
) -> Indices:
    graph = region_graph(basins(relief))
    flat = graph.labels.reshape(-1)
    means = np.stack([np.bincount(flat, plane.reshape(-1)) for plane in colour], axis=1)
    means /= graph.areas[:, None] * len(flat)
    strengths = graph.along_arcs(relief.take(graph.cracks).max(axis=0))
    merges = merge_regions(graph, strengths, means, w, p)
    return merges.regions_after(max(0, len(graph.areas) - count))[graph.labels]
