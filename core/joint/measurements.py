"""What the cues of `joint_multicue` measure in one image."""

import numpy as np
from numpy.typing import NDArray

from seglab.core.colour import to_lab
from seglab.core.compiled import kernel, vector_kernel
from seglab.core.joint.grid import patch_histograms
from seglab.core.joint.pictures import rescaled, resized
from seglab.core.types import Floats, Image

PATCH = 16
"""A patch's side in pixels."""
DIRECTIONS = 16
"""Of the gradient, around the full circle."""
_LEVELS = 3
_ROW_STEPS = 3, 2, 1  # at the finer levels, a sample of the rows gives the same patterns
_LEAST_SIDE = 4 * PATCH
_CENSUS_MARGIN = np.float32(1)  # of lightness: a smaller step is noise
_SEVERAL_RUNS = 9  # the code of neighbours that are not one run
_PATTERNS = 10


class Measurements:
    def __init__(self, image: Image, side: int) -> None:
        """The image is scaled, up or down, to a shorter side of `side` pixels."""
        image = rescaled(image, side, side)
        image = resized(image, *(max(length, _LEAST_SIDE) for length in image.shape[:2]))
        self._lab = to_lab(image)
        self._rows, self._columns = (length // PATCH for length in image.shape[:2])
        self._pyramid = [self._lab[0]]
        for _ in range(_LEVELS - 1):
            self._pyramid.append(np.empty([n // 2 for n in self._pyramid[-1].shape], np.float32))
            _halve(*self._pyramid[-2:])
        sums = np.zeros((_LEVELS, self._rows, self._columns, DIRECTIONS), np.float32)
        for plane, level_sums in zip(self._pyramid, sums, strict=True):
            _add_gradients(plane, np.empty((2, plane.shape[1] - 2), np.float32), level_sums)
        self.gradients: Floats = np.ascontiguousarray(sums.transpose(1, 2, 0, 3))
        """(rows, columns, levels, directions): each patch's mean gradient of lightness."""
        half = DIRECTIONS // 2
        self.orientations: Floats = self.gradients[..., :half] + self.gradients[..., half:]
        """(rows, columns, levels, directions / 2): the same, whichever side is the brighter."""

    def colours(self, size: int) -> Floats:
        """(rows, columns, 6): the mean and the deviation of L, a and b in patches of `size`."""
        rows, columns = (max(length // size, 1) for length in self._lab.shape[1:])
        moments = np.zeros((2, 3, rows, columns), np.float32)
        sums = np.empty((2, self._lab.shape[2]), np.float32)
        for channel, plane in enumerate(self._lab):
            _moments(plane, sums, moments[0, channel], moments[1, channel])
        return moments.reshape(6, rows, columns).transpose(1, 2, 0)

    def patterns(self) -> Floats:
        """(rows, columns, bins): histograms of the runs of brighter, then darker, neighbours."""
        histograms = []
        for plane, step in zip(self._pyramid, _ROW_STEPS, strict=True):
            codes = np.empty((2, (plane.shape[0] - 2) // step, plane.shape[1] - 2), np.uint8)
            _census(plane, step, codes)
            histograms += [patch_histograms(c, _PATTERNS, self._rows, self._columns) for c in codes]
        return np.dstack(histograms)


@kernel
def _halve(plane: Floats, half: Floats) -> None:
    for y in range(half.shape[0]):
        upper, lower = plane[2 * y], plane[2 * y + 1]
        for x in range(half.shape[1]):
            total = upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]
            half[y, x] = total * np.float32(0.25)


@kernel
def _add_gradients(plane: Floats, scratch: Floats, sums: Floats) -> None:
    """Share each inner pixel's Sobel gradient between the two nearest directions of its patch."""
    real = np.float32
    height, width = plane.shape[0] - 2, plane.shape[1] - 2
    rows, columns, _ = sums.shape
    lengths, turns = scratch[0], scratch[1]
    for row in range(rows):
        top, bottom = row * height // rows, (row + 1) * height // rows
        for y in range(top, bottom):
            above, level, below = plane[y], plane[y + 1], plane[y + 2]
            for x in range(width):
                falling, rising = below[x + 2] - above[x], above[x + 2] - below[x]
                right = falling + rising + real(2) * (level[x + 2] - level[x])
                down = falling - rising + real(2) * (below[x + 1] - above[x + 1])
                lengths[x] = np.sqrt(right * right + down * down) * real(1 / 8)
                # The angle in turns, to a third of a degree. Unlike arctan2, this vectorises.
                ratio = min(abs(right), abs(down)) / max(abs(right), abs(down), real(1e-20))
                turn = ratio * (real(0.125) + real(0.0434) * (real(1) - ratio))
                turn = real(0.25) - turn if abs(down) > abs(right) else turn
                turn = real(0.5) - turn if right < 0 else turn
                turns[x] = (real(1) - turn if down < 0 else turn) * real(DIRECTIONS)
            for column in range(columns):
                left, end = column * width // columns, (column + 1) * width // columns
                share = real(1) / real((bottom - top) * (end - left))
                histogram = sums[row, column]
                for x in range(np.uint32(left), np.uint32(end)):
                    direction = np.int32(turns[x])
                    length = lengths[x] * share
                    beyond = length * (turns[x] - real(direction))
                    histogram[direction & (DIRECTIONS - 1)] += length - beyond
                    histogram[(direction + 1) & (DIRECTIONS - 1)] += beyond


@vector_kernel
def _moments(plane: Floats, scratch: Floats, means: Floats, deviations: Floats) -> None:
    height, width = plane.shape
    rows, columns = means.shape
    sums, squares = scratch[0], scratch[1]
    for row in range(rows):
        top, bottom = row * height // rows, (row + 1) * height // rows
        for x in range(width):
            sums[x] = squares[x] = 0
        for y in range(top, bottom):
            for x in range(width):
                sums[x] += plane[y, x]
                squares[x] += plane[y, x] * plane[y, x]
        for column in range(columns):
            left, right = column * width // columns, (column + 1) * width // columns
            total = square = 0.0
            for x in range(left, right):
                total += sums[x]
                square += squares[x]
            count = (bottom - top) * (right - left)
            means[row, column] = total / count
            deviations[row, column] = np.sqrt(max(square / count - (total / count) ** 2, 0.0))


@kernel
def _census(plane: Floats, step: int, codes: NDArray[np.uint8]) -> None:
    """For every `step`th row: how many of 8 neighbours are brighter, and how many darker."""
    for y in range(codes.shape[1]):
        above, level, below = plane[step * y], plane[step * y + 1], plane[step * y + 2]
        for side, sign in enumerate((np.float32(1), np.float32(-1))):
            line = codes[side, y]
            for x in range(len(line)):
                bar = sign * level[x + 1] + _CENSUS_MARGIN
                a, b = sign * above[x] > bar, sign * above[x + 1] > bar
                c, d = sign * above[x + 2] > bar, sign * level[x + 2] > bar
                e, f = sign * below[x + 2] > bar, sign * below[x + 1] > bar
                g, h = sign * below[x] > bar, sign * level[x] > bar
                count = np.uint8(a + b + c + d + e + f + g + h)
                runs = (a > b) + (b > c) + (c > d) + (d > e) + (e > f) + (f > g) + (g > h) + (h > a)
                line[x] = count if np.uint8(runs) <= 1 else np.uint8(_SEVERAL_RUNS)
