"""Random walks on a region graph, solved exactly by eliminating one node at a time.

The elimination only adds and multiplies positive numbers (Grassmann, Taksar and Heyman's form of
Gauss's), so float32 is accurate however widely the weights range.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import vector_kernel
from seglab.core.hierarchy.fields import Field
from seglab.core.hierarchy.graph import Indices, RegionGraph
from seglab.core.settings import NonNegative, Positive, Settings
from seglab.core.types import Floats

_MAX_EXPONENT = 20  # keeps products of weights within float32


class Walks(Settings):
    """Strengthen an arc if walks from its two sides end in different places.

    A walk finds its way round a stray edge, but not round a closed outline.
    """

    weight: NonNegative = 2.2
    beta: NonNegative = 1.9
    """An arc weighs its length times exp(−β · (its contrast − the image's mean contrast))."""
    stopping: Positive = 1500.0
    """The weight of stopping in a region, over its share of the image. More gives shorter walks."""

    def strengthened(self, graph: RegionGraph, contents_weight: float) -> RegionGraph:
        if not (self.weight and len(graph.lengths)):
            return graph
        contrasts = graph.strengths + contents_weight * _root_distances(graph.contents, graph.ends)
        exponents = self.beta * (np.average(contrasts, weights=graph.lengths) - contrasts)
        weights = graph.lengths * np.exp(exponents.clip(-_MAX_EXPONENT, _MAX_EXPONENT))
        places = np.eye(len(graph.areas), dtype=np.float32)
        stops = expected_at_stop(graph.ends, weights, self.stopping * graph.areas, places)
        gains = self.weight * _root_distances(stops, graph.ends)
        return replace(graph, strengths=graph.strengths + gains)


def _root_distances(distributions: Field, ends: Indices) -> Field:
    roots = np.sqrt(distributions)
    gaps = roots[ends[0]] - roots[ends[1]]
    distances: Field = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    return distances


def expected_at_stop(ends: Indices, weights: Floats, stopping: Floats, values: Floats) -> Field:
    """For a walk from each node, the expectation of `values`, (nodes, d), where it stops.

    At a node the walk takes an arc or stops, in proportion to the arcs' `weights` and the node's
    `stopping`. So the result x solves (Laplacian + diag(stopping)) x = stopping · values.
    """
    count = len(stopping)
    matrix = np.zeros((count, count), np.float32)
    matrix[ends[0], ends[1]] = matrix[ends[1], ends[0]] = weights
    result = np.multiply(values, stopping[:, None], dtype=np.float32, order="C")
    _eliminate(
        matrix,
        stopping.astype(np.float32),
        np.bincount(ends.reshape(-1), minlength=count).astype(np.int32),
        np.empty((count, count), np.int16),
        np.empty((2, count), np.int32),
        result,
    )
    return result


@vector_kernel
def _eliminate(
    matrix: Field,
    stopping: Field,
    degrees: Indices,
    neighbours: NDArray[np.int16],
    history: Indices,
    values: Field,
) -> None:
    """Take the node of least degree each time, which keeps a planar graph sparse."""
    count = len(stopping)
    for step in range(count):
        least = np.int32(count)
        for node in range(count):
            least = min(least, degrees[node])
        node = 0
        while degrees[node] != least:
            node += 1
        degrees[node] = count
        row, around, degree = matrix[node], neighbours[node], 0
        for other in range(count):
            around[degree] = other
            degree += row[other] > 0
        history[0, step], history[1, step] = node, degree
        total = stopping[node]
        for i in range(degree):
            total += row[around[i]]
        for i in range(degree):
            row[around[i]] /= total  # from now on, the probability of that step
        for i in range(degree):
            other = around[i]
            chance, weight = row[other], matrix[other, node]
            for j in range(degree):
                degrees[other] += matrix[other, around[j]] == 0
                matrix[other, around[j]] += weight * row[around[j]]
            matrix[other, other] = matrix[other, node] = 0
            degrees[other] = min(degrees[other] - 2, count - 1)
            stopping[other] += chance * stopping[node]
            for c in range(values.shape[1]):
                values[other, c] += chance * values[node, c]
        for c in range(values.shape[1]):
            values[node, c] /= total
    for step in range(count - 1, -1, -1):
        node = history[0, step]
        for i in range(history[1, step]):
            other = neighbours[node, i]
            chance = matrix[node, other]
            for c in range(values.shape[1]):
                values[node, c] += chance * values[other, c]
