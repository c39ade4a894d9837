"""Kulkarni, Condessa and Kovačević, "Unsupervised Image Segmentation Using Comparative Reasoning
and Random Walks", as published."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from seglab.core.hierarchy.enlarging import WORKING_PIXELS, enlarged, pyramid
from seglab.core.randomness import random_stream
from seglab.core.regions import connected_regions
from seglab.core.settings import Fraction, NonNegative, Settings
from seglab.core.timing import stage
from seglab.core.types import Floats, Image, Labels, Segmentation
from seglab.core.walk.features import (
    Chroma,
    PixelLimit,
    Smoothing,
    feature_steps,
    pixel_features,
)
from seglab.core.walk.hashing import Codes, WTAHash
from seglab.core.walk.markers import MarkerRule, PosteriorMarkers
from seglab.core.walk.walker import lattice_weights, random_walk

_MARKERS_ADDED = 0.1  # in each later round, as a share of the first round's


class WTAWalk(Settings):
    """Hash the pixels, weigh the lattice by Hamming distance, and walk from drawn markers."""

    smoothing: Smoothing = 2.4
    chroma: Chroma = 2.6
    hash: WTAHash = WTAHash()
    distance: Literal["hamming", "euclidean"] = "hamming"
    """Between neighbours: of their codes, or of the features that were hashed."""
    beta: NonNegative = 4.0
    """An edge weighs exp(−β·d/γ), where γ is the mean of d over the image."""
    n_markers: Annotated[int, Meta(ge=1, le=10_000)] = 300
    """In the first round, placed uniformly."""
    markers: MarkerRule = PosteriorMarkers()
    max_rounds: Annotated[int, Meta(ge=1, le=100)] = 4
    """Later rounds add markers where the walker is least sure."""
    tolerance: Fraction = 0.02
    """Stop after a round that changes the class of at most this share of the pixels."""
    max_pixels: PixelLimit = WORKING_PIXELS

    def __call__(self, image: Image, seed: int) -> Segmentation:
        """Connected regions, and each class's probability at the size that was worked on."""
        with stage("features"):
            images = pyramid(image, self.max_pixels)
            features = pixel_features(images[-1], self.smoothing, self.chroma)
        with stage("hash"):
            codes = self.hash(features, random_stream(seed, "hash"))
        with stage("graph"):
            distances = _hamming(codes) if self.distance == "hamming" else feature_steps(features)
            down, right = lattice_weights(*distances, self.beta)
        probabilities, classes = self._walk(down, right, codes, random_stream(seed, "markers"))
        with stage("regions"):
            labels = enlarged(connected_regions(classes), images)
        return Segmentation(labels, probabilities=probabilities)

    def _walk(
        self, down: Floats, right: Floats, codes: Codes, rng: np.random.Generator
    ) -> tuple[Floats, Labels]:
        markers = np.zeros(codes.shape[1:], np.int32)
        spots = known = np.empty(0, np.int64)
        classes = np.full(markers.shape, -1)
        doubt, count = np.ones(markers.size), self.n_markers
        for _ in range(self.max_rounds):
            with stage("markers"):
                count = min(count, int(np.count_nonzero(doubt)))
                drawn = rng.choice(markers.size, count, replace=False, p=doubt / doubt.sum())
                spots = np.concatenate([spots, drawn])
                known = self.markers(codes.reshape(len(codes), -1)[:, spots], known, rng)
                markers.flat[spots] = known + 1
            with stage("walk"):
                probabilities = random_walk(down, right, markers)
                earlier, classes = classes, probabilities.argmax(axis=2)
                certainty = np.take_along_axis(probabilities, classes[..., None], axis=2)
                doubt = np.round(1 - certainty.ravel(), 9) ** 2  # rounding error is no doubt
            if np.mean(classes != earlier) <= self.tolerance or not doubt.any():
                break
            count = max(1, round(_MARKERS_ADDED * self.n_markers))
        return probabilities, classes


def _hamming(codes: Codes) -> tuple[Floats, Floats]:
    """The share of the hashes in which neighbours differ, downwards and to the right."""
    down, right = np.zeros_like(codes[0, 1:], np.uint16), np.zeros_like(codes[0, :, 1:], np.uint16)
    for code in codes:  # one at a time, to stay in the cache
        down += code[1:] != code[:-1]
        right += code[:, 1:] != code[:, :-1]
    return down / len(codes), right / len(codes)
