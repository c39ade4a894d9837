"""`wta_hierarchy`, and the two calls that run it."""

from functools import partial
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike

from seglab.core.hierarchy.consensus import Consensus
from seglab.core.hierarchy.cues import Cues
from seglab.core.hierarchy.enlarging import WORKING_PIXELS, enlarged, pyramid
from seglab.core.hierarchy.features import Picture, colour_features, picture_of, texture_features
from seglab.core.hierarchy.graph import Indices
from seglab.core.hierarchy.leaves import find_leaves
from seglab.core.hierarchy.merging import MergeCost, merge_regions
from seglab.core.hierarchy.tree import Levels, RegionTree
from seglab.core.hierarchy.walks import Walks
from seglab.core.hierarchy.words import Words, hashed_words
from seglab.core.images import check_image
from seglab.core.parallel import thread_map
from seglab.core.randomness import random_stream
from seglab.core.settings import Count, Fraction, Settings
from seglab.core.timing import stage
from seglab.core.types import Floats, Image, Labels, Segmentation

_MIDDLE_COST = 3.7  # the cost of a merge at level 0.5
_USUAL_PIXELS = 150_000


class WtaHierarchy(Settings):
    """Judge the borders of small regions by hashed words and random walks, then merge them."""

    level: Fraction = 0.5
    """Where the default partition is cut."""
    n_regions: Count | None = None
    """If given, the default partition has exactly this many regions."""
    n_leaves: Annotated[int, Meta(ge=1, le=65_535)] = 800
    """The regions at the finest level."""
    n_branches: Annotated[int, Meta(ge=1, le=2000)] = 350
    """The regions that are left when the walks and the consensus take over."""
    cues: Cues = Cues()
    merging: MergeCost = MergeCost()
    walks: Walks = Walks()
    consensus: Consensus = Consensus()
    max_pixels: Count = WORKING_PIXELS
    """A larger image is halved until it fits, and its regions are carried back along its edges."""

    def __call__(self, image: Image, seed: int) -> Segmentation:
        tree = self.hierarchy(image, seed)
        level = self.level if self.n_regions is None else None
        return Segmentation(tree.cut(n_regions=self.n_regions, level=level), tree)

    def hierarchy(self, image: Image, seed: int) -> RegionTree:
        with stage("features"):
            images = pyramid(image, self.max_pixels)
            picture = picture_of(images[-1])
        leaves, (colour, texture) = self._leaves_and_words(picture, seed)
        with stage("cues"):
            graph = self.cues.graph(leaves, picture, colour, texture)
        with stage("merging"):
            early = merge_regions(graph, self.merging, until=self.n_branches)
            branches = graph.contracted(early.regions_after())
        with stage("walks"):
            branches = self.walks.strengthened(branches, self.merging.contents)
        with stage("merging"):
            late = self.consensus.merges(branches, self.merging, random_stream(seed, "consensus"))
            merges = early.followed_by(late)
        with stage("enlarge"):
            leaves = enlarged(leaves, images)
        return RegionTree(leaves, merges, _levels(merges.costs, picture.relief.size))

    def _leaves_and_words(self, picture: Picture, seed: int) -> tuple[Indices, tuple[Words, Words]]:
        """Neither needs the other, so they run side by side."""
        tasks: list[Any] = [
            stage("leaves")(partial(find_leaves, picture, self.n_leaves)),
            stage("words")(partial(_words, picture, seed)),
        ]
        leaves, words = thread_map(lambda task: task(), tasks)
        return leaves, words


def _words(picture: Picture, seed: int) -> tuple[Words, Words]:
    colour = hashed_words(colour_features(picture), 3, 5, random_stream(seed, "colour"))
    texture = hashed_words(texture_features(picture), 4, 3, random_stream(seed, "texture"))
    return colour, texture


def _levels(costs: Floats, n_pixels: int) -> Levels:
    """A logistic function of the cost. A small image's histograms are noisy, and cost more."""
    middle = _MIDDLE_COST + 0.35 * np.log(max(_USUAL_PIXELS / n_pixels, 1))
    levels: Levels = np.exp(-np.logaddexp(0, middle - costs)).astype(np.float32)
    return levels


def segment_hierarchy(image: ArrayLike, *, random_state: int = 0) -> RegionTree:
    """The nested regions of an image: cut them with `.cut`, or export them with `.ucm2`.

    `image` is (H, W) or (H, W, channels), in uint8, uint16, or floats in 0–1. Three channels are
    read as sRGB.
    """
    return WtaHierarchy().hierarchy(check_image(image), random_state)


def segment(image: ArrayLike, *, n_regions: int | None = None, random_state: int = 0) -> Labels:
    """(H, W) labels of connected regions, from 0: as many as the image needs, or `n_regions`.

    It takes the same images as `segment_hierarchy`.
    """
    return WtaHierarchy(n_regions=n_regions)(check_image(image), random_state).labels
