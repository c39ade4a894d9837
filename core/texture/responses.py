"""Texture and colour measurements at every pixel."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import gaussian_filter

from seglab.core.colour import to_lab
from seglab.core.types import Floats, Image

_FREQUENCIES = (0.36, 0.2, 0.11, 0.06)  # cycles a pixel
_BANDWIDTH = 0.35  # σ in log frequency
_ORIENTATIONS = 6
_ANGULAR_WIDTH = 0.55 * np.pi / _ORIENTATIONS
_SURROUNDS = (1, 3)  # σ in pixels
_MARGIN = 16  # mirrored pixels, which keep the transform from wrapping round
_FAINTEST = 0.05  # lightness; a weaker response is noise
_COLOUR_UNIT = 10  # brings CIELAB to the spread of the logarithms


def responses(image: Image) -> NDArray[np.float32]:
    """(measurements, H, W): the colour, the log amplitudes of log-Gabor filters (Field, 1987), and
    the log size and the sign of each pixel's contrast with its surround."""
    colour = to_lab(image)
    lightness = colour[0] if len(colour) == 3 else colour.mean(axis=0)
    lightness = lightness - lightness.mean()
    planes = [*(colour / _COLOUR_UNIT)]
    planes += [np.log(_FAINTEST + amplitude) for amplitude in _gabor_amplitudes(lightness)]
    for sigma in _SURROUNDS:
        contrast = lightness - gaussian_filter(lightness, sigma)
        size = _FAINTEST + np.abs(contrast)
        planes += [np.log(size), contrast / size]
    return np.array(planes, np.float32)


def _gabor_amplitudes(lightness: Floats) -> Iterator[Floats]:
    margins = [min(_MARGIN, side - 1) for side in lightness.shape]
    padding, inside = [], []
    for side, margin in zip(lightness.shape, margins, strict=True):
        padding.append((margin, fft.next_fast_len(side + 2 * margin) - side - margin))
        inside.append(slice(margin, margin + side))
    spectrum = fft.fft2(np.pad(lightness, padding, "reflect"))
    down, right = (fft.fftfreq(side).astype(np.float32) for side in spectrum.shape)
    radius, angle = np.hypot(down[:, None], right), np.arctan2(down[:, None], right)
    # Each wedge covers one side of the spectrum, so that the response's modulus is its envelope.
    wedges = [
        _bell((1 - np.cos(angle - turn * np.pi / _ORIENTATIONS)) / _ANGULAR_WIDTH**2)
        for turn in range(_ORIENTATIONS)
    ]
    for frequency in _FREQUENCIES:
        ring = spectrum * _bell(np.log(radius / frequency + 1e-9) ** 2 / (2 * _BANDWIDTH**2))
        for wedge in wedges:
            yield np.abs(fft.ifft2(ring * wedge, overwrite_x=True)[*inside])


def _bell(exponent: Floats) -> Floats:
    return np.asarray(np.exp(-np.minimum(exponent, 20)))  # denormal numbers are slow
