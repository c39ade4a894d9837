"""Exact one-to-one matching of boundary pixels: as many pairs as possible, then the least distance.

That is a matching of greatest weight, where a pair weighs `PAIR` less its distance. Weights are
whole numbers. Below one unit of distance, a pixel's place in the image breaks ties, so the matched
pixels are unique, whatever the other levels and the order of the work.
"""

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.scores.augmenting import PAIR, SPAN, match_closest, match_most, vertex_table
from seglab.core.scores.overlaps import Integers
from seglab.core.scores.thinning import Words
from seglab.core.types import Floats, Mask


class BoundaryMatcher:
    """Matches the boundaries of one prediction, at up to 64 levels, to one truth after another."""

    def __init__(self, shape: tuple[int, ...], pixels: Integers, words: Words, radius: float):
        """`pixels` are flat indices into an image of `shape`. `words` give each one's levels."""
        self._words = words
        self._n_levels = int(np.bitwise_or.reduce(words.view(np.uint64))).bit_length()
        self._image_width, self._margin = shape[1], int(radius)
        self._width = shape[1] + self._margin
        self._n_cells = (shape[0] + 2 * self._margin + 1) * self._width
        self._cells = self._to_cells(pixels)
        self._starts, self._distances = _disc(radius, self._width)
        self._lengths = np.isfinite(self._distances).sum(axis=1)
        self._vertex_at = np.empty(2 * self._n_cells, np.int32)

    def match(
        self, true_pixels: Integers, allowed: Mask | bool = True, *, closest: bool = True
    ) -> Words:
        """For each predicted pixel that is `allowed` to match, the levels at which it does.

        Without `closest`, the pairs are as many but arbitrary. On dense boundaries that is far
        quicker.
        """
        true_cells = self._to_cells(true_pixels)
        near = np.zeros(self._n_cells, np.bool_)
        _paint(near, true_cells, self._starts, self._lengths)
        chosen = np.flatnonzero(near[self._cells] & allowed)
        cells = np.concatenate([self._cells[chosen], true_cells + self._n_cells])
        words = np.concatenate([self._words[chosen], np.full(len(true_cells), -1)])
        self._vertex_at[cells] = np.arange(len(cells))
        vertices = vertex_table(cells, words, cells % self._n_cells)
        bitmaps = np.zeros((3, 2 * self._n_cells // SPAN + 2), np.int64)
        runs: tuple[Integers, Integers] = (self._starts, (1 << self._lengths) - 1)
        found = np.zeros(len(chosen), np.int64)
        scratch, n_levels = np.empty((5, len(cells) + 1), np.int64), self._n_levels
        if closest:
            weights, order = self._weights(len(true_cells)), _entry_order(words, len(chosen))
            match_closest(
                vertices,
                self._vertex_at,
                bitmaps[0],
                *runs,
                weights,
                order,
                scratch,
                n_levels,
                found,
            )
        else:
            match_most(vertices, self._vertex_at, bitmaps, *runs, scratch, n_levels, found)
        matched = np.zeros_like(self._words)
        matched[chosen] = found
        return matched

    def _to_cells(self, pixels: Integers) -> Integers:
        rows = pixels // self._image_width
        return pixels + rows * self._margin + self._margin * (self._width + 1)

    def _weights(self, n_true: int) -> Integers:
        """In the finest unit at which all distances together still weigh less than one pair."""
        units = PAIR // (2 * self._n_cells * (n_true + 1) * (self._margin + 2))
        distances = np.rint(np.nan_to_num(self._distances, posinf=0) * units).astype(np.int64)
        return PAIR - distances * 2 * self._n_cells


def _disc(radius: float, width: int) -> tuple[Integers, Floats]:
    """The offsets within reach, as runs along rows: each run's first offset, and its distances,
    (runs, `SPAN`), which are infinite past its end."""
    steps = np.arange(-int(radius), int(radius) + 1)
    starts, runs = [], []
    for row in steps:
        distances = np.sqrt(row**2 + steps**2)
        inside = np.flatnonzero(distances <= radius)
        for first in range(0, len(inside), SPAN):
            run = inside[first : first + SPAN]
            starts.append(row * width + steps[run[0]])
            runs.append([*distances[run], *[np.inf] * (SPAN - len(run))])
    return np.array(starts), np.array(runs)


def _entry_order(words: Words, n_predicted: int) -> Integers:
    """The larger side first, so that the other's searches soon find a free pixel. Each side is
    shuffled: taken along a contour, each pixel would push all those before it by one place."""
    shuffled = np.random.default_rng(0).permutation
    sides = [shuffled(n_predicted), n_predicted + shuffled(len(words) - n_predicted)]
    more_predicted = (words[:n_predicted] & 1).sum() >= len(sides[1])
    return np.concatenate(sides if more_predicted else sides[::-1])


@kernel
def _paint(near: NDArray[np.bool_], cells: Integers, starts: Integers, lengths: Integers) -> None:
    for cell in cells:
        for run in range(len(starts)):
            for step in range(lengths[run]):
                near[cell + starts[run] + step] = True
