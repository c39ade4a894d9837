"""The textures that mosaics are made of."""

import colorsys
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from seglab.core.types import Image
from seglab.datasets.digests import file_digest, text_digest
from seglab.datasets.images import read_image

# Four directions (`None`: all alike) and three wavelengths, so that twelve in a row all differ.
_DIRECTIONS = (0.0, np.pi / 2, np.pi / 4, None)
_WAVELENGTHS = (2.8, 5.6, 11.2)
_CONTRASTS = (38.0, 14.0, 24.0)
_GOLDEN_TURN = 0.381966


class Texture(Protocol):
    def patch(self, size: int, random: np.random.Generator) -> Image:
        """A random square of the texture, (size, size, channels) of uint8."""

    def digest(self) -> str: ...


@dataclass(frozen=True)
class NoiseTexture:
    """Tinted band-pass noise. Its number sets its direction, wavelength, contrast and hue."""

    number: int

    def patch(self, size: int, random: np.random.Generator) -> Image:
        direction = _DIRECTIONS[self.number % 4]
        frequency = 1 / _WAVELENGTHS[self.number % 3]
        down, right = np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size)
        gain = np.exp(-0.5 * ((np.hypot(down, right) / frequency - 1) / 0.25) ** 2)
        if direction is not None:
            gain *= np.cos(np.arctan2(down, right) - direction) ** 16
        waves = np.fft.irfft2(gain * np.fft.rfft2(random.normal(size=(size, size))), (size, size))
        waves *= _CONTRASTS[self.number // 12 % 3] / waves.std()
        waves += random.normal(scale=3, size=waves.shape)
        tint = 255 * np.array(colorsys.hls_to_rgb(self.number * _GOLDEN_TURN % 1, 0.5, 0.3))
        pixels: Image = (waves[..., None] + tint).clip(0, 255).round().astype(np.uint8)
        return pixels

    def digest(self) -> str:
        return text_digest(self.number, file_digest(Path(__file__)))


@dataclass(frozen=True)
class PhotographedTexture:
    """Crops of a photo, which is mirrored at its edges if it is too small."""

    path: Path

    def patch(self, size: int, random: np.random.Generator) -> Image:
        photo = read_image(self.path)
        lacking = [(0, max(0, size - side)) for side in photo.shape[:2]]
        photo = np.pad(photo, [*lacking, (0, 0)], mode="symmetric")
        top, left = (random.integers(side - size + 1) for side in photo.shape[:2])
        return photo[top : top + size, left : left + size]

    def digest(self) -> str:
        return file_digest(self.path)
