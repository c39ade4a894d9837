"""A dense or sparse table as the distributions P(M | row) that the kernels read."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seglab.core.bottleneck.kernels import total_entropy
from seglab.core.errors import InputError

_NEGLIGIBLE = 1e-15  # smaller shares carry no information, and would slow float32 arithmetic
_LEAST_DENSITY = 0.2  # an emptier table is quicker in the sparse layout


@dataclass(frozen=True)
class Rows:
    """Row i is `values[starts[i]:stops[i]]`, and sums to 1 unless it is blank."""

    values: NDArray[np.float32]
    columns: NDArray[np.uint32] | None
    """Each value's column, or `None` if the table is dense."""
    starts: NDArray[np.int64]
    stops: NDArray[np.int64]
    masses: NDArray[np.float64]
    """Each row's sum, as rounded: nearly 1, or 0."""
    width: int

    def __len__(self) -> int:
        return len(self.masses)

    def take(self, chosen: NDArray[Any]) -> Rows:
        """Some of the rows, sharing their values with the whole."""
        spans = self.starts[chosen], self.stops[chosen]
        return Rows(self.values, self.columns, *spans, self.masses[chosen], self.width)

    def entropy(self) -> float:
        """N·H(M | row), in nats: what is left with one cluster per row."""
        return total_entropy(self.values, self.starts, self.stops, self.masses)

    @property
    def arrays(self) -> tuple[Any, Any, Any, Any, Any]:
        """The leading arguments of the kernels."""
        return self.values, self.columns, self.starts, self.stops, self.masses


def as_rows(table: Any) -> Rows:
    """Scale each row of an array or a SciPy sparse table, of counts or probabilities, to sum 1.

    The layout follows the content and not the type, so both forms of a table cluster alike.
    """
    is_sparse = hasattr(table, "tocsr")
    table = table if is_sparse else np.asarray(table)
    if table.ndim != 2 or 0 in table.shape:
        raise InputError(f"The table needs rows and columns, but its shape is {table.shape}.")
    count, width = table.shape
    if is_sparse:
        table = table.tocsr(copy=True)
        table.sum_duplicates()
        table.eliminate_zeros()
    filled = table.nnz if is_sparse else np.count_nonzero(table)
    if filled >= _LEAST_DENSITY * count * width:
        return _dense_rows(table.toarray() if is_sparse else table)
    if is_sparse:
        return _sparse_rows(table.data, table.indices, table.indptr, width)
    places = np.flatnonzero(table != 0)
    bounds = np.searchsorted(places, np.arange(count + 1) * width)
    return _sparse_rows(table.ravel()[places], places % width, bounds, width)


def _dense_rows(table: NDArray[Any]) -> Rows:
    count, width = table.shape
    totals = _checked_totals(table, table.sum(axis=1, dtype=np.float64))
    values = np.divide(table, totals[:, None], out=np.empty(table.shape, np.float32))
    values *= values >= _NEGLIGIBLE
    starts = np.arange(count, dtype=np.int64) * width
    masses = values.sum(axis=1, dtype=np.float64)
    return Rows(values.ravel(), None, starts, starts + width, masses, width)


def _sparse_rows(
    entries: NDArray[Any], columns: NDArray[Any], bounds: NDArray[Any], width: int
) -> Rows:
    count, bounds = len(bounds) - 1, bounds.astype(np.int64)
    owners = np.repeat(np.arange(count), np.diff(bounds))
    totals = _checked_totals(entries, np.bincount(owners, entries, count))
    values = (entries / totals[owners]).astype(np.float32)
    values *= values >= _NEGLIGIBLE
    masses = np.bincount(owners, values, count).astype(np.float64)
    return Rows(values, columns.astype(np.uint32), bounds[:-1], bounds[1:], masses, width)


def _checked_totals(entries: NDArray[Any], totals: NDArray[Any]) -> NDArray[np.float64]:
    if not np.isfinite(totals).all():
        raise InputError("The table holds NaN or infinite values.")
    if entries.min(initial=0) < 0:
        raise InputError("The table holds negative values, but needs counts or probabilities.")
    return np.where(totals > 0, totals, 1.0)
