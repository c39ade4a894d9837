"""The annealing of joint segmentation, applied to the windows of one image."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, maximum_filter, minimum_filter

from seglab.core.hierarchy.enlarging import WORKING_PIXELS, enlarged, pyramid
from seglab.core.joint.annealing import Annealing
from seglab.core.joint.divergences import SquaredEuclidean
from seglab.core.joint.vocabulary import Table, Vocabulary
from seglab.core.randomness import random_stream
from seglab.core.settings import Positive, Settings
from seglab.core.texture.discriminants import fit_discriminants, slow_features
from seglab.core.texture.responses import responses
from seglab.core.timing import stage
from seglab.core.types import Floats, Image, Labels, Mask, Segmentation
from seglab.core.walk.features import PixelLimit, feature_steps, pixel_features
from seglab.core.walk.walker import lattice_weights, random_walk

MOST_CHOSEN = 16

_LEAST_CELLS = 48**2  # a small image gets smaller cells, to have enough windows
_WINDOW = 1.25  # σ in cells
_DETAIL = 0.5  # σ in cells of the measurements that are classified
_VOTE = 1.25  # σ in cells of the neighbourhood that decides a label
_LOUDEST_VOTE = 5  # nats; so capped, a distinctive texture cannot push its border outwards
_EDGE_SMOOTHING = 1.0
_EDGE_BETA = 1.5


class TextureSegmenter(Settings):
    """Cluster an image's windows into textures, then move the borders to the pixel."""

    n_regions: Annotated[int, Meta(ge=1, le=64)] | None = None
    """Textures, which need not be connected. `None`: from the distortion–rate curve."""
    split_cost: Positive = 1.8
    """Where the number is chosen, a larger cost gives fewer."""
    cell: Annotated[int, Meta(ge=1, le=64)] = 8
    """Pixels between windows. A window is about four cells wide."""
    refinements: Annotated[int, Meta(ge=0, le=100)] = 5
    """Rounds of fitting discriminants to the cells' labels and labelling the cells again."""
    reach: Annotated[int, Meta(ge=0, le=100)] = 5
    """Pixels by which the random walker may move a border onto an edge."""
    max_pixels: PixelLimit = WORKING_PIXELS

    def __call__(self, image: Image, seed: int) -> Segmentation:
        with stage("features"):
            images = pyramid(image, self.max_pixels)
            pixels = responses(images[-1])
            cell = int(np.clip(np.sqrt(pixels[0].size / _LEAST_CELLS), 1, self.cell))
            cells = _cell_means(pixels, cell)
            slow, interior = slow_features(_blurred(cells, _WINDOW))
        with stage("annealing"):
            labels = self._anneal(np.moveaxis(slow, 0, 2), interior, seed)
        with stage("borders"):
            detail = _blurred(cells, _DETAIL)
            for _ in range(self.refinements):
                labels = _vote(_likelihoods(detail, *fit_discriminants(detail, labels)), _VOTE)
            likelihoods = _likelihoods(pixels, *fit_discriminants(detail, labels))
            labels = _vote(_blurred(likelihoods, _DETAIL * cell), _DETAIL * cell)
        with stage("walk"):
            return Segmentation(enlarged(self._snapped(labels, images[-1]), images))

    def _anneal(self, windows: Floats, interior: Mask, seed: int) -> Labels:
        def fit(count: int) -> Vocabulary:
            annealing = Annealing(n_segments=count, search="plain", final_sweeps=10)
            return annealing(windows[interior], SquaredEuclidean(), random_stream(seed, "texture"))

        count = self.n_regions or self._count(fit(MOST_CHOSEN).distortion_rate)
        return np.asarray(fit(count).posterior(windows.astype(np.float32)).argmax(axis=2))

    def _count(self, curve: Table) -> int:
        """Where the curve flattens: the point with the least distortion + slope · rate."""
        distortion, rate = np.array(curve["distortion"]), np.array(curve["rate"])
        # The geometric mean of the variance within a texture, which is 1, and that of all windows.
        slope = self.split_cost * np.sqrt(distortion[0])
        return int(curve["n_segments"][np.argmin(distortion + slope * rate)])

    def _snapped(self, labels: Labels, image: Image) -> NDArray[np.int32]:
        """Let a walker over colour edges decide the pixels within reach of a border."""
        side = 2 * self.reach + 1
        is_inside = maximum_filter(labels, side) == minimum_filter(labels, side)
        is_inside |= ~np.isin(labels, labels[is_inside])  # a thin texture stays as it is
        steps = feature_steps(pixel_features(image, _EDGE_SMOOTHING, chroma=1))
        walk = random_walk(*lattice_weights(*steps, _EDGE_BETA), is_inside * (labels + 1))
        return np.asarray(walk.argmax(axis=2), np.int32)


def _cell_means(pixels: Floats, cell: int) -> Floats:
    """Means over squares of `cell` pixels, which are cut short at the far edges."""
    for axis in (1, 2):
        starts = np.arange(0, pixels.shape[axis], cell)
        sizes = np.diff(starts, append=pixels.shape[axis])
        pixels = np.add.reduceat(pixels, starts, axis) / np.expand_dims(sizes, (0, 3 - axis))
    return pixels


def _blurred(planes: Floats, sigma: float) -> Floats:
    return np.asarray(gaussian_filter(planes, sigma, axes=(1, 2), truncate=3))


def _likelihoods(planes: Floats, weights: Floats, offsets: Floats) -> Floats:
    products = np.tensordot(weights.astype(planes.dtype), planes, 1)
    products += offsets[:, None, None]
    return products


def _vote(likelihoods: Floats, sigma: float) -> Labels:
    regrets = np.minimum(likelihoods.max(axis=0) - likelihoods, _LOUDEST_VOTE)
    return np.asarray(_blurred(regrets, sigma).argmin(axis=0))
