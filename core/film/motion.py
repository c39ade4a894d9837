"""How much of the change between two frames no motion explains."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.types import Floats

type Bytes = NDArray[np.uint8]

HEIGHT, WIDTH = 36, 64
"""Frames of any shape are compared at this size."""
_BLOCK_HEIGHT, _BLOCK_WIDTH = 12, 16
_REACH_DOWN, _REACH_ACROSS = 6, 8
_ZERO, _UNIT = 128, 32  # detail is stored in bytes
_NOISE = 2.0  # grey levels; fainter detail is not amplified
BAR_LEVEL = 12  # black bars are no brighter


def details(lightness: Floats) -> Bytes:
    """Each of (n, HEIGHT, WIDTH) frames less its local mean, over its local contrast, with a
    margin for the search. That leaves out exposure, and black bars get no detail."""
    lit = lightness > BAR_LEVEL
    rows, columns = (_within(np.asarray(lit.any(axis=axis))) for axis in (2, 1))
    inside = np.multiply(rows[:, :, None], columns[:, None, :])
    support = _blurred(inside) + 1e-6
    detail = (lightness - _blurred(lightness * inside) / support) * inside
    detail /= _blurred(np.abs(detail)) / support + _NOISE
    levels = (_ZERO + 0.5 + _UNIT * detail).clip(0, 255).astype(np.uint8)
    margins = (0, 0), (_REACH_DOWN, _REACH_DOWN), (_REACH_ACROSS, _REACH_ACROSS)
    return np.pad(levels, margins, constant_values=_ZERO)


def mismatch(first: Bytes, second: Bytes) -> tuple[float, float]:
    """For two `details`: what is left when each block of the busier takes its best match in the
    other, and all the detail that there was to match. Both are means over the pixels."""
    totals = _detail_total(first), _detail_total(second)
    source, target = (first, second) if totals[0] >= totals[1] else (second, first)
    columns = np.empty(WIDTH, np.uint16)
    best = np.empty(WIDTH // _BLOCK_WIDTH, np.int64)
    scale = _UNIT * HEIGHT * WIDTH
    return _unmatched(source, target, columns, best) / scale, max(totals) / scale


def _within(lit: NDArray[np.bool_]) -> Floats:
    """1 from each row's first lit place to its last, less the blurred line beside a bar."""
    span = np.maximum.accumulate(lit, axis=1) & np.maximum.accumulate(lit[:, ::-1], axis=1)[:, ::-1]
    wider = np.pad(span, ((0, 0), (1, 1)), mode="edge")
    return np.asarray(wider[:, :-2] & wider[:, 2:], np.float32)


def _blurred(frames: Floats) -> Floats:
    return _gaussian(HEIGHT) @ frames @ _gaussian(WIDTH)


@cache
def _gaussian(length: int, sigma: float = 2.5) -> Floats:
    offsets = np.arange(length) - np.arange(length)[:, None]
    weights = np.exp(-0.5 * (offsets / sigma) ** 2) * (np.abs(offsets) <= 3 * sigma)
    return np.asarray(weights / (sigma * np.sqrt(2 * np.pi)), np.float32)


@kernel
def _detail_total(detail: Bytes) -> int:
    total = 0
    for level in detail.ravel():
        total += int(abs(np.int64(level) - _ZERO))
    return total


@kernel
def _unmatched(
    source: Bytes, target: Bytes, columns: NDArray[np.uint16], best: NDArray[np.int64]
) -> int:
    """Block matching by absolute differences, a whole row of blocks at a time for SIMD."""
    total = 0
    for top in range(0, HEIGHT, _BLOCK_HEIGHT):
        for block in range(len(best)):
            best[block] = 2**31
        for down in range(2 * _REACH_DOWN + 1):
            for across in range(2 * _REACH_ACROSS + 1):
                for x in range(len(columns)):
                    difference = np.uint16(0)
                    for y in range(_BLOCK_HEIGHT):
                        a = source[np.uint64(top + y + _REACH_DOWN), np.uint64(x + _REACH_ACROSS)]
                        b = target[np.uint64(top + y + down), np.uint64(x + across)]
                        difference = np.uint16(difference + np.uint8(max(a, b) - min(a, b)))
                    columns[x] = difference
                for block in range(len(best)):
                    cost = 0
                    for x in range(_BLOCK_WIDTH):
                        cost += columns[np.uint64(block * _BLOCK_WIDTH + x)]
                    best[block] = min(best[block], cost)
        for block in range(len(best)):
            total += best[block]
    return total
