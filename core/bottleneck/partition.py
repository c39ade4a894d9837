"""One partition of the rows, and its improvement by sweeps."""

import numpy as np

from seglab.core.bottleneck import kernels
from seglab.core.bottleneck.kernels import Clusters, Doubles, Integers
from seglab.core.bottleneck.rows import Rows


class Partition:
    """Rows divided into k clusters, with the sums that make a move cheap."""

    def __init__(self, rows: Rows, labels: Integers, k: int) -> None:
        self.rows = rows
        self.labels = labels.astype(np.int64)
        self.k = k
        self.sweeps = 0
        self.clusters = kernels.empty_clusters(k, rows.width)
        kernels.accumulate(*rows.arrays, self.labels, self.clusters)
        kernels.refresh(self.clusters)

    def sweep(self, order: Integers) -> int:
        """Move the rows of `order` to their best clusters in turn, and count the moves."""
        self.sweeps += 1
        return kernels.sweep(*self.rows.arrays, order, self.labels, self.clusters, np.empty(self.k))

    def settle(self, max_sweeps: int, random: np.random.Generator) -> "Partition":
        """Sweep until no row moves, or `max_sweeps` times."""
        for _ in range(max_sweeps):
            if not self.sweep(random.permutation(len(self.rows))):
                break
        return self

    def entropies(self) -> Doubles:
        """Each cluster's size times H(M | cluster), in nats."""
        weights = self.clusters.weights
        entropies: Doubles = weights * np.log(weights.clip(1e-20)) - self.clusters.terms.sum(axis=1)
        return entropies

    def entropy(self) -> float:
        """N·H(M | C). It falls by as much as N·I(C;M) rises."""
        return float(self.entropies().sum())

    def distances(self) -> Doubles:
        """The cost of merging each row into its cluster once more: 0 for a row at the centre."""
        return merge_costs(self.rows, self.clusters, self.labels[:, None])[:, 0]


def merge_costs(rows: Rows, clusters: Clusters, choices: Integers | None = None) -> Doubles:
    """(1 + size)·JS between each row and each cluster, or the clusters in its row of `choices`."""
    if choices is None:
        choices = np.tile(np.arange(len(clusters.sizes)), (len(rows), 1))
    costs = np.empty(choices.shape)
    kernels.merge_costs(*rows.arrays, clusters, np.ascontiguousarray(choices), costs)
    return costs


def random_partition(rows: Rows, k: int, random: np.random.Generator) -> Partition:
    return Partition(rows, random.permutation(len(rows)) % k, k)
