"""Taylor and Cowley, "Fast Segmentation via Randomized Hashing", BMVC 2009."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta

from seglab.core.randomness import random_stream
from seglab.core.regions import connected_regions
from seglab.core.types import Image, Labels
from seglab.core.walk.features import Chroma, Smoothing, pixel_features
from seglab.core.walk.hashing import draw_planes
from seglab.core.walk.ladder import Ladder


class TaylorCowley(Ladder):
    """One bit for each random plane; the locally commonest codes are the clusters' centres."""

    smoothing: Smoothing = 4.0
    """The scale parameter."""
    chroma: Chroma = 1.3
    n_bits: Annotated[int, Meta(ge=1, le=16)] = 16
    radius: Annotated[int, Meta(ge=0, le=16)] = 2
    """A centre is commoner than every code within this Hamming distance."""

    def at_scales(self, image: Image, factors: list[float], seed: int) -> Iterator[Labels]:
        for factor in factors:
            features = pixel_features(image, self.smoothing * factor, self.chroma)
            planes = draw_planes(features, self.n_bits, random_stream(seed, "planes"))
            codes = np.zeros(image.shape[:2], np.int64)
            for normal, offset in zip(planes.normals, planes.offsets, strict=True):
                codes = 2 * codes + (np.einsum("c,cyx->yx", normal, features) > offset)
            counts = np.bincount(codes.ravel(), minlength=2**self.n_bits)
            yield connected_regions(nearest_centres(counts, self.radius)[codes])


def nearest_centres(counts: Labels, radius: int) -> Labels:
    """For each of the 2ⁿ codes, the nearest local maximum of `counts` in Hamming distance.

    Ties go to the commoner code, and between equally common ones to the higher.
    """
    ranks = counts * len(counts) + np.arange(len(counts))

    def spread(values: Labels) -> Labels:
        """The largest value within one bit of each code."""
        largest = values.copy()
        for bit in range(len(counts).bit_length() - 1):
            flipped = values.reshape(-1, 2, 1 << bit)[:, ::-1].ravel()
            np.maximum(largest, flipped, out=largest)
        return largest

    highest: Labels = ranks
    for _ in range(radius):
        highest = spread(highest)
    nearest = np.where((highest == ranks) & (counts > 0), ranks, -1)
    while (nearest < 0).any():
        nearest = np.where(nearest < 0, spread(nearest), nearest)
    return nearest % len(counts)
