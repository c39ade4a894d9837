"""Words made of winner-take-all hashes, and their histograms.

A few hashes side by side make a word, which names a small cell of feature space. Each of several
independent tables gives every point one word.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.hierarchy.fields import Field
from seglab.core.hierarchy.graph import Indices
from seglab.core.walk.hashing import WTAHash

_WINDOW = 3  # K, as in the talk


@dataclass(frozen=True)
class Words:
    indices: NDArray[np.uint8]
    """(tables, H / 2, W / 2): each point's word in each table, numbered from 0 without gaps."""
    starts: Indices
    """(tables + 1,): where each table's bins begin in a histogram."""

    def histograms_of(self, labels: Indices) -> Field:
        """(regions, bins) for (H, W) labels. A row sums to 1, or to 0 if it holds no point."""
        return self._histograms(np.ascontiguousarray(labels[::2, ::2]), int(labels.max()) + 1)

    def cell_histograms(self, side: int) -> Field:
        """(rows, columns, bins): the histograms of squares of `side` pixels."""
        rows, columns = (
            np.arange(0, 2 * n, 2, dtype=np.int32) // side for n in self.indices.shape[1:]
        )
        shape = rows[-1] + 1, columns[-1] + 1
        cells = rows[:, None] * shape[1] + columns
        return self._histograms(cells, shape[0] * shape[1]).reshape(*shape, -1)

    def _histograms(self, labels: Indices, count: int) -> Field:
        counts = np.zeros((count, self.starts[-1]), np.float32)
        sizes = np.bincount(labels.reshape(-1), minlength=count) * len(self.indices)
        shares = (1 / np.maximum(sizes, 1)).astype(np.float32)
        _tally(self.indices, self.starts, labels, shares, counts)
        return counts


def hashed_words(features: Field, n_tables: int, length: int, rng: np.random.Generator) -> Words:
    """Words of `length` hashes (at most 5) for features (d, H / 2, W / 2)."""
    n_hashes = n_tables * length
    hashing = WTAHash(n_planes=_WINDOW + 2 * n_hashes, n_hashes=n_hashes, window=_WINDOW)
    codes = hashing(features, rng)
    words, *digits = codes.reshape(length, n_tables, *features.shape[1:])
    for digit in digits:
        words = words * _WINDOW + digit
    sizes = np.zeros(n_tables + 1, np.int32)
    _renumber(words.reshape(n_tables, -1), np.full((n_tables, 256), -1, np.int32), sizes[1:])
    return Words(words, sizes.cumsum(dtype=np.int32))


@kernel
def _renumber(words: NDArray[np.uint8], numbers: Indices, sizes: Indices) -> None:
    """Many words never occur, and leaving them out shortens every histogram."""
    for table in range(len(words)):
        for i in range(words.shape[1]):
            word = words[table, i]
            if numbers[table, word] < 0:
                numbers[table, word] = sizes[table]
                sizes[table] += 1
            words[table, i] = numbers[table, word]


@kernel
def _tally(
    words: NDArray[np.uint8], starts: Indices, labels: Indices, shares: Field, counts: Field
) -> None:
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            label = np.uint32(labels[y, x])
            for table in range(len(words)):
                counts[label, np.uint32(starts[table] + words[table, y, x])] += shares[label]
