"""Greedy merging of neighbouring regions, the cheapest pair first."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import vector_kernel
from seglab.core.hierarchy.fields import Field
from seglab.core.hierarchy.graph import Indices, RegionGraph
from seglab.core.types import Floats

Reals = NDArray[np.float64]

# A region's arcs are priced anew once it has grown by this factor. To do so at every merge
# would take quadratic time on a background with many specks.
_REPRICING_GROWTH = 1.1


@dataclass(frozen=True)
class Merges:
    """At step t, the region `absorbed[t]` joins the larger `survivors[t]`, whose name it takes."""

    absorbed: Indices
    survivors: Indices
    costs: Reals

    def regions_after(self, steps: int) -> Indices:
        """For each of the original regions, the one it lies in after `steps`, numbered from 0."""
        owners = np.arange(len(self.absorbed) + 1, dtype=np.int32)
        owners[self.absorbed[:steps]] = self.survivors[:steps]
        while not np.array_equal(higher := owners[owners], owners):
            owners = higher
        numbers = np.cumsum(owners == np.arange(len(owners)), dtype=np.int32) - 1
        return numbers[owners]


def merge_regions(
    graph: RegionGraph, strengths: Floats, means: Field, mean_weight: float, size_power: float
) -> Merges:
    """Merge until one region is left. Two regions of areas a and b cost

        (their border's mean strength + mean_weight · |difference of their means|)
        · (ab / (a + b)) ^ size_power.

    `strengths` has a value for each arc and `means` a row for each region.
    """
    n_regions, n_arcs = len(graph.areas), len(graph.lengths)
    absorbed, survivors = np.empty((2, n_regions - 1), np.int32)
    costs = np.empty(n_regions - 1)
    _merge(
        graph.ends.T.flatten(),
        graph.lengths.copy(),
        strengths * graph.lengths,
        graph.areas.copy(),
        graph.areas.copy(),
        np.array(means, np.float32, order="C"),
        mean_weight,
        size_power,
        np.full(n_regions + 2 * n_arcs, -1, np.int32),
        np.zeros(n_regions, np.int32),
        np.arange(3 * n_arcs, dtype=np.int32),
        np.full(2 * n_arcs, np.inf),
        absorbed,
        survivors,
        costs,
    )
    return Merges(absorbed, survivors, costs)


@vector_kernel
def _merge(
    ends: Indices,
    lengths: Reals,
    totals: Reals,
    areas: Reals,
    priced_areas: Reals,
    means: Field,
    mean_weight: float,
    size_power: float,
    following: Indices,
    degrees: Indices,
    stale: Indices,
    cheapest: Reals,
    absorbed: Indices,
    survivors: Indices,
    costs: Reals,
) -> None:
    """Arc k has the halves 2k and 2k + 1, and is dead once its length is 0.

    `following` chains each region's halves, from an entry of the region's own after the halves'.
    `cheapest` is a tournament tree over the arcs' costs, and `stale` stacks the arcs to price.
    """
    n_arcs, heads = len(lengths), len(ends)
    for half in range(heads):
        following[half] = following[heads + ends[half]]
        following[heads + ends[half]] = half
        degrees[ends[half]] += 1
    n_stale = n_arcs
    for step in range(len(costs)):
        for i in range(n_stale):
            arc, cost = stale[i], np.inf
            if lengths[arc] > 0:
                a, b = ends[2 * arc], ends[2 * arc + 1]
                squares = np.float32(0)
                for c in range(means.shape[1]):
                    squares += (means[a, c] - means[b, c]) * (means[a, c] - means[b, c])
                size = np.float32(areas[a] * areas[b] / (areas[a] + areas[b]))
                cost = totals[arc] / lengths[arc] + mean_weight * np.sqrt(squares)
                cost *= size ** np.float32(size_power)
            node = n_arcs + arc
            while node and cheapest[node] != cost:
                cheapest[node] = cost
                cost = min(cost, cheapest[node ^ 1])
                node >>= 1
        node = 1
        while node < n_arcs:
            node = 2 * node + (cheapest[2 * node + 1] < cheapest[2 * node])
        chosen = node - n_arcs
        kept, gone = ends[2 * chosen], ends[2 * chosen + 1]
        if areas[kept] < areas[gone]:
            kept, gone = gone, kept
        absorbed[step], survivors[step], costs[step] = gone, kept, cheapest[node]
        areas[kept] += areas[gone]
        share = np.float32(areas[gone] / areas[kept])
        for c in range(means.shape[1]):
            means[kept, c] += share * (means[gone, c] - means[kept, c])
        lengths[chosen], stale[0], n_stale = 0, chosen, 1
        degrees[kept] -= 1

        # Hand the absorbed region's arcs over, fusing each with its twin if the survivor has one.
        later = following[heads + gone]
        while later >= 0:
            half, later = later, following[later]
            if lengths[half >> 1] == 0:
                continue
            stale[n_stale] = half >> 1
            n_stale += 1
            other = ends[half ^ 1]
            searched, wanted = (other, kept) if degrees[other] < degrees[kept] else (kept, other)
            before = heads + searched
            twin = following[before]
            while twin >= 0 and (lengths[twin >> 1] == 0 or ends[twin ^ 1] != wanted):
                if lengths[twin >> 1] == 0:
                    following[before] = following[twin]
                else:
                    before = twin
                twin = following[twin]
            if twin >= 0:
                lengths[twin >> 1] += lengths[half >> 1]
                totals[twin >> 1] += totals[half >> 1]
                lengths[half >> 1] = 0
                degrees[other] -= 1
                stale[n_stale] = twin >> 1
                n_stale += 1
            else:
                ends[half] = kept
                following[half] = following[heads + kept]
                following[heads + kept] = half
                degrees[kept] += 1

        if areas[kept] > _REPRICING_GROWTH * priced_areas[kept]:
            priced_areas[kept] = areas[kept]
            half = following[heads + kept]
            while half >= 0:
                if lengths[half >> 1] > 0:
                    stale[n_stale] = half >> 1
                    n_stale += 1
                half = following[half]
