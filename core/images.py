"""The checked, canonical form of an image array."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seglab.core.errors import InputError
from seglab.core.types import Image

_ROUNDING_SLACK = 1e-4  # resampling leaves floats a hair outside 0–1


def check_image(image: ArrayLike) -> Image:
    """Return the picture as a contiguous (H, W, channels) array of uint8 or uint16.

    Takes (H, W) or (H, W, channels) of bool, uint8, uint16, or floats in 0–1. The result is uint8
    whenever that loses nothing, so the 8-bit, 16-bit and float forms of a picture come out equal.
    It may share memory with the input: never write to it.
    """
    pixels = np.asarray(image)
    if pixels.ndim not in (2, 3):
        raise InputError(f"An image has shape (H, W) or (H, W, channels), not {pixels.shape}.")
    if pixels.size == 0:
        raise InputError(f"The image is empty: its shape is {pixels.shape}.")
    pixels = np.atleast_3d(pixels)
    if pixels.dtype == np.bool_:
        pixels = pixels * np.uint8(255)
    elif pixels.dtype.kind == "f":
        pixels = _quantised(pixels)
    elif pixels.dtype.kind != "u" or pixels.dtype.itemsize > 2:
        raise InputError(
            f"The range of an image of type {pixels.dtype} is unclear. "
            "Convert it to uint8, to uint16, or to floats in 0–1."
        )
    if pixels.dtype.itemsize == 2:
        low_bytes = pixels.astype(np.uint8)
        pixels = low_bytes if np.array_equal(pixels >> 8, low_bytes) else pixels.astype(np.uint16)
    return np.ascontiguousarray(pixels)


def unit_floats(image: Image) -> NDArray[np.float32]:
    """A checked image as float32 in 0–1."""
    return np.divide(image, np.iinfo(image.dtype).max, dtype=np.float32)


def _quantised(pixels: NDArray[np.floating]) -> Image:
    low, high = pixels.min(), pixels.max()
    if not (np.isfinite(low) and np.isfinite(high)):
        raise InputError("The image holds NaN or infinite values.")
    if low < -_ROUNDING_SLACK or high > 1 + _ROUNDING_SLACK:
        raise InputError(
            f"A float image must lie in 0–1, but this one spans {low:g} to {high:g}. "
            "Scale it, or convert it to uint8 or uint16."
        )
    scaled = np.multiply(pixels, 65535, dtype=np.float32)
    quantised: Image = np.rint(scaled.clip(0, 65535, out=scaled), out=scaled).astype(np.uint16)
    return quantised
