"""The small pictures that a run stores for each image, so that a report recomputes nothing."""

import io
from collections.abc import Sequence

import numpy as np
import PIL.Image
from PIL.Image import Image as Picture

from seglab.core.types import Annotation, Floats, Image, Labels
from seglab.reports.pictures import picture, region_borders, resampled, with_borders

SIDE = 320
MAX_IMAGES = 200


def shown_images(n_images: int) -> set[int]:
    """The same evenly spaced ones in every run on a data set."""
    shown = min(n_images, MAX_IMAGES)
    return {index * n_images // shown for index in range(shown)}


def segmentation_tiles(
    image: Image, annotations: Sequence[Annotation], labels: Labels, ucm2: Floats | None
) -> dict[str, bytes | None]:
    """A JPEG `photo`, and grey PNGs of its size in which 0 is no border.

    `truth` is the share of annotators who drew a border, `borders` the default partition's, and
    `levels` the level, times 255, at which a hierarchy's border vanishes.
    """
    photo = picture(image, SIDE)
    drawn = [_borders(annotation.labels, photo.size) for annotation in annotations]
    return {
        "photo": jpeg(photo),
        "truth": _png(np.mean(drawn, axis=0)) if drawn else None,
        "borders": _png(_borders(labels, photo.size)),
        "levels": None if ucm2 is None else _png(_strongest(ucm2[2::2, 2::2], photo.size)),
    }


def tile_overlay(tiles: dict[str, bytes | None], labels: Labels) -> Picture:
    return with_borders(PIL.Image.open(io.BytesIO(tiles["photo"] or b"")), labels)


def jpeg(photo: Picture) -> bytes:
    buffer = io.BytesIO()
    photo.save(buffer, "JPEG", quality=75)
    return buffer.getvalue()


def _png(strength: Floats) -> bytes:
    buffer = io.BytesIO()
    grey = np.ceil(strength * 255).astype(np.uint8)
    PIL.Image.fromarray(grey).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def _borders(labels: Labels, size: tuple[int, int]) -> Floats:
    return region_borders(resampled(labels, size)).astype(np.float32)


def _strongest(strength: Floats, size: tuple[int, int]) -> Floats:
    """Reduced by the maximum, which keeps thin lines whole."""
    for axis, new in enumerate(size[::-1]):
        strength = np.maximum.reduceat(strength, np.arange(new) * strength.shape[axis] // new, axis)
    return strength
