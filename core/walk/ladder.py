"""The common form of segmenters that have a scale parameter."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Annotated

import numpy as np
from msgspec import Meta

from seglab.core.hierarchy.enlarging import WORKING_PIXELS, enlarged, pyramid
from seglab.core.settings import Settings
from seglab.core.timing import stage
from seglab.core.types import Image, Labels, Segmentation
from seglab.core.walk.features import PixelLimit

type Factors = Annotated[
    tuple[Annotated[float, Meta(ge=1e-3, le=1e3)], ...], Meta(min_length=1, max_length=99)
]


class Ladder(Settings, ABC):
    """Gives a partition at its own scale, or at each of some multiples of it."""

    factors: Factors = (0.5, 0.7, 1.0, 1.5, 2.5)
    """The multiples that `partitions` runs through."""
    max_pixels: PixelLimit = WORKING_PIXELS

    @abstractmethod
    def at_scales(self, image: Image, factors: list[float], seed: int) -> Iterable[Labels]:
        """Labels from 0, none skipped, for each factor. A larger factor gives larger regions."""

    def __call__(self, image: Image, seed: int) -> Segmentation:
        return Segmentation(self._full_size(image, [1.0], seed)[0])

    def partitions(self, image: Image, seed: int) -> list[Labels]:
        return self._full_size(image, sorted(self.factors), seed)

    def _full_size(self, image: Image, factors: list[float], seed: int) -> list[Labels]:
        with stage("segment"):
            images = pyramid(image, self.max_pixels)
            maps = list(self.at_scales(images[-1], factors, seed))
        with stage("enlarge"):
            return [enlarged(each.astype(np.int32), images) for each in maps]
