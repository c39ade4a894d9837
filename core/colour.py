"""Colour as the methods measure it."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.images import unit_floats
from seglab.core.types import Image

_XYZ_FROM_RGB = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
# Each row is divided by the white point, so that greys have no chroma.
_RELATIVE_XYZ = (_XYZ_FROM_RGB / _XYZ_FROM_RGB.sum(axis=1, keepdims=True)).astype(np.float32)
_KNEE = (6 / 29) ** 3  # CIELAB is linear below this
_CHUNK = 1024


def to_lab(image: Image) -> NDArray[np.float32]:
    """A checked (H, W, channels) image as planes (channels, H, W) on CIELAB's scale.

    Three channels are sRGB and give L (0–100), a and b. One channel gives L alone, equal to that of
    the same grey in RGB, whose a and b are exactly 0. Any other number is scaled to 0–100.
    """
    height, width, channels = image.shape
    if channels not in (1, 3):
        return np.multiply(unit_floats(image).transpose(2, 0, 1), 100, order="C")
    linear, lightness = _tables(np.iinfo(image.dtype).max)
    if channels == 1:
        return lightness.take(image.reshape(1, height, width))
    return _lab_of(image.reshape(-1), linear).reshape(3, height, width)


@cache
def _tables(top: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The linear light and the lightness of each sRGB level from 0 to `top`."""
    level = np.arange(top + 1) / top
    light = np.where(level > 0.04045, ((level + 0.055) / 1.055) ** 2.4, level / 12.92)
    linear = light.astype(np.float32)
    greys = np.arange(top + 1, dtype=np.min_scalar_type(top)).repeat(3)
    return linear, _lab_of(greys, linear)[0]


def _lab_of(samples: Image, linear: NDArray[np.float32]) -> NDArray[np.float32]:
    lab = np.empty((3, len(samples) // 3), np.float32)
    # One read-only view for every input, or the kernel would be compiled for both kinds.
    samples = samples.view()
    samples.flags.writeable = False
    _convert(samples, linear, _RELATIVE_XYZ, np.empty((3, _CHUNK), np.float32), lab)
    return lab


@kernel
def _convert(
    samples: Image,
    linear: NDArray[np.float32],
    matrix: NDArray[np.float32],
    scratch: NDArray[np.float32],
    lab: NDArray[np.float32],
) -> None:
    real = np.float32
    red, green, blue = scratch[0], scratch[1], scratch[2]
    for start in range(0, lab.shape[1], len(red)):
        size = min(len(red), lab.shape[1] - start)
        rgb = samples[3 * start :]
        for i in range(size):
            green[i] = linear[rgb[3 * i + 1]]
            # As differences from green, which are exactly 0 for a grey.
            red[i] = linear[rgb[3 * i]] - green[i]
            blue[i] = linear[rgb[3 * i + 2]] - green[i]
        for axis in range(3):
            out, of_red, of_blue = lab[axis, start:], matrix[axis, 0], matrix[axis, 2]
            for i in range(size):
                t = green[i] + of_red * red[i] + of_blue * blue[i]
                # The cube root by two of Halley's steps, which vectorise where cbrt does not.
                half_power = np.sqrt(abs(t))
                root = real(0.6) * np.sqrt(half_power) + real(0.4) * half_power
                for _ in range(2):
                    cube = root * root * root
                    root *= (cube + t + t) / (cube + cube + t)
                out[i] = root if t > real(_KNEE) else t * real(841 / 108) + real(4 / 29)
        x, y, z = lab[0, start:], lab[1, start:], lab[2, start:]
        for i in range(size):
            fx, fy, fz = x[i], y[i], z[i]
            x[i] = real(116) * (fy - real(4 / 29))
            y[i] = real(500) * (fx - fy)
            z[i] = real(200) * (fy - fz)
