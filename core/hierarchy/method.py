"""`wta_hierarchy`, and the two calls that run it."""

import numpy as np
from numpy.typing import ArrayLike

from seglab.core.colour import to_lab
from seglab.core.hierarchy.enlarging import enlarged, pyramid
from seglab.core.hierarchy.graph import Indices, region_graph
from seglab.core.hierarchy.leaves import find_leaves, gradient_magnitude
from seglab.core.hierarchy.merging import merge_regions
from seglab.core.hierarchy.tree import RegionTree
from seglab.core.images import check_image
from seglab.core.settings import Count, Fraction, Settings
from seglab.core.timing import stage
from seglab.core.types import Image, Segmentation


class WtaHierarchy(Settings):
    """Merge small regions by the strength of their borders."""

    level: Fraction = 0.4
    """Where the default partition is cut."""
    n_regions: Count | None = None
    """If given, the default partition has exactly this many regions."""
    n_leaves: Count = 1000
    max_pixels: Count = 400_000
    """A larger image is halved until it has at most this many pixels."""

    def __call__(self, image: Image, seed: int) -> Segmentation:
        tree = self.hierarchy(image, seed)
        level = self.level if self.n_regions is None else None
        return Segmentation(tree.cut(n_regions=self.n_regions, level=level), tree)

    def hierarchy(self, image: Image, seed: int) -> RegionTree:
        images = pyramid(image, self.max_pixels)
        with stage("leaves"):
            colour = to_lab(images[-1])
            relief = gradient_magnitude(colour, 1.0)
            graph = region_graph(find_leaves(colour, relief, self.n_leaves))
        with stage("merging"):
            strengths = graph.along_arcs(relief.take(graph.cracks).max(axis=0))
            merges = merge_regions(graph, strengths, np.zeros((len(graph.areas), 1)), 0.0, 0.2)
            levels = 1 - np.exp(-np.maximum.accumulate(merges.costs) / 8)
        return RegionTree(enlarged(graph.labels, images), merges, levels.astype(np.float32))


def segment_hierarchy(image: ArrayLike, *, random_state: int = 0) -> RegionTree:
    """The hierarchy of an image's regions."""
    return WtaHierarchy().hierarchy(check_image(image), random_state)


def segment(image: ArrayLike, *, n_regions: int | None = None, random_state: int = 0) -> Indices:
    """(H, W) labels of connected regions, from 0."""
    return WtaHierarchy(n_regions=n_regions)(check_image(image), random_state).labels
