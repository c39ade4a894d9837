"""Joint segmentation of a collection: fit on a sample of its windows, then apply to any image."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np

from seglab.core.errors import InputError
from seglab.core.joint.annealing import Annealing
from seglab.core.joint.divergences import Divergence
from seglab.core.joint.grid import most_probable
from seglab.core.joint.vocabulary import Vocabulary
from seglab.core.parallel import thread_map
from seglab.core.randomness import random_stream
from seglab.core.timing import stage
from seglab.core.types import Floats, Image, ImageSource, Labels, Mapper

_MOST_SAMPLED_IMAGES = 300


class Describer(Protocol):
    """A description of windows that is ready for any image. It pickles."""

    @property
    def min_side(self) -> int:
        """Detail beyond this shorter side goes unused."""

    @property
    def divergence(self) -> Divergence: ...

    def __call__(self, image: Image) -> list[Floats]:
        """A grid (rows, columns, D) for each vocabulary."""


@runtime_checkable
class Windows(Protocol):
    """The stage that is swapped: how windows are described."""

    def calibrate(
        self, images: Sequence[ImageSource], rng: np.random.Generator, mapper: Mapper
    ) -> Describer: ...


@dataclass(frozen=True)
class Segments:
    """Segment models common to a collection: `SharedSegments`."""

    describer: Describer
    vocabulary: Vocabulary
    """Of the describer's first grid."""

    def soft_map(self, image: Image, n_segments: int | None = None) -> Floats:
        """P(segment | patch), (rows, columns, segments); with `n_segments`, a coarser level."""
        return self.vocabulary.posterior(self.describer(image)[0], n_segments)

    def label_map(self, image: Image, n_segments: int | None = None) -> Labels:
        """Each pixel's most probable segment, (H, W)."""
        return most_probable(self.soft_map(image, n_segments), *image.shape[:2])

    def mixture(self, source: ImageSource) -> Floats:
        """P(segment | image)."""
        return shares(self.soft_map(source.read(self.describer.min_side)))


def shares(soft_map: Floats) -> Floats:
    """The mean of a (rows, columns, segments) map."""
    total = soft_map.sum(axis=(0, 1), dtype=np.float64)
    return np.asarray(total / total.sum())


def fit_segments(
    images: Sequence[ImageSource],
    windows: Windows,
    annealing: Annealing,
    n_windows: int,
    seed: int,
    mapper: Mapper,
) -> Segments:
    describer, (points, *_) = sample_windows(images, windows, n_windows, seed, mapper)
    return Segments(describer, *fit_vocabularies([points], [annealing], describer.divergence, seed))


def sample_windows(
    images: Sequence[ImageSource], windows: Windows, n_windows: int, seed: int, mapper: Mapper
) -> tuple[Describer, list[Floats]]:
    """The calibrated describer, and about `n_windows` cells (n, D) of each of its grids."""
    chosen = sampled_images(len(images), seed)
    with stage("windows"):
        describer = windows.calibrate(images, random_stream(seed, "calibration"), mapper)
        draw = partial(_windows_of, describer, -(-n_windows // len(chosen)), seed)
        drawn = mapper(draw, [(index, images[index]) for index in chosen])
        return describer, [np.concatenate(cells) for cells in zip(*drawn, strict=True)]


def sampled_images(n_images: int, seed: int) -> list[int]:
    """The images whose windows the segments are fitted to."""
    if not n_images:
        raise InputError("There are no images to segment.")
    order = random_stream(seed, "sampled images").permutation(n_images)
    return sorted(order[:_MOST_SAMPLED_IMAGES].tolist())


def sampled_cells(grid: Floats, count: int, seed: int, index: int) -> Floats:
    """At most `count` cells of one image's grid, (n, D)."""
    cells = grid.reshape(-1, grid.shape[-1])
    return cells[random_stream(seed, "sampled windows", index).permutation(len(cells))[:count]]


def fit_vocabularies(
    samples: Sequence[Floats], annealings: Sequence[Annealing], divergence: Divergence, seed: int
) -> list[Vocabulary]:
    def fit(index: int) -> Vocabulary:
        return annealings[index](samples[index], divergence, random_stream(seed, "anneal", index))

    with stage("annealing"):
        return list(thread_map(fit, range(len(samples))))


def _windows_of(
    describer: Describer, count: int, seed: int, item: tuple[int, ImageSource]
) -> list[Floats]:
    index, source = item
    grids = describer(source.read(describer.min_side))
    return [sampled_cells(grid, count, seed, index) for grid in grids]
