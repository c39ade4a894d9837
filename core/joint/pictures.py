"""Images of any size and kind, brought to the form in which their windows are described."""

from dataclasses import dataclass

import numpy as np
import PIL.Image

from seglab.core.errors import InputError
from seglab.core.types import Image

_LONGEST_ASPECT = 4  # a longer panorama is reduced further, to bound its area


@dataclass(frozen=True)
class InMemory:
    """A checked array as an `ImageSource`."""

    image: Image

    def read(self, min_side: int | None = None) -> Image:
        return self.image


def rescaled(image: Image, most: int, least: int = 1) -> Image:
    """A grey or RGB image whose shorter side is brought within `least` to `most` pixels."""
    height, width, channels = image.shape
    if channels not in (1, 3):
        raise InputError(f"Images are clustered in grey or RGB, but one has {channels} channels.")
    side = min(height, width)
    wanted = min(max(side, least), most)
    scale = min(wanted / side, most * np.sqrt(_LONGEST_ASPECT / (height * width)))
    return resized(image, max(round(height * scale), 1), max(round(width * scale), 1))


def resized(image: Image, height: int, width: int) -> Image:
    if image.shape[:2] == (height, width):
        return image
    # Pillow is quickest on whole RGB images, but holds them in 8 bits only.
    is_rgb = image.shape[2] == 3 and image.dtype == np.uint8
    parts = (
        PIL.Image.fromarray(part) for part in ([image] if is_rgb else image.transpose(2, 0, 1))
    )
    bicubic = PIL.Image.Resampling.BICUBIC
    return np.dstack([np.asarray(part.resize((width, height), bicubic)) for part in parts])


def padded(image: Image, side: int) -> Image:
    """The image, mirrored outwards until both sides hold at least `side` pixels."""
    lacks = [max(side - length, 0) for length in image.shape[:2]]
    if not any(lacks):
        return image
    return np.pad(image, [*((n // 2, n - n // 2) for n in lacks), (0, 0)], mode="symmetric")
