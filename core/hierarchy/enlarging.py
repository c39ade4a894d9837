"""Large images: segment a reduced copy, then carry its regions back to the full size.

The regions are doubled in size again and again, and each time their borders slide to the edges of
the finer image. No move changes the topology, so a tree over the regions stays valid.
"""

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.hierarchy.fields import Field
from seglab.core.hierarchy.graph import Indices, region_means
from seglab.core.parallel import thread_map
from seglab.core.types import Image

WORKING_PIXELS = 400_000  # the default size to which segmenters reduce an image

_SWEEPS = 2  # each moves a border by at least a pixel where the colours call for it
_STIFFNESS = 0.02  # the colour distance, in full ranges, that one neighbour's vote is worth
_BAND = 256  # rows that one thread takes


def pyramid(image: Image, max_pixels: int) -> list[Image]:
    """The image and its halvings, down to the first that has at most `max_pixels`."""
    images = [image]
    while (image := images[-1]).shape[0] * image.shape[1] > max_pixels:
        height, width, channels = image.shape
        images.append(np.empty((-(-height // 2), -(-width // 2), channels), image.dtype))
        _halve(_read_only(image), images[-1])
    return images


def enlarged(labels: Indices, images: list[Image]) -> Indices:
    """Carry `labels` from the last image of a pyramid to the first."""
    if len(images) == 1:
        return labels
    colours = region_means(labels, images[-1].transpose(2, 0, 1))
    for image in reversed(images[:-1]):
        labels = _snapped(_doubled(labels, *image.shape[:2]), image, colours)
    return labels


def _doubled(labels: Indices, height: int, width: int) -> Indices:
    rows = labels.repeat(2, axis=1)[:, :width]
    doubled = np.empty((height, width), np.int32)
    doubled[::2], doubled[1::2] = rows, rows[: height // 2]
    return doubled


def _snapped(labels: Indices, image: Image, colours: Field) -> Indices:
    stiffness = _STIFFNESS * np.iinfo(image.dtype).max

    def slide(top: int) -> None:
        stop, ring = min(top + _BAND, len(labels)), np.empty(9, np.int32)
        _slide_borders(labels, _read_only(image), colours, stiffness, top, stop, ring)

    # Bands that run together never touch, so the result does not depend on the threads.
    for first in (0, _BAND):
        list(thread_map(slide, range(first, len(labels), 2 * _BAND)))
    return labels


def _read_only(image: Image) -> Image:
    """One kind of array for every input, or the kernels would be compiled for both."""
    view = image.view()
    view.flags.writeable = False
    return view


@kernel
def _halve(image: Image, half: Image) -> None:
    for y in range(half.shape[0]):
        upper, lower = image[2 * y], image[min(2 * y + 1, image.shape[0] - 1)]
        for x in range(half.shape[1]):
            left, right = 2 * x, min(2 * x + 1, image.shape[1] - 1)
            for c in range(half.shape[2]):
                total = upper[left, c] + upper[right, c] + lower[left, c] + lower[right, c]
                half[y, x, c] = (np.int64(total) + 2) >> 2


# The eight neighbours, clockwise from the one above.
_DOWN = np.array([-1, -1, 0, 1, 1, 1, 0, -1])
_RIGHT = np.array([0, 1, 1, 1, 0, -1, -1, -1])


@kernel
def _slide_borders(
    labels: Indices,
    image: Image,
    colours: NDArray[np.float32],
    stiffness: float,
    top: int,
    stop: int,
    ring: Indices,
) -> None:
    """Give each border pixel to the neighbouring region that suits its colour and surroundings."""
    height, width = labels.shape
    for sweep in range(_SWEEPS):
        for row in range(top, stop):
            y = top + stop - 1 - row if sweep % 2 else row
            above, here, below = labels[max(y - 1, 0)], labels[y], labels[min(y + 1, height - 1)]
            for column in range(width):
                x = width - 1 - column if sweep % 2 else column
                own = here[x]
                left, right = here[max(x - 1, 0)], here[min(x + 1, width - 1)]
                if not (own ^ above[x]) | (own ^ below[x]) | (own ^ left) | (own ^ right):
                    continue
                for i in range(8):
                    v, u = y + _DOWN[i], x + _RIGHT[i]
                    ring[i] = labels[v, u] if 0 <= v < height and 0 <= u < width else -1

                best, least = own, np.inf
                for side in range(-2, 8, 2):
                    rival = own if side < 0 else ring[side]
                    if rival < 0 or (side >= 0 and rival in (own, best)):
                        continue
                    cost = 0.0
                    for c in range(image.shape[2]):
                        cost += abs(image[y, x, c] - colours[rival, c])
                    cost /= image.shape[2]
                    for i in range(8):
                        cost -= stiffness * (ring[i] == rival)
                    if cost < least:
                        best, least = rival, cost
                if best == own:
                    continue

                # The region must stay in one piece, and in touch with each of its neighbours.
                pieces, in_touch = 0, True
                for side in range(0, 8, 2):
                    if ring[side] == own:
                        pieces += ring[side + 1] != own or ring[(side + 2) & 7] != own
                    elif ring[side] >= 0 and ring[side] != best:
                        touches = False
                        for i in range(8):
                            beside = ring[(i + 1) & 7] == own or ring[(i - 1) & 7] == own
                            touches |= beside and ring[i] == ring[side]
                        in_touch &= touches
                if pieces == 1 and in_touch:
                    here[x] = best
