"""The stage that divides a described collection into clusters."""

import numpy as np

from seglab.core.bottleneck.partition import Partition, random_partition
from seglab.core.bottleneck.rows import as_rows
from seglab.core.errors import InputError
from seglab.core.parallel import thread_map
from seglab.core.randomness import random_stream
from seglab.core.settings import Count, Settings
from seglab.core.timing import stage
from seglab.core.types import Clustering, Description


class InformationBottleneck(Settings):
    """sIB: the hard clusters C that keep the most information I(C;M) about the columns M."""

    n_init: Count = 10
    """Random starts, of which the best is kept."""
    max_sweeps: Count = 30
    """Passes over the rows in one start. It ends sooner once no row moves."""

    def group(self, description: Description, k: int | None, seed: int) -> Clustering:
        rows = as_rows(description.table)
        count = k or max(1, round(len(rows) ** (1 / 3)))
        if count > len(rows):
            raise InputError(f"Cannot make {k} clusters of {len(rows)} images.")

        def restart(index: int) -> Partition:
            random = random_stream(seed, "sib", index)
            return random_partition(rows, count, random).settle(self.max_sweeps, random)

        with stage("sib"):
            best = min(thread_map(restart, range(self.n_init)), key=Partition.entropy)
        rank = np.argsort(np.argsort(-best.clusters.sizes, kind="stable"))
        return Clustering(rank[best.labels], best.distances())
