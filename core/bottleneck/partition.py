"""One partition of the rows, and its improvement by sweeps."""

from dataclasses import dataclass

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
        self.moves = len(rows)
        """How many rows the last sweep moved: 0 means that no single move helps."""
        self.clusters = kernels.empty_clusters(k, rows.width, rows.columns is not None)
        kernels.accumulate(*rows.arrays, self.labels, self.clusters)
        kernels.refresh(self.clusters)

    def sweep(self, order: Integers, heat: Doubles | None = None) -> None:
        """Move the rows of `order` to their best clusters in turn. No cluster is left empty.

        `heat` holds the loss, in nats, at which each row would still leave its cluster.
        """
        heat = np.zeros(len(self.rows)) if heat is None else heat
        scratch = np.empty(len(self.clusters.logs), np.float32)
        self.moves = kernels.sweep(
            *self.rows.arrays, order, heat, self.labels, self.clusters, scratch
        )

    def entropy(self) -> float:
        """N·H(M | C), in nats. It falls by as much as N·I(C;M) rises."""
        return float(self.entropies().sum())

    def information(self) -> float:
        """N·I(C;M), in nats."""
        totals = self.clusters.sums.sum(axis=0)
        totals = totals[totals > 0]
        return float(totals @ np.log(totals.sum() / totals)) - self.entropy()

    def pair_costs(self) -> Doubles:
        """(k, k): by how much merging two clusters would raise `entropy`. Infinite for one."""
        merged = np.full((self.k, self.k), np.inf)
        kernels.merged_entropies(self.clusters, merged)
        entropies = self.entropies()
        costs: Doubles = merged - entropies - entropies[:, None]
        return costs

    def entropies(self) -> Doubles:
        """Each cluster's part of `entropy`."""
        weights = self.clusters.weights
        entropies: Doubles = weights * np.log(weights.clip(1e-20)) - self.clusters.terms.sum(axis=1)
        return entropies


@dataclass(frozen=True)
class Descent:
    """Sweeps in random order, until one moves at most a share `tolerance` of the rows."""

    max_sweeps: int
    tolerance: float
    random: np.random.Generator

    def settle(self, partition: Partition) -> Partition:
        count = len(partition.rows)
        for _ in range(self.max_sweeps):
            if partition.k == 1 or partition.moves <= self.tolerance * count:
                break
            partition.sweep(self.random.permutation(count))
        return partition

    def from_random(self, rows: Rows, k: int) -> Partition:
        """One start of sIB."""
        return self.settle(Partition(rows, self.random.permutation(len(rows)) % k, k))


def merge_costs(rows: Rows, clusters: Clusters, choices: Integers | None = None) -> Doubles:
    """(1 + size)·JS between each row and each cluster, or the clusters in its row of `choices`."""
    if choices is None:
        choices = np.tile(np.arange(len(clusters.sizes)), (len(rows), 1))
    costs = np.empty(choices.shape)
    kernels.merge_costs(*rows.arrays, clusters, np.ascontiguousarray(choices), costs)
    return costs
