"""Two ways out of sIB's local optima. Neither returns a worse partition than it was given.

Random starts often leave two true groups in one cluster and another group spread over two, which
moving one row at a time cannot mend: `regroup` does. `reheat` mends ragged borders.
"""

import numpy as np

from seglab.core.bottleneck.kernels import Doubles, Integers
from seglab.core.bottleneck.partition import Descent, Partition

_SPLIT_SWEEPS = 4  # a rough split will do, since sweeps over all rows follow
_FIRST_HEAT = 0.2  # as a share of I(C;M)

type Split = tuple[float, Integers]
"""The entropy that a split saves, and the rows that leave."""


def regroup(best: Partition, attempts: int, descent: Descent) -> Partition:
    """Swap and settle `attempts` times, keeping each result that raises I(C;M)."""
    if not 2 < best.k < len(best.rows):
        return best
    splits: dict[int, Split] = {}
    for _ in range(attempts):
        if not splits:
            splits, costs = _trial_splits(best, descent), best.pair_costs()
        trial = descent.settle(Partition(best.rows, _swapped(best, splits, costs), best.k))
        if trial.entropy() < best.entropy():
            best, splits = trial, {}
    return best


def reheat(best: Partition, sweeps: int, descent: Descent) -> Partition:
    """Sweep with a random tolerance of losses that falls to nothing, then settle."""
    count = len(best.rows)
    trial = Partition(best.rows, best.labels, best.k)
    for heat in np.linspace(_FIRST_HEAT * best.information() / count, 0, sweeps, endpoint=False):
        trial.sweep(
            descent.random.permutation(count), heat * descent.random.exponential(size=count)
        )
        if not trial.moves:
            break
    return min(best, descent.settle(trial), key=Partition.entropy)


def _trial_splits(partition: Partition, descent: Descent) -> dict[int, Split]:
    rough = Descent(_SPLIT_SWEEPS, descent.tolerance, descent.random)
    entropies = partition.entropies()
    splits = {}
    for cluster in np.flatnonzero(partition.clusters.sizes > 1):
        members = np.flatnonzero(partition.labels == cluster)
        halves = rough.from_random(partition.rows.take(members), 2)
        splits[int(cluster)] = entropies[cluster] - halves.entropy(), members[halves.labels == 1]
    return splits


def _swapped(partition: Partition, splits: dict[int, Split], costs: Doubles) -> Integers:
    """The labels after the best swap, and after every other that pays at once.

    The splits that are used leave `splits`, so that the next attempt tries others.
    """
    labels, costs = partition.labels.copy(), costs.copy()
    touched: set[int] = set()
    for cluster in sorted(splits, key=lambda cluster: -splits[cluster][0]):
        if cluster in touched:
            continue
        saving, leavers = splits[cluster]
        costs[cluster] = costs[:, cluster] = np.inf
        kept, freed = divmod(int(costs.argmin()), partition.k)
        if touched and saving <= costs[kept, freed]:
            break
        labels[labels == freed] = kept
        labels[leavers] = freed
        costs[[kept, freed]] = costs[:, [kept, freed]] = np.inf
        touched |= {cluster, kept, freed}
        del splits[cluster]
    return labels
