"""The window descriptions of the talk: histograms of wavelet subbands, or of colour."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt
from statistics import NormalDist
from typing import Annotated

import numpy as np
import pywt
from msgspec import Meta
from numpy.typing import NDArray

from seglab.core.colour import to_lab
from seglab.core.compiled import kernel
from seglab.core.joint.divergences import Divergence, KullbackLeibler
from seglab.core.joint.grid import patch_histograms, pooled
from seglab.core.joint.pictures import padded, rescaled
from seglab.core.settings import Count, SettingError, Settings
from seglab.core.types import Floats, Image, ImageSource, Mapper

_CALIBRATION_IMAGES = 100
_LEAST_DEVIATION = 0.01  # on Lab's scale: a filter's rounding errors are not texture


class BandWindows(Settings, ABC):
    """Overlapping square windows, each described by one histogram per band of the image.

    A band gets √(its values in a window) bins, of equal mass under a Gaussian fitted to the band
    over the collection.
    """

    size: Annotated[int, Meta(ge=2, le=256)] = 32
    """A window's side in pixels."""
    overlap: Count = 2
    """Windows step by size / overlap pixels, which is a patch's side. 1: no overlap."""
    shifted_grid: bool = True
    """Assign patches, by their mean distance over the windows that hold them; or else windows."""
    max_side: Annotated[int, Meta(ge=16, le=4096)] = 512
    """An image whose shorter side is longer is reduced to this."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.size < (least := self.overlap * max(self.strides())):
            raise SettingError("size", f"with this overlap and depth, {least} is the least")

    @abstractmethod
    def bands(self, image: Image) -> list[Floats]:
        """Planes that each span the image."""

    @abstractmethod
    def strides(self) -> list[int]:
        """Each band's pixels from one value to the next."""

    @abstractmethod
    def weights(self) -> list[float]:
        """Each band's weight in the distance."""

    def calibrate(
        self, images: Sequence[ImageSource], rng: np.random.Generator, mapper: Mapper
    ) -> BandHistograms:
        """Fit each band's Gaussian, on a sample of the collection."""
        chosen = np.sort(rng.permutation(len(images))[:_CALIBRATION_IMAGES])
        means, squares = np.mean(list(mapper(self._moments, [images[i] for i in chosen])), axis=0)
        deviations = np.sqrt(np.maximum(squares - means**2, _LEAST_DEVIATION**2))
        edges = []
        for mean, deviation, stride in zip(means, deviations, self.strides(), strict=True):
            n_bins = max(isqrt(self.size**2 // stride**2), 2)
            gaussian = NormalDist(mean, deviation)
            # Blank areas sit on the mean. The nudge keeps them clear of the middle edge.
            nudged = np.array(gaussian.quantiles(n_bins)) + _LEAST_DEVIATION / 8
            edges.append(nudged.astype(np.float32))
        return BandHistograms(self, tuple(edges))

    def prepared(self, image: Image) -> Image:
        return padded(rescaled(image, self.max_side), self.size)

    def _moments(self, source: ImageSource) -> Floats:
        bands = self.bands(self.prepared(source.read(self.max_side)))
        return np.array([[np.mean(band**power, dtype=float) for band in bands] for power in (1, 2)])


class WaveletWindows(BandWindows):
    """The detail subbands of the lightness's wavelet pyramid."""

    wavelet: str = "rbio2.2"
    """Any discrete filter of PyWavelets, such as `haar`, `db4` or `rbio3.1`."""
    levels: Annotated[int, Meta(ge=1, le=6)] = 3
    level_weight: Annotated[float, Meta(gt=0, le=1)] = 0.9
    """The weight of a level's subbands, relative to those of the next finer level."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.wavelet not in pywt.wavelist(kind="discrete"):
            raise SettingError("wavelet", f"PyWavelets has no discrete filter {self.wavelet!r}")

    def bands(self, image: Image) -> list[Floats]:
        low = to_lab(image)[0]
        bands = []
        for _ in range(self.levels):
            half = [(length + 1) // 2 for length in low.shape]
            low, details = pywt.dwt2(low, self.wavelet, mode="symmetric")
            # A long filter adds coefficients beyond both borders.
            top, left = ((full - kept) // 2 for full, kept in zip(low.shape, half, strict=True))
            inside = np.s_[top : top + half[0], left : left + half[1]]
            low = low[inside]
            bands += [detail[inside] for detail in details]
        return bands

    def strides(self) -> list[int]:
        return [2 ** (level + 1) for level in self._band_levels()]

    def weights(self) -> list[float]:
        return [self.level_weight**level for level in self._band_levels()]

    def _band_levels(self) -> list[int]:
        return [level for level in range(self.levels) for _ in range(3)]


class ColourWindows(BandWindows):
    """CIELAB's three planes."""

    def bands(self, image: Image) -> list[Floats]:
        lightness, *chroma = to_lab(image)
        return [lightness, *(chroma or [np.zeros_like(lightness)] * 2)]

    def strides(self) -> list[int]:
        return [1, 1, 1]

    def weights(self) -> list[float]:
        return [1, 1, 1]


@dataclass(frozen=True)
class BandHistograms:
    """Windows with their bins fixed: a `Describer`."""

    windows: BandWindows
    edges: tuple[Floats, ...]
    divergence: Divergence = KullbackLeibler()  # noqa: RUF009 (it is frozen)

    @property
    def min_side(self) -> int:
        return self.windows.max_side

    def __call__(self, image: Image) -> Floats:
        """The grid, (rows, columns, bins of all bands), whose cells sum to 1."""
        windows = self.windows
        image = windows.prepared(image)
        rows, columns = (length * windows.overlap // windows.size for length in image.shape[:2])
        weights = windows.weights()
        histograms = []
        for band, edges, weight in zip(windows.bands(image), self.edges, weights, strict=True):
            codes = np.zeros(band.shape, np.uint8)
            _digitise(band.ravel(), edges, codes.reshape(-1))
            counts = patch_histograms(codes, len(edges) + 1, rows, columns)
            histograms.append(counts * np.float32(weight / sum(weights)))
        return pooled(np.dstack(histograms), windows.overlap, windows.shifted_grid)


@kernel
def _digitise(values: Floats, edges: Floats, codes: NDArray[np.uint8]) -> None:
    """`np.digitize`, by comparisons that vectorise."""
    for edge in edges:
        for i in range(len(values)):
            codes[i] += np.uint8(values[i] >= edge)
