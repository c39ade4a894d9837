"""The sparse table of overlaps between two labellings, and the scores that read it directly."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Integers = NDArray[np.int64]


class Overlaps(NamedTuple):
    """The non-zero cells n_ij, in the order of their rows, which are the true regions."""

    rows: Integers
    columns: Integers
    counts: Integers


def number_labels(labels: NDArray[Any]) -> Integers:
    """Replace labels of any values by 0, 1, ..., in their order."""
    if labels.dtype.kind in "iu" and labels.size:
        low, high = int(labels.min()), int(labels.max())
        if low >= 0 and high < 16 * labels.size:  # a table is quicker than a sort
            used = np.zeros(high + 1, np.bool_)
            used[labels] = True
            numbers: Integers = (np.cumsum(used, dtype=np.int64) - 1)[labels]
            return numbers
    return np.unique(labels, return_inverse=True)[1]


def count_overlaps(rows: Integers, columns: Integers, weights: Integers) -> Overlaps:
    """Add up `weights` for each pair of a row and a column, both numbered from 0."""
    n_columns = int(columns.max()) + 1
    keys = rows * n_columns + columns
    cells = number_labels(keys)
    cell_keys = np.empty(cells.max() + 1, np.int64)
    cell_keys[cells] = keys
    return Overlaps(*np.divmod(cell_keys, n_columns), np.bincount(cells, weights).astype(np.int64))


def consistency_errors(table: Overlaps) -> tuple[float, float]:
    """GCE and LCE (Martin, Fowlkes, Tal and Malik, ICCV 2001).

    With e1 = 1 − n_ij/a_i and e2 = 1 − n_ij/b_j: min(Σ n·e1, Σ n·e2)/N, and Σ n·min(e1, e2)/N.
    """
    errors = table.counts * (1 - table.counts / np.array(_cell_areas(table)))
    total = table.counts.sum()
    return float(errors.sum(axis=1).min() / total), float(errors.min(axis=0).sum() / total)


def assignment_accuracy(table: Overlaps) -> float:
    """The share of items that agree under the best one-to-one assignment of labels."""
    # A cell that outweighs the rest of its row and column together is in every best assignment.
    sure = 3 * table.counts > sum(_cell_areas(table))
    left = ~(np.isin(table.rows, table.rows[sure]) | np.isin(table.columns, table.columns[sure]))
    agreeing = table.counts[sure].sum()
    if left.any():
        agreeing += _best_assignment(Overlaps(*(part[left] for part in table)))
    return float(agreeing / table.counts.sum())


def _cell_areas(table: Overlaps) -> list[NDArray[Any]]:
    return [np.bincount(side, table.counts)[side] for side in (table.rows, table.columns)]


def _best_assignment(table: Overlaps) -> int:
    from scipy.sparse import coo_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    rows, columns = sorted(map(number_labels, (table.rows, table.columns)), key=np.max)
    # The solver must place every row, so each gets a spare column that gains nothing.
    gains = hstack([coo_array((table.counts + 1.0, (rows, columns))), eye_array(rows.max() + 1)])
    gains = gains.tocsr()
    chosen = gains[min_weight_full_bipartite_matching(gains, maximize=True)]
    return int(chosen.sum()) - len(chosen)
