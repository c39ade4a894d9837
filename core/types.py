"""What methods take and give: the contracts between `core` and the other folders."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

type Image = NDArray[Any]
"""(H, W, channels), uint8 or uint16, as `check_image` returns it. Three channels are sRGB."""
type Labels = NDArray[np.integer[Any]]
"""Whole numbers from 0: (H, W) for regions, (N,) for clusters."""
type Floats = NDArray[np.floating[Any]]
type Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Annotation:
    """One person's partition of an image, or a generated image's exact one."""

    labels: Labels
    boundaries: Mask | None = None
    """As stored by Berkeley. `None`: derived from the labels."""
    ignored: Mask | None = None
    """Pixels that no score counts."""


class Hierarchy(Protocol):
    """Nested partitions of one image, at levels from 0 (finest) to 1 (one region)."""

    def cut(self, *, n_regions: int | None = None, level: float | None = None) -> Labels:
        """The partition into exactly `n_regions` connected regions, or the one at `level`."""

    def ucm2(self) -> Floats:
        """Berkeley's (2H + 1, 2W + 1) ultrametric contour map."""


@dataclass(frozen=True)
class Segmentation:
    """A segmenter's answer for one image."""

    labels: Labels
    """The partition at the method's default level."""
    hierarchy: Hierarchy | None = None
    probabilities: Floats | None = None
    """(H, W, classes)."""


@runtime_checkable
class Segmenter(Protocol):
    def __call__(self, image: Image, seed: int) -> Segmentation: ...


@runtime_checkable
class Multiscale(Protocol):
    """A segmenter with a scale parameter, whose ODS is taken over a list of partitions."""

    def partitions(self, image: Image, seed: int) -> list[Labels]:
        """From fine to coarse, and equally many for every image."""


class Mapper(Protocol):
    """The seam for work over many images: a lazy, ordered `map`, here or on a cluster.

    The function and the items must pickle.
    """

    def __call__[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item], /
    ) -> Iterator[Result]: ...


class ImageSource(Protocol):
    """An image that is read when needed."""

    def read(self, min_side: int | None = None) -> Image:
        """The upright image. With `min_side`, the source may save time by giving a reduced one
        whose shorter side is at least that long."""


class SharedSegments(Protocol):
    """Segment models common to a collection. They apply to any image."""

    def soft_map(self, image: Image) -> Floats:
        """P(segment | patch), as (rows, columns, segments), on a grid that spans the image."""

    def label_map(self, image: Image) -> Labels:
        """Each pixel's most probable segment, (H, W)."""


@dataclass(frozen=True)
class Description:
    """A collection as a clusterer sees it, before the number of clusters matters."""

    table: Floats
    """One row per image."""
    is_distribution: bool = True
    """Whether a row is P(M | image), so that I(C;M)/I(I;M) is defined."""
    segments: SharedSegments | None = None
    mixtures: Floats | None = None
    """Each image's share of each of `segments`, (N, segments)."""
    curves: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    """Named tables, column by column, such as `distortion_rate` and `split_tree`."""


@dataclass(frozen=True)
class Clustering:
    """A clusterer's answer for a collection."""

    labels: Labels
    distances: Floats
    """From each image to its cluster's centre: the least is the most typical."""
    curves: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    """Named tables, such as `information` over k where k was chosen."""


@runtime_checkable
class Clusterer(Protocol):
    """Two steps, so that a sweep over the number of clusters shares the first."""

    def describe(self, images: Sequence[ImageSource], seed: int, mapper: Mapper) -> Description: ...

    def group(self, description: Description, k: int | None, seed: int) -> Clustering:
        """Divide into `k` clusters, or into a number chosen from the data if `k` is `None`."""
