"""k-means on one vector per image: the baselines that know nothing of segments."""

from collections.abc import Sequence
from dataclasses import field
from typing import Annotated

import numpy as np
import PIL.Image
from msgspec import Meta

from seglab.core.bottleneck.choice import choose_k
from seglab.core.errors import InputError
from seglab.core.joint.dino_tokens import DinoTokens, unit_length
from seglab.core.joint.pictures import rescaled
from seglab.core.randomness import random_stream
from seglab.core.settings import Count, Settings
from seglab.core.timing import stage
from seglab.core.types import Clustering, Description, Floats, ImageSource, Mapper

type Bins = Annotated[int, Meta(ge=1, le=32)]
_SIDE = 256
_MOST_CHOSEN_CLUSTERS = 30


class GroupedByKMeans(Settings):
    n_init: Count = 10
    """Random starts, of which the best is kept."""

    def group(self, description: Description, k: int | None, seed: int) -> Clustering:
        """Fewer than `k` clusters come out if fewer rows differ."""
        table = description.table.astype(np.float64)
        if k is not None and not 1 <= k <= len(table):
            raise InputError(f"Cannot make {k} clusters of {len(table)} images.")
        distinct = len(np.unique(table, axis=0))
        with stage("kmeans"):
            if k is None:
                counts = range(1, min(distinct, _MOST_CHOSEN_CLUSTERS) + 1)
                errors = np.array(
                    [np.sum(_kmeans(table, n, 1, seed).distances ** 2) for n in counts]
                )
                explained = 1 - errors / max(errors[0], 1e-300)
                k = choose_k(explained, len(table), _MOST_CHOSEN_CLUSTERS)
            return _kmeans(table, min(k, distinct), self.n_init, seed)


class ColorKMeans(GroupedByKMeans):
    """k-means on each image's histogram of hue, saturation and value."""

    hues: Bins = 12
    saturations: Bins = 4
    values: Bins = 8
    power: Annotated[float, Meta(gt=0, le=1)] = 0.5
    """The histogram is raised to this. 0.5 gives the Hellinger distance, and 1 the Euclidean."""

    def describe(self, images: Sequence[ImageSource], seed: int, mapper: Mapper) -> Description:
        with stage("histograms"):
            table = np.array(list(mapper(self._histogram, images)))
        return Description(table, is_distribution=False)

    def _histogram(self, source: ImageSource) -> Floats:
        image = rescaled(source.read(_SIDE), _SIDE)
        high_bytes = (image >> 8 * (image.itemsize - 1)).astype(np.uint8)
        rgb = np.broadcast_to(high_bytes, (*image.shape[:2], 3))
        hsv = PIL.Image.fromarray(np.ascontiguousarray(rgb)).convert("HSV").split()
        sizes = self.hues, self.saturations, self.values
        codes = np.zeros(image.shape[:2], np.uint16)
        for plane, size in zip(hsv, sizes, strict=True):
            codes = codes * size + (np.asarray(plane, np.uint16) * size >> 8)
        counts = np.bincount(codes.ravel(), minlength=np.prod(sizes))
        return np.asarray((counts / codes.size) ** self.power, np.float32)


class DinoKMeans(GroupedByKMeans):
    """k-means on DINOv2's class token, scaled to unit length."""

    tokens: DinoTokens = field(default_factory=DinoTokens)

    def describe(self, images: Sequence[ImageSource], seed: int, mapper: Mapper) -> Description:
        with stage("tokens"):
            table = np.array([unit_length(tokens[0]) for tokens in mapper(self.tokens, images)])
        return Description(table, is_distribution=False)


def _kmeans(table: Floats, k: int, n_init: int, seed: int) -> Clustering:
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    state = int(random_stream(seed, "kmeans").integers(2**31))
    with threadpool_limits(1, user_api="openmp"):  # or sums would depend on the number of cores
        fitted = KMeans(k, n_init=n_init, random_state=state).fit(table)
    offsets = table - fitted.cluster_centers_[fitted.labels_]
    return Clustering(fitted.labels_, np.linalg.norm(offsets, axis=1))
