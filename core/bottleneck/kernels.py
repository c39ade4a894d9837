"""The inner loops of sIB.

Every row has mass 1. A cluster is the sum s of its rows, of mass w. With φ(v) = v·log v, let
F = Σ φ(s) − φ(w), which is −w·H(M | cluster). Adding a row x *gains* F(s + x) − F(s), and the
merge cost (p(x) + p(t))·JS is F(x) less that gain, over N. So the best cluster gains most.

A gain needs a logarithm per column. Most are never taken: second-order bounds, made of cached
logarithms, show that a cluster cannot win. The moves are exactly those of the plain algorithm.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import vector_kernel

type Doubles = NDArray[np.float64]
type Singles = NDArray[np.float32]
type Integers = NDArray[np.int64]
type Columns = NDArray[np.uint32] | None

_LEAST_GAIN = 1e-9  # nats; rounding must not move a row to and fro between equal clusters
_BOUND_SLACK = 5e-5  # nats; covers the float32 rounding of the bounds
_TINY = 1e-20  # stands in for 0 under a logarithm
_EMPTY = 1e-12  # a smaller sum is what rounding leaves of rows that have gone
_LANES = 8
_LOG_2 = math.log(2)
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
# A float32's bits, read as an integer, are linear in its logarithm to within 0.06.
_LOG_PER_BIT = np.float32(_LOG_2 / 2**23)
_HALF_LOG_OFFSET = np.float32(0.06 - 128 * _LOG_2)


class Clusters(NamedTuple):
    """Per cluster, and per cluster and column."""

    sizes: Integers
    weights: Doubles
    growth: Doubles
    """φ(w + 1) − φ(w). Infinite for the padding, which thus never wins."""
    sums: Doubles
    terms: Doubles
    """φ(s)."""
    logs: Singles
    inverses: Singles


def empty_clusters(k: int, width: int, is_sparse: bool) -> Clusters:
    """The bounds use SIMD along the columns of a dense row, but across the clusters for a sparse
    one: there the clusters lie side by side in memory, padded to whole vectors."""
    padded = -(-k // _LANES) * _LANES if is_sparse else k
    logs, inverses = np.zeros((2, padded * width), np.float32)
    return Clusters(
        np.zeros(k, np.int64),
        np.zeros(k),
        np.full(padded, np.inf),
        *np.zeros((2, k, width)),
        *(
            cache.reshape(padded, width, order="F" if is_sparse else "C")
            for cache in (logs, inverses)
        ),
    )


@vector_kernel
def _log(value: float) -> float:
    """The logarithm to 1e-15, free of calls and branches so that loops over it use SIMD."""
    bits = np.float64(value).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)  # between √½ and √2
    ratio = (mantissa - 1) / (mantissa + 1)
    z = ratio * ratio
    tail = 1 / 9 + z * (1 / 11 + z * (1 / 13 + z * (1 / 15 + z * (1 / 17))))
    atanh = ratio * (1 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * tail))))
    return np.int32(exponent) * _LOG_2 + 2 * atanh


@vector_kernel
def _phi(value: float) -> float:
    return value * _log(max(value, _TINY))


@vector_kernel
def _caches(total: float) -> tuple[float, float, Any]:
    log = _log(max(total, _TINY))
    return total * log, log, np.float32(1) / np.float32(total if total > _EMPTY else np.inf)


@vector_kernel
def _column(columns: Columns, start: Any, offset: Any) -> Any:
    """numba compiles only one branch, so dense and sparse tables share every loop."""
    if columns is None:
        return offset
    return np.uint64(columns[start + offset])


@vector_kernel
def _span(starts: Integers, stops: Integers, row: int) -> tuple[Any, Any]:
    """Unsigned, since a test for negative indices would rule out SIMD."""
    return np.uint64(starts[row]), np.uint64(stops[row] - starts[row])


@vector_kernel
def _add(
    values: Singles, columns: Columns, span: Any, mass: float, into: Clusters, t: int, sign: float
) -> None:
    """Add a row to cluster t, or with sign −1 take it out."""
    start, length = span
    for offset in range(length):
        m = _column(columns, start, offset)
        total = into.sums[t, m] + sign * values[start + offset]
        into.sums[t, m] = total
        into.terms[t, m], into.logs[t, m], into.inverses[t, m] = _caches(total)
    into.sizes[t] += int(sign)
    into.weights[t] += sign * mass
    into.growth[t] = _phi(into.weights[t] + 1) - _phi(into.weights[t])


@vector_kernel
def _gain(
    values: Singles, columns: Columns, span: Any, mass: float, of: Clusters, t: int, sign: float
) -> float:
    """What cluster t would gain by a row, or with sign −1, has gained by one of its own."""
    start, length = span
    change = _phi(of.weights[t]) - _phi(of.weights[t] + sign * mass)
    for offset in range(length):
        m = _column(columns, start, offset)
        change += _phi(of.sums[t, m] + sign * values[start + offset]) - of.terms[t, m]
    return sign * change


@vector_kernel
def _ceiling(x: Any, log: Any, inverse: Any) -> Any:
    """φ(s + x) − φ(s) − x ≤ x·(log s + x/2s). The left side grows with s, so a small s may be
    raised to x/2, where the right side is least. For s = 0, x·log(x/2) is enough."""
    half_log = np.float32(np.float32(x).view(np.int32)) * _LOG_PER_BIT + _HALF_LOG_OFFSET
    return x * (max(log, half_log) + min(np.float32(0.5) * x * inverse, np.float32(1)))


@vector_kernel
def _most_gains(values: Singles, columns: Columns, span: Any, of: Clusters, out: Singles) -> None:
    """An upper bound on what each cluster would gain by a row."""
    start, length = span
    if columns is None:
        for t in range(len(out)):
            total = np.float32(0)
            for m in range(length):
                total += _ceiling(values[start + m], of.logs[t, m], of.inverses[t, m])
            out[t] = total
    if columns is not None:
        for t in range(len(out)):
            out[t] = 0
        for offset in range(length):
            x, m = values[start + offset], columns[start + offset]
            for t in range(len(out)):
                out[t] += _ceiling(x, of.logs[t, m], of.inverses[t, m])
    for t in range(len(out)):
        out[t] += 1 - of.growth[t] + _BOUND_SLACK


@vector_kernel
def _least_own_gain(values: Singles, columns: Columns, span: Any, of: Clusters, t: int) -> float:
    """φ(s) − φ(s − x) ≥ x·(1 + log s − (u + u²)/2), where u = x/s."""
    start, length = span
    total = np.float32(0)
    for offset in range(length):
        m = _column(columns, start, offset)
        x = values[start + offset]
        share = x * of.inverses[t, m]
        total += x * (of.logs[t, m] - np.float32(0.5) * (share + share * share))
    return float(total + 1 - _phi(of.weights[t]) + _phi(of.weights[t] - 1) - _BOUND_SLACK)


@vector_kernel
def accumulate(
    values: Singles,
    columns: Columns,
    starts: Integers,
    stops: Integers,
    masses: Doubles,
    labels: Integers,
    into: Clusters,
) -> None:
    """Fill empty clusters with their rows. The caches are left to `refresh`."""
    for row in range(len(labels)):
        start, length = _span(starts, stops, row)
        t = labels[row]
        into.sizes[t] += 1
        into.weights[t] += masses[row]
        for offset in range(length):
            into.sums[t, _column(columns, start, offset)] += values[start + offset]


@vector_kernel
def refresh(clusters: Clusters) -> None:
    """Compute the caches from the sums and weights."""
    for t in range(len(clusters.sizes)):
        clusters.growth[t] = _phi(clusters.weights[t] + 1) - _phi(clusters.weights[t])
        for m in range(clusters.sums.shape[1]):
            caches = _caches(clusters.sums[t, m])
            clusters.terms[t, m], clusters.logs[t, m], clusters.inverses[t, m] = caches


@vector_kernel
def sweep(
    values: Singles,
    columns: Columns,
    starts: Integers,
    stops: Integers,
    masses: Doubles,
    order: Integers,
    heat: Doubles,
    labels: Integers,
    clusters: Clusters,
    bounds: Singles,
) -> int:
    """Move each row in turn to its best cluster, and count the moves. A row also leaves at a
    loss of less than its `heat`. `bounds` is scratch space."""
    moves = 0
    for row in order:
        own, mass, span = labels[row], masses[row], _span(starts, stops, row)
        if clusters.sizes[own] == 1:
            continue
        _most_gains(values, columns, span, clusters, bounds)
        bounds[own] = -np.inf
        rival = _highest(bounds)
        if bounds[rival] <= _least_own_gain(values, columns, span, clusters, own) - heat[row]:
            continue
        best = own
        most = _gain(values, columns, span, mass, clusters, own, -1.0) + _LEAST_GAIN - heat[row]
        while bounds[rival] > most:
            gain = _gain(values, columns, span, mass, clusters, rival, 1.0)
            if gain > most:
                best, most = rival, gain
            bounds[rival] = -np.inf
            rival = _highest(bounds)
        if best != own:
            _add(values, columns, span, mass, clusters, own, -1.0)
            _add(values, columns, span, mass, clusters, best, 1.0)
            labels[row] = best
            moves += 1
    return moves


@vector_kernel
def _highest(scores: Singles) -> int:
    best, top = 0, scores[0]
    for index in range(1, len(scores)):
        if scores[index] > top:
            best, top = index, scores[index]
    return best


@vector_kernel
def _row_entropy(values: Singles, span: Any, mass: float) -> float:
    start, length = span
    entropy = _phi(mass)
    for offset in range(length):
        entropy -= _phi(np.float64(values[start + offset]))
    return entropy


@vector_kernel
def total_entropy(values: Singles, starts: Integers, stops: Integers, masses: Doubles) -> float:
    entropy = 0.0
    for row in range(len(masses)):
        entropy += _row_entropy(values, _span(starts, stops, row), masses[row])
    return entropy


@vector_kernel
def merge_costs(
    values: Singles,
    columns: Columns,
    starts: Integers,
    stops: Integers,
    masses: Doubles,
    clusters: Clusters,
    choices: Integers,
    out: Doubles,
) -> None:
    """out[row, j] = N times the cost of merging a row into the cluster `choices[row, j]`."""
    for row in range(len(masses)):
        span = _span(starts, stops, row)
        alone = -_row_entropy(values, span, masses[row])
        for j in range(choices.shape[1]):
            gain = _gain(values, columns, span, masses[row], clusters, choices[row, j], 1.0)
            out[row, j] = max(alone - gain, 0.0)


@vector_kernel
def merged_entropies(clusters: Clusters, out: Doubles) -> None:
    """out[a, b] = −F of the union of two different clusters."""
    for a in range(len(out)):
        for b in range(a):
            entropy = _phi(clusters.weights[a] + clusters.weights[b])
            for m in range(clusters.sums.shape[1]):
                entropy -= _phi(clusters.sums[a, m] + clusters.sums[b, m])
            out[a, b] = out[b, a] = entropy
