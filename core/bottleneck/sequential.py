"""The stage that divides a table's rows, such as a described collection, into clusters."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from seglab.core.bottleneck.choice import choose_k, information_curve
from seglab.core.bottleneck.escapes import regroup, reheat
from seglab.core.bottleneck.kernels import Integers
from seglab.core.bottleneck.partition import Descent, Partition, merge_costs
from seglab.core.bottleneck.rows import Rows, as_rows
from seglab.core.errors import InputError
from seglab.core.parallel import thread_map
from seglab.core.randomness import random_stream
from seglab.core.settings import Count, CountOrZero, Settings
from seglab.core.timing import stage
from seglab.core.types import Clustering, Description

type Curves = dict[str, dict[str, list[float]]]


class InformationBottleneck(Settings):
    """sIB: the hard clusters C that keep the most information I(C;M) about the columns M.

    Each row is scaled to a distribution P(M | row), and all rows weigh the same.
    """

    n_init: Count = 10
    """Random starts, of which the best is kept."""
    max_sweeps: Count = 30
    """The most passes over the rows in one descent."""
    tolerance: Annotated[float, Meta(ge=0, lt=1)] = 0.05
    """A start ends once a sweep moves at most this share of the rows. The best one goes on
    until no row moves."""
    regroupings: CountOrZero = 3
    """Attempts to improve the best start by merging two clusters and splitting a third."""
    hot_sweeps: CountOrZero = 12
    """Sweeps after that, in which rows may move at a loss. The result is kept if it is better."""
    max_clusters: Annotated[int, Meta(ge=1, le=500)] = 40
    """The most clusters to consider when their number is chosen from the data."""

    def group(self, description: Description, k: int | None, seed: int) -> Clustering:
        """`k` clusters, none empty, the largest first. If `k` is `None` it is chosen, and the
        curve that it was read from is `curves["information"]`."""
        with stage("sib"):
            partition, curves = self.divide(as_rows(description.table), k, seed)
            own = merge_costs(partition.rows, partition.clusters, partition.labels[:, None])
        return Clustering(partition.labels, own[:, 0], curves)

    def divide(self, rows: Rows, k: int | None, seed: int) -> tuple[Partition, Curves]:
        """As `group`, with the clusters' sums, by which new rows can be assigned."""
        if k is not None and not (isinstance(k, int | np.integer) and k >= 1):
            raise InputError(f"The number of clusters must be a whole number from 1 up, not {k!r}.")
        if k is not None and k > len(rows):
            raise InputError(f"Cannot make {k} clusters of {len(rows)} images.")
        # A row of zeros says nothing. It joins the largest cluster, unless needed to fill one.
        active = rows.masses > 0
        active[np.flatnonzero(~active)[: max((k or 1) - active.sum(), 0)]] = True
        informative = rows.take(active)
        curves: Curves = {}
        if k is None:
            curve = information_curve(informative, self.max_clusters, self._descent(seed, "curve"))
            k = choose_k(curve, len(informative), self.max_clusters)
            curves["information"] = {
                "k": list(range(1, len(curve) + 1)),
                "information_ratio": curve.tolist(),
            }
        labels = np.zeros(len(rows), np.int64)
        labels[active] = _largest_first(self._search(informative, int(k), seed).labels)
        return Partition(rows, labels, int(k)), curves

    def _search(self, rows: Rows, k: int, seed: int) -> Partition:
        if k == 1:
            return Partition(rows, np.zeros(len(rows), np.int64), 1)

        def start(index: int) -> Partition:
            return self._descent(seed, index).from_random(rows, k)

        best = min(thread_map(start, range(self.n_init)), key=Partition.entropy)
        descent = self._descent(seed, "best")
        best = regroup(best, self.regroupings, descent)
        thorough = Descent(self.max_sweeps, 0, descent.random)
        best = thorough.settle(best)
        return reheat(best, self.hot_sweeps, thorough) if self.hot_sweeps else best

    def _descent(self, seed: int, name: str | int) -> Descent:
        return Descent(self.max_sweeps, self.tolerance, random_stream(seed, "sib", name))


def _largest_first(labels: Integers) -> Integers:
    """Renumber by falling size, and equal sizes by their first row."""
    _, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((firsts, -sizes)))[labels]
