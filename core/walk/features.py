"""What the segmenters of this folder, and their baselines, see of a pixel."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from seglab.core.colour import to_lab
from seglab.core.types import Floats, Image
from seglab.core.walk.walker import MAX_PIXELS

type Smoothing = Annotated[float, Meta(ge=0, le=100)]
"""The σ of a Gaussian, in pixels."""
type Chroma = Annotated[float, Meta(ge=0, le=100)]
"""The weight of a and b beside L."""
type PixelLimit = Annotated[int, Meta(ge=1, le=MAX_PIXELS)]
"""A larger image is halved until it fits, and its labels are carried back along its edges."""


def pixel_features(image: Image, smoothing: float, chroma: float) -> NDArray[np.float32]:
    """Smoothed CIELAB planes, (channels, H, W)."""
    planes = to_lab(image)
    if len(planes) == 3:
        planes[1:] *= chroma
    smoothed: NDArray[np.float32] = gaussian_filter(planes, (0, smoothing, smoothing))
    return smoothed


def feature_steps(features: Floats) -> tuple[Floats, Floats]:
    """The Euclidean distances between neighbours, downwards and to the right."""
    down, right = (np.linalg.norm(np.diff(features, axis=axis), axis=0) for axis in (1, 2))
    return down, right
