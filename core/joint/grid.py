"""The grid of patches over an image: histograms per patch, and their means over windows."""

from functools import lru_cache

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.types import Floats, Labels

_FINEST_LABELS = 1024  # pixels a side; larger label maps repeat these labels


def patch_histograms(codes: NDArray[np.uint8], n_bins: int, rows: int, columns: int) -> Floats:
    """The histogram of (H, W) codes in each of rows × columns patches, which must not be empty."""
    first_bins, shares = _patch_layout(*codes.shape, rows, columns, n_bins)
    counts = np.zeros((rows, columns * n_bins), np.int32)
    _count(codes, first_bins, counts)
    histograms = counts.astype(np.float32).reshape(rows, columns, n_bins)
    histograms *= shares
    return histograms


@lru_cache(64)
def _patch_layout(
    height: int, width: int, rows: int, columns: int, n_bins: int
) -> tuple[NDArray[np.uint32], Floats]:
    """Where each column of pixels counts in its row of patches, and a pixel's share of a patch."""
    heights = np.diff(np.arange(rows + 1) * height // rows)
    widths = np.diff(np.arange(columns + 1) * width // columns)
    first_bins = np.repeat(np.arange(columns, dtype=np.uint32) * n_bins, widths)
    return first_bins, (1 / np.outer(heights, widths))[..., None].astype(np.float32)


@kernel
def _count(
    codes: NDArray[np.uint8], first_bins: NDArray[np.uint32], counts: NDArray[np.int32]
) -> None:
    height, rows = len(codes), len(counts)
    for row in range(rows):
        histograms = counts[row]
        for y in range(row * height // rows, (row + 1) * height // rows):
            line = codes[y]
            for x in range(len(first_bins)):
                histograms[first_bins[x] + line[x]] += 1


def pooled(patches: Floats, span: int, shifted_grid: bool) -> Floats:
    """Means of (rows, columns, D) patches over all windows of span × span of them.

    On the shifted grid, each patch gets the mean of the windows that hold it. A model's distance
    is linear in the window, so this equals averaging the windows' distances, up to a constant.
    """
    if span == 1:
        return patches
    rows, columns, depth = patches.shape
    down = _pooling(rows, span, shifted_grid) @ patches.reshape(rows, -1)
    return _pooling(columns, span, shifted_grid) @ down.reshape(-1, columns, depth)


@lru_cache(64)
def _pooling(length: int, span: int, shifted_grid: bool) -> Floats:
    span = min(span, length)
    offsets = np.arange(length) - np.arange(length - span + 1)[:, None]
    holds = ((offsets >= 0) & (offsets < span)).astype(np.float32)
    windows: Floats = holds / span
    return (holds / holds.sum(axis=0)).T @ windows if shifted_grid else windows


def zone_shares(soft_map: Floats, heights: int = 1, sides: int = 1) -> Floats:
    """P(zone, segment), flattened, from a (rows, columns, segments) map; by default its mean.

    There are `heights` zones from top to bottom, and `sides` from either side to the middle, so
    that a mirrored image counts the same. Zones blend into each other.
    """
    rows, columns, depth = soft_map.shape
    return (_zones(rows, columns, heights, sides) @ soft_map.reshape(-1, depth)).ravel()


@lru_cache(64)
def _zones(rows: int, columns: int, heights: int, sides: int) -> Floats:
    def tents(length: int, count: int) -> Floats:
        places = ((np.arange(length) + 0.5) * count / length - 0.5).clip(0, count - 1)
        return np.asarray((1 - np.abs(places - np.arange(count)[:, None])).clip(0) / length)

    across = tents(columns, 2 * sides)
    return np.asarray(np.kron(tents(rows, heights), (across + across[::-1])[:sides]), np.float32)


def most_probable(soft_map: Floats, height: int, width: int) -> Labels:
    """Each pixel's segment, (height, width), interpolating a (rows, columns, segments) map."""
    size = min(width, _FINEST_LABELS), min(height, _FINEST_LABELS)
    best = np.full(size[::-1], -1, np.float32)
    labels = np.zeros(size[::-1], np.int32)
    for segment in np.unique(soft_map.argmax(axis=2)):
        plane = PIL.Image.fromarray(np.ascontiguousarray(soft_map[..., segment], np.float32))
        probability = np.asarray(plane.resize(size, PIL.Image.Resampling.BILINEAR))
        labels[probability > best] = segment
        np.maximum(best, probability, out=best)
    return np.array(
        PIL.Image.fromarray(labels).resize((width, height), PIL.Image.Resampling.NEAREST)
    )
