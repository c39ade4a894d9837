"""Smoothing and sampling of fields: float32 arrays (H, W, channels)."""

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import vector_kernel

type Field = NDArray[np.float32]

_REACH = 2.5  # of a Gaussian, in units of σ


def blurred(field: Field, sigma: float) -> Field:
    """Gaussian smoothing. The border pixels repeat outwards."""
    radius = max(1, round(_REACH * sigma))
    taps = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    height, width, channels = np.atleast_3d(field).shape
    result = np.empty(field.shape, np.float32)
    _convolve(
        np.ascontiguousarray(field).reshape(height, -1),
        (taps / taps.sum()).astype(np.float32)[radius:],
        channels,
        np.empty((width + 2 * radius) * channels, np.float32),
        result.reshape(height, -1),
    )
    return result


def halved(field: Field) -> Field:
    """Means of 2×2 blocks. An odd side repeats its last line."""
    rows = field[::2].copy()
    rows[: len(field) // 2] += field[1::2]
    rows[len(field) // 2 :] *= 2
    blocks = rows[:, ::2].copy()
    blocks[:, : field.shape[1] // 2] += rows[:, 1::2]
    blocks[:, field.shape[1] // 2 :] *= 2
    blocks *= 0.25
    return blocks


def opposite_neighbours(plane: Field) -> list[tuple[Field, Field]]:
    """Each pixel's neighbours in four pairs: above and below, left and right, and diagonally."""
    padded = np.pad(plane, 1, mode="edge")
    before, same, after = slice(-2), slice(1, -1), slice(2, None)
    return [
        (padded[before, same], padded[after, same]),
        (padded[same, before], padded[same, after]),
        (padded[before, before], padded[after, after]),
        (padded[before, after], padded[after, before]),
    ]


def sampled(field: Field, points: Field) -> Field:
    """Bilinear samples, (n, channels), at `points`, (2, n). Outside, the border repeats."""
    samples = np.empty((points.shape[1], field.shape[2]), np.float32)
    _interpolate(field, np.ascontiguousarray(points, np.float32), samples)
    return samples


@vector_kernel
def _convolve(rows: Field, taps: Field, channels: int, line: Field, out: Field) -> None:
    """`taps` is the right half of a symmetric filter, and `line` one padded row of scratch."""
    height, size = rows.shape
    margin = (len(taps) - 1) * channels
    middle = line[margin:]
    for y in range(height):
        row, weight = rows[y], taps[0]
        for i in range(size):
            middle[i] = weight * row[i]
        for step in range(1, len(taps)):
            above, below = rows[max(y - step, 0)], rows[min(y + step, height - 1)]
            weight = taps[step]
            for i in range(size):
                middle[i] += weight * (above[i] + below[i])
        for i in range(margin):
            line[margin - 1 - i] = line[margin - 1 - i + channels]
            middle[size + i] = middle[size + i - channels]
        row, weight = out[y], taps[0]
        for i in range(size):
            row[i] = weight * middle[i]
        for step in range(1, len(taps)):
            left, right = line[margin - step * channels :], middle[step * channels :]
            weight = taps[step]
            for i in range(size):
                row[i] += weight * (left[i] + right[i])


@vector_kernel
def _interpolate(field: Field, points: Field, samples: Field) -> None:
    last_row, last_column = field.shape[0] - 1, field.shape[1] - 1
    for point in range(len(samples)):
        y = min(max(points[0, point], 0.0), last_row)
        x = min(max(points[1, point], 0.0), last_column)
        top, left = int(y), int(x)
        bottom, right = min(top + 1, last_row), min(left + 1, last_column)
        down, across = np.float32(y - top), np.float32(x - left)
        for c in range(field.shape[2]):
            upper, lower = field[top, left, c], field[bottom, left, c]
            upper += across * (field[top, right, c] - upper)
            lower += across * (field[bottom, right, c] - lower)
            samples[point, c] = upper + down * (lower - upper)
