"""From each image's segment counts to the table that sIB divides."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray
from scipy.sparse import csr_array

from seglab.core.parallel import thread_map
from seglab.core.randomness import random_stream
from seglab.core.settings import Fraction, Settings
from seglab.core.timing import stage
from seglab.core.types import Floats

_MOST_ANCHORS = 2048
_IMAGES_PER_NEIGHBOUR = 30  # a small collection has small clusters, which neighbours would blur
_ONE_SIDED = 0.1  # the weight of a link that is not returned
_OWN_SHARE = 0.1  # keeps an odd image from looking as typical as its neighbours
_STEPS = 4
_CHUNK = 256


class TableRefinement(Settings):
    rarity: Fraction = 0.5
    """Counts are divided by the collection's mean to this power: a rare segment says more than a
    ground that all images share."""
    neighbours: Annotated[int, Meta(ge=0, le=100)] = 10
    """Rows are smoothed by a short random walk among this many most similar images. 0: not."""

    def __call__(self, blocks: Sequence[Floats], weights: Sequence[float], seed: int) -> Floats:
        """Join (N, columns) blocks, one for each vocabulary, into rows that sum to 1."""
        with stage("table"):
            shares = np.divide(weights, sum(weights), dtype=np.float32)
            table = np.hstack([self._weighed(b) * s for b, s in zip(blocks, shares, strict=True)])
            # Copies of an image must stay equal, and must not crowd out its real neighbours.
            seen: dict[bytes, int] = {}
            originals = [seen.setdefault(row.tobytes(), i) for i, row in enumerate(table)]
            distinct, kinds = np.unique(originals, return_inverse=True)
            count = min(self.neighbours, len(distinct) // _IMAGES_PER_NEIGHBOUR)
            return _smoothed(table[distinct], count, seed)[kinds] if count else table

    def _weighed(self, block: Floats) -> Floats:
        common = block.mean(axis=0, dtype=np.float64) + 1e-3 / block.shape[1]
        weighed = (block / common**self.rarity).astype(np.float32)
        return np.asarray(weighed / weighed.sum(axis=1, keepdims=True))


def _smoothed(table: Floats, count: int, seed: int) -> Floats:
    """The walk runs on a bounded sample of anchor rows. Every other row steps onto it."""
    chosen = np.sort(random_stream(seed, "anchors").permutation(len(table))[:_MOST_ANCHORS])
    anchors = table[chosen]
    roots = np.sqrt(anchors)
    chunks = np.split(table, range(_CHUNK, len(table), _CHUNK))
    nearest = np.vstack(list(thread_map(partial(_nearest, roots, count + 1), chunks)))
    by_rank = np.arange(1, count + 1, dtype=np.float32) ** -0.5
    links = np.zeros((len(anchors), len(anchors)), np.float32)
    np.put_along_axis(links, nearest[chosen, 1:], by_rank, axis=1)  # the nearest is itself
    links = np.sqrt(links * links.T) + _ONE_SIDED * (links + links.T)
    np.fill_diagonal(links, 1)
    step = csr_array(links / links.sum(axis=1, keepdims=True))
    for _ in range(_STEPS - 1):
        anchors = step @ anchors
    shares, starts = np.tile(by_rank / by_rank.sum(), len(table)), np.arange(len(table) + 1) * count
    entry = csr_array((shares, nearest[:, :count].ravel(), starts), (len(table), len(anchors)))
    walked: Floats = entry @ anchors
    walked[chosen] = step @ anchors
    return _OWN_SHARE * table + (1 - _OWN_SHARE) * walked


def _nearest(roots: Floats, count: int, rows: Floats) -> NDArray[np.intp]:
    """The anchors nearest to each row by Hellinger distance, in order."""
    distances = -(np.sqrt(rows) @ roots.T)
    found = np.argpartition(distances, count - 1, axis=1)[:, :count]
    order = np.take_along_axis(distances, found, axis=1).argsort(axis=1, kind="stable")
    return np.take_along_axis(found, order, axis=1)
