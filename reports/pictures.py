"""Pictures of results, drawn with NumPy and Pillow alone."""

import io
from collections.abc import Sequence
from math import ceil, sqrt
from pathlib import Path

import numpy as np
import PIL.Image
from PIL.Image import Image as Picture
from PIL.Image import Resampling

from seglab.core.types import Image, Labels, Mask

_BORDER = (240, 228, 66)  # Okabe and Ito's yellow
_SIDE_PER_THICKENING = 450  # so that lines stay visible when a page shrinks the picture


def picture(image: Image, max_side: int | None = None) -> Picture:
    """An 8-bit RGB view of a checked image, shrunk to fit `max_side` and never enlarged.

    Unless there are three channels, it shows their mean.
    """
    height, width = image.shape[:2]
    scale = 1.0 if max_side is None else min(1.0, max_side / max(height, width))
    step = max(1, int(0.5 / scale))  # twice the final resolution is enough to average over
    pixels = np.atleast_3d(image)[::step, ::step]
    if pixels.dtype == np.uint16:
        pixels = (pixels >> 8).astype(np.uint8)
    if pixels.shape[2] != 3:
        pixels = pixels[..., 0] if pixels.shape[2] == 1 else pixels.mean(axis=2).astype(np.uint8)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    shrunk = PIL.Image.fromarray(pixels).resize(size, Resampling.HAMMING, reducing_gap=1)
    return shrunk.convert("RGB")


def overlay(image: Image, labels: Labels, max_side: int | None = None) -> Picture:
    """The image with its regions' borders, as yellow lines with a dark edge."""
    return with_borders(picture(image, max_side), labels)


def with_borders(photo: Picture, labels: Labels) -> Picture:
    """As `overlay`, for an RGB picture of any size."""
    pixels = np.array(photo)
    borders = region_borders(resampled(labels, photo.size))
    for _ in range(max(photo.size) // _SIDE_PER_THICKENING):
        borders = _thickened(borders)
    pixels[_thickened(borders)] //= 4
    pixels[borders] = _BORDER
    return PIL.Image.fromarray(pixels)


def spotlight(photo: Picture, mask: Mask) -> Picture:
    """An RGB picture, darkened and greyed outside the mask, which may have any resolution."""
    inside = resampled(mask, photo.size)
    dimmed = photo.convert("L").point(lambda grey: 20 + grey // 3).convert("RGB")
    lit = PIL.Image.composite(photo, dimmed, PIL.Image.fromarray(inside))
    return with_borders(lit, inside.astype(np.uint8))


def contact_sheet(
    images: Sequence[Image | Picture], cell: int = 128, columns: int | None = None, gap: int = 4
) -> Picture:
    """The images row by row on white, each fitted whole into a square of `cell` pixels."""
    columns = columns or max(1, ceil(sqrt(len(images))))
    pitch = cell + gap
    size = columns * pitch + gap, ceil(len(images) / columns) * pitch + gap
    sheet = PIL.Image.new("RGB", size, "white")
    for index, image in enumerate(images):
        tile = picture(np.asarray(image), cell)
        row, column = divmod(index, columns)
        left, top = (
            column * pitch + (cell - tile.width) // 2,
            row * pitch + (cell - tile.height) // 2,
        )
        sheet.paste(tile, (gap + left, gap + top))
    return sheet


def save_jpeg(photo: Picture, path: Path) -> None:
    """Write a picture for a page, and make its folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    encoded = io.BytesIO()  # given a file, Pillow can overlook a short write to a full disk
    photo.save(encoded, "JPEG", quality=85)
    path.write_bytes(encoded.getbuffer())


def resampled(values: Image, size: tuple[int, int]) -> Image:
    """Nearest-neighbour, to a Pillow size."""
    columns, rows = (
        (2 * np.arange(new) + 1) * old // (2 * new)
        for new, old in zip(size, values.shape[::-1], strict=True)
    )
    picked: Image = values[rows][:, columns]
    return picked


def region_borders(labels: Labels) -> Mask:
    borders = np.zeros(labels.shape, np.bool_)
    borders[:-1] = labels[:-1] != labels[1:]
    borders[:, :-1] |= labels[:, :-1] != labels[:, 1:]
    return borders


def _thickened(lines: Mask) -> Mask:
    thick = lines.copy()
    thick[1:] |= lines[:-1]
    thick[:, 1:] |= lines[:, :-1]
    return thick
