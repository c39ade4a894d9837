"""The number of clusters, read from the information curve."""

import numpy as np

from seglab.core.bottleneck.kernels import Doubles
from seglab.core.bottleneck.partition import Descent, Partition
from seglab.core.bottleneck.rows import Rows

_SAMPLE_ROWS = 2000  # bounds the cost of the curve
_SWEEPS_PER_MERGE = 2
_BYSTANDERS = 200  # rows outside a merged cluster that are visited too; they seldom move
_NO_INFORMATION = 1e-6  # nats a row; float32 rounding of equal rows stays below this
_SHARP_DROP = 2.0
_LOOK_AHEAD = 3


def information_curve(rows: Rows, max_clusters: int, descent: Descent) -> Doubles:
    """I(C;M)/I(I;M) for k = 1, 2, …: one start at the most clusters, then merges and sweeps.

    Rows that are all alike give the one point k = 1, which loses nothing.
    """
    if len(rows) > _SAMPLE_ROWS:
        rows = rows.take(np.sort(descent.random.choice(len(rows), _SAMPLE_ROWS, replace=False)))
    least = rows.entropy()
    most = Partition(rows, np.zeros(len(rows), np.int64), 1).entropy()
    if most - least < _NO_INFORMATION * len(rows):
        return np.ones(1)
    length = max_clusters + _LOOK_AHEAD
    # The first merges only undo the start's mistakes. They cost little, and would pass for a bend.
    partition = descent.from_random(rows, min(3 * length // 2, len(rows)))
    entropies = [partition.entropy()]
    while partition.k > 1:
        partition = _after_cheapest_merge(partition, descent)
        entropies.append(partition.entropy())
    curve: Doubles = ((most - np.array(entropies[::-1][:length])) / (most - least)).clip(0, 1)
    return curve


def _after_cheapest_merge(partition: Partition, descent: Descent) -> Partition:
    kept, freed = sorted(divmod(int(partition.pair_costs().argmin()), partition.k))
    labels = np.where(partition.labels == freed, kept, partition.labels)
    partition = Partition(partition.rows, labels - (labels > freed), partition.k - 1)
    for _ in range(_SWEEPS_PER_MERGE):
        order = descent.random.permutation(len(labels))
        partition.sweep(order[(labels[order] == kept) | (np.arange(len(order)) < _BYSTANDERS)])
        if partition.moves <= descent.tolerance * len(labels):
            break
    return partition


def choose_k(curve: Doubles, n_rows: int, max_clusters: int) -> int:
    """The last k after which the curve flattens sharply, or failing that, its knee."""
    return _last_sharp_drop(curve, min(max_clusters, n_rows // 2)) or _knee(
        curve[: min(max_clusters, max(2, round(1.5 * n_rows**0.5)))]
    )


def _last_sharp_drop(curve: Doubles, limit: int) -> int | None:
    # Without distinct groups the curve grows about as log k, so gains are taken per log k.
    slopes = np.diff(curve) / np.diff(np.log(np.arange(1, len(curve) + 1)))
    for k in range(min(limit, len(curve) - 1), 1, -1):
        if slopes[k - 2] > _SHARP_DROP * slopes[k - 1 : k - 1 + _LOOK_AHEAD].max() + 1e-5:
            return k
    return None


def _knee(curve: Doubles) -> int:
    """The k from 2 up that lies highest above the chord."""
    if len(curve) == 1:
        return 1
    return 2 + int(np.argmax((curve - np.linspace(0, curve[-1], len(curve)))[1:]))
