"""The window descriptions of `joint_multicue`. Each gets a vocabulary of its own."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

import numpy as np
from msgspec import Meta
from numpy.lib.stride_tricks import sliding_window_view

from seglab.core.joint.divergences import Divergence, KullbackLeibler, SquaredEuclidean
from seglab.core.joint.grid import pooled
from seglab.core.joint.measurements import PATCH, Measurements
from seglab.core.settings import Settings
from seglab.core.types import Floats, Image, ImageSource, Mapper

type Side = Annotated[int, Meta(ge=64, le=2048)]
type Weight = Annotated[float, Meta(ge=0, le=1000)]
type WholePatches = Annotated[int, Meta(ge=PATCH, le=256, multiple_of=PATCH)]

_FLAT = 0.5  # a gradient, in lightness a pixel, below which a window counts as mostly plain
# Of the means of L, a and b, then their deviations. Lightness varies most with the lighting.
_COLOUR_SCALES = np.array([0.5, 1, 1, 1, 2, 2], np.float32)
_COLOUR_IN_BLEND = 0.01


class Cue(Settings, ABC):
    divergence: ClassVar[Divergence] = KullbackLeibler()
    zones: ClassVar[tuple[int, int]] = (1, 1)
    """Segments are counted apart in this many zones from top to bottom, and from side to middle."""

    weight: Weight = 1.0
    """The vocabulary's share of the table, relative to the others. 0 leaves it out."""

    @abstractmethod
    def __call__(self, measured: Measurements) -> Floats:
        """The windows, (rows, columns, D)."""


class Colour(Cue):
    """The mean and the deviation of CIELAB's channels."""

    divergence = SquaredEuclidean()
    zones = (4, 1)

    size: Annotated[int, Meta(ge=4, le=256)] = 8

    def __call__(self, measured: Measurements) -> Floats:
        return measured.colours(self.size) * _COLOUR_SCALES


class Edges(Cue):
    """How a window's gradient divides among 3 scales and 8 orientations, whatever its contrast."""

    zones = (4, 1)

    size: WholePatches = 32

    def __call__(self, measured: Measurements) -> Floats:
        return _contrast_normalised(_pooled_orientations(measured, self.size))


class Grain(Cue):
    """As `Edges`, with the strongest orientation first, so that a turned texture stays the same."""

    size: WholePatches = 32

    def __call__(self, measured: Measurements) -> Floats:
        windows = _pooled_orientations(measured, self.size)
        count = windows.shape[-1]
        strongest = np.einsum("rclo->rco", windows).argmax(axis=-1)
        twice_round = np.concatenate([windows, windows], axis=-1)
        rows, columns = np.indices(strongest.shape, sparse=True)
        turned = sliding_window_view(twice_round, count, axis=-1)[rows, columns, :, strongest]
        return _contrast_normalised(turned)


class Patterns(Cue):
    """Rotation-invariant local binary patterns at 3 scales: spots, line ends, corners and edges.

    Ojala, Pietikäinen and Mäenpää, TPAMI 2002.
    """

    weight: Weight = 0.5
    size: WholePatches = 32

    def __call__(self, measured: Measurements) -> Floats:
        windows = pooled(measured.patterns(), self.size // PATCH, shifted_grid=False)
        return np.asarray(windows / windows[0, 0].sum())


class Shape(Cue):
    """Where the coarse gradients lie in a window of 4 × 4 patches, as in SIFT (Lowe, IJCV 2004)."""

    zones = (4, 2)

    def __call__(self, measured: Measurements) -> Floats:
        coarse = measured.gradients[:, :, -1]
        between = coarse[..., 1::2]
        eight_ways = coarse[..., ::2] + (between + np.roll(between, 1, axis=-1)) / 2
        windows = sliding_window_view(eight_ways, (4, 4), axis=(0, 1))
        return _contrast_normalised(windows.transpose(0, 1, 3, 4, 2))


class Blend(Cue):
    """Edges and colour in one vocabulary, on the shifted grid. These segments are shown."""

    divergence = SquaredEuclidean()

    weight: Weight = 0.5

    def __call__(self, measured: Measurements) -> Floats:
        edges = _contrast_normalised(_pooled_orientations(measured, 2 * PATCH, shifted_grid=True))
        colours = measured.colours(PATCH) * (_COLOUR_SCALES * _COLOUR_IN_BLEND)
        return np.dstack([np.sqrt(edges), colours])


class BlendWindows(Settings):
    """`Blend` as the one description of windows. It needs no calibration."""

    divergence: ClassVar[Divergence] = Blend.divergence

    side: Side = 256
    """Every image is scaled to this shorter side."""

    @property
    def min_side(self) -> int:
        return self.side

    def calibrate(
        self, images: Sequence[ImageSource], rng: np.random.Generator, mapper: Mapper
    ) -> Self:
        return self

    def __call__(self, image: Image) -> Floats:
        return Blend()(Measurements(image, self.side))


def _pooled_orientations(measured: Measurements, size: int, shifted_grid: bool = False) -> Floats:
    patches = measured.orientations
    windows = pooled(patches.reshape(*patches.shape[:2], -1), size // PATCH, shifted_grid)
    return windows.reshape(*windows.shape[:2], *patches.shape[2:])


def _contrast_normalised(gradients: Floats) -> Floats:
    """(rows, columns, ..., directions) as distributions, with a last bin for plainness."""
    rows, columns, *_, directions = gradients.shape
    flat = gradients.reshape(rows, columns, -1)
    plainness = np.full((rows, columns), _FLAT * flat.shape[2] / directions, np.float32)
    bins = np.dstack([flat, plainness])
    bins /= np.einsum("rcb->rc", bins)[..., None]
    return bins
