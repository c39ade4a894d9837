"""Joint segmentation of a collection: fit on a sample of its windows, then apply to any image."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np

from seglab.core.errors import InputError
from seglab.core.joint.annealing import Annealing
from seglab.core.joint.divergences import Divergence
from seglab.core.joint.grid import most_probable, zone_shares
from seglab.core.joint.vocabulary import Vocabulary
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

    def __call__(self, image: Image) -> Floats:
        """The windows, (rows, columns, D), on a grid that spans the image."""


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
    level: int | None = None
    """The number of segments to which the hierarchy is cut, unless a call names another."""

    def soft_map(self, image: Image, n_segments: int | None = None) -> Floats:
        """P(segment | patch), (rows, columns, segments); with `n_segments`, at that level."""
        level = self.level if n_segments is None else n_segments
        return self.vocabulary.posterior(self.describer(image), level)

    def label_map(self, image: Image, n_segments: int | None = None) -> Labels:
        """Each pixel's most probable segment, (H, W)."""
        return most_probable(self.soft_map(image, n_segments), *image.shape[:2])

    def mixture(self, source: ImageSource) -> Floats:
        """P(segment | image)."""
        return zone_shares(self.soft_map(source.read(self.describer.min_side)))


def fit_segments(
    images: Sequence[ImageSource],
    windows: Windows,
    annealing: Annealing,
    n_windows: int,
    seed: int,
    mapper: Mapper,
) -> Segments:
    with stage("windows"):
        describer = calibrated(windows, images, seed, mapper)
        (points,) = sample_windows(images, partial(_one_grid, describer), n_windows, seed, mapper)
    with stage("annealing"):
        rng = random_stream(seed, "annealing")
        return Segments(describer, annealing(points, describer.divergence, rng))


def calibrated(
    windows: Windows, images: Sequence[ImageSource], seed: int, mapper: Mapper
) -> Describer:
    sample = [images[index] for index in sampled_images(len(images), seed)]
    return windows.calibrate(sample, random_stream(seed, "calibration"), mapper)


def sample_windows(
    images: Sequence[ImageSource],
    grids_of: Callable[[ImageSource], list[Floats]],
    n_windows: int,
    seed: int,
    mapper: Mapper,
    most_images: int = _MOST_SAMPLED_IMAGES,
) -> list[Floats]:
    """About `n_windows` cells, (n, D), of each of the grids that an image has."""
    chosen = sampled_images(len(images), seed, most_images)
    draw = partial(_windows_of, grids_of, -(-n_windows // len(chosen)), seed)
    drawn = mapper(draw, [(index, images[index]) for index in chosen])
    return [np.concatenate(cells) for cells in zip(*drawn, strict=True)]


def sampled_images(n_images: int, seed: int, most: int = _MOST_SAMPLED_IMAGES) -> list[int]:
    """The images whose windows the segments are fitted to."""
    if not n_images:
        raise InputError("There are no images to segment.")
    order = random_stream(seed, "sampled images").permutation(n_images)
    return sorted(order[:most].tolist())


def sampled_cells(grid: Floats, count: int, seed: int, index: int) -> Floats:
    """At most `count` cells of one image's grid, (n, D)."""
    cells = grid.reshape(-1, grid.shape[-1])
    return cells[random_stream(seed, "sampled windows", index).permutation(len(cells))[:count]]


def _one_grid(describer: Describer, source: ImageSource) -> list[Floats]:
    return [describer(source.read(describer.min_side))]


def _windows_of(
    grids_of: Callable[[ImageSource], list[Floats]],
    count: int,
    seed: int,
    item: tuple[int, ImageSource],
) -> list[Floats]:
    index, source = item
    return [sampled_cells(grid, count, seed, index) for grid in grids_of(source)]
