"""What a segmenter has to beat: three of scikit-image's, and two that ignore the picture.

The first three see the same CIELAB features as our own methods, so they take any number of channels
and any bit depth.
"""

import warnings
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray
from skimage import segmentation

from seglab.core.randomness import random_stream
from seglab.core.settings import CountOrZero, Positive, Settings
from seglab.core.types import Image, Labels, Segmentation
from seglab.core.walk.features import Chroma, PixelLimit, Smoothing, pixel_features
from seglab.core.walk.ladder import Factors, Ladder

type RegionCount = Annotated[int, Meta(ge=1, le=10**9)]


class Felzenszwalb(Ladder):
    """Felzenszwalb and Huttenlocher, "Efficient Graph-Based Image Segmentation", IJCV 2004."""

    scale: Positive = 300.0
    """The paper's k, for lightness in 0–255. It and `min_size` are the scale parameter."""
    min_size: Annotated[CountOrZero, Meta(le=10**9)] = 400
    smoothing: Smoothing = 0.9
    chroma: Chroma = 1.0

    def at_scales(self, image: Image, factors: list[float], seed: int) -> Iterator[Labels]:
        features = _channels_last(image, self.smoothing, self.chroma) / 100
        for factor in factors:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Got image with third dimension")
                labels = segmentation.felzenszwalb(
                    features, self.scale * factor, sigma=0, min_size=round(self.min_size * factor)
                )
            yield labels


class Slic(Ladder):
    """Achanta et al., "SLIC Superpixels Compared to State-of-the-Art Superpixel Methods", 2012."""

    n_regions: RegionCount = 24
    """The centres that it starts from: the scale parameter."""
    compactness: Annotated[float, Meta(ge=1e-3, le=1e6)] = 8.0
    """The CIELAB difference that weighs as much as one step of the grid."""
    smoothing: Smoothing = 2.0
    chroma: Chroma = 1.0
    factors: Factors = (0.5, 1.0, 2.0, 4.0, 8.0)

    def at_scales(self, image: Image, factors: list[float], seed: int) -> Iterator[Labels]:
        features = _channels_last(image, self.smoothing, self.chroma)
        compactness = self.compactness / (np.ptp(features) or 1)  # slic divides by this range
        for factor in factors:
            count = max(1, round(self.n_regions / factor))
            yield segmentation.slic(features, count, compactness, convert2lab=False, start_label=0)


class Quickshift(Ladder):
    """Vedaldi and Soatto, "Quick Shift and Kernel Methods for Mode Seeking", ECCV 2008."""

    max_distance: Positive = 20.0
    """Longer links of the tree are cut: the scale parameter."""
    kernel_size: Annotated[float, Meta(ge=1, le=30)] = 5.0
    """The σ of the density estimate. The time grows with its square."""
    ratio: Annotated[float, Meta(gt=0, le=1e3)] = 0.7
    """The distance in pixels that one unit of CIELAB counts as."""
    smoothing: Smoothing = 0.0
    chroma: Chroma = 1.5
    factors: Factors = (0.35, 0.5, 0.7, 1.0, 1.4, 2.0)
    max_pixels: PixelLimit = 12_000
    """Regions as large as objects need a wide kernel, which only a reduced image makes cheap."""

    def at_scales(self, image: Image, factors: list[float], seed: int) -> Iterator[Labels]:
        # The tree does not depend on where it is cut, so one serves every scale.
        _, parents, lengths = segmentation.quickshift(
            _channels_last(image, self.smoothing, self.chroma),
            self.ratio,
            self.kernel_size,
            max_dist=np.inf,
            return_tree=True,
            convert2lab=False,
            rng=int(random_stream(seed, "ties").integers(2**31)),
        )
        parents, lengths = np.ravel(parents), np.ravel(lengths)
        for factor in factors:
            roots = np.where(lengths > self.max_distance * factor, np.arange(len(parents)), parents)
            while not np.array_equal(roots, higher := roots[roots]):
                roots = higher
            yield np.unique(roots, return_inverse=True)[1].reshape(image.shape[:2])


class Grid(Settings):
    """Equal cells, as square as their number allows."""

    n_regions: RegionCount = 12
    """Rounded to whole rows and columns."""
    factors: Factors = (0.125, 0.25, 0.5, 1.0, 2.0, 3.0, 6.0)
    """The multiples of a cell's area that `partitions` runs through."""

    def __call__(self, image: Image, seed: int) -> Segmentation:
        return Segmentation(_cells(image, self.n_regions))

    def partitions(self, image: Image, seed: int) -> list[Labels]:
        return [_cells(image, self.n_regions / factor) for factor in sorted(self.factors)]


class OneRegion(Settings):
    """The whole image. It shows what a score gives away for nothing."""

    def __call__(self, image: Image, seed: int) -> Segmentation:
        return Segmentation(np.zeros(image.shape[:2], np.int32))


def _channels_last(image: Image, smoothing: float, chroma: float) -> NDArray[np.float64]:
    return pixel_features(image, smoothing, chroma).transpose(1, 2, 0).astype(np.float64, order="C")


def _cells(image: Image, count: float) -> Labels:
    height, width = image.shape[:2]
    short, long = sorted((height, width))
    across = int(np.clip(round(np.sqrt(count * short / long)), 1, short))
    along = int(np.clip(round(count / across), 1, long))
    rows, columns = (across, along) if height <= width else (along, across)
    row, column = np.arange(height) * rows // height, np.arange(width) * columns // width
    return np.asarray(row[:, None] * columns + column, np.int32)
