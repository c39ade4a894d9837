"""Greedy merging of neighbouring regions, the cheapest pair first."""

from dataclasses import dataclass

import numpy as np

from seglab.core.compiled import kernel, vector_kernel
from seglab.core.hierarchy.fields import Field
from seglab.core.hierarchy.graph import Indices, RegionGraph, sums_by
from seglab.core.settings import Fraction, NonNegative, Settings
from seglab.core.types import Floats

# A region's arcs are priced anew once it has grown by this factor. To do so at every merge
# would take quadratic time on a background with many specks.
_REPRICING_GROWTH = 1.1


@dataclass(frozen=True)
class Merges:
    """At step t, the region `absorbed[t]` joins the larger `survivors[t]`, whose name it takes."""

    n_regions: int
    """Before the first step."""
    absorbed: Indices
    survivors: Indices
    costs: Floats
    """Never falling."""

    def regions_after(self, steps: int | None = None) -> Indices:
        """For each region, the one it lies in after `steps` (all by default), numbered from 0."""
        owners = np.arange(self.n_regions, dtype=np.int32)
        owners[self.absorbed[:steps]] = self.survivors[:steps]
        while not np.array_equal(higher := owners[owners], owners):
            owners = higher
        numbers = np.cumsum(owners == np.arange(len(owners)), dtype=np.int32) - 1
        return numbers[owners]

    def followed_by(self, later: Merges) -> Merges:
        """These merges, and then `later`, which are of the regions that these leave."""
        names = np.delete(np.arange(self.n_regions, dtype=np.int32), self.absorbed)
        return Merges(
            self.n_regions,
            np.concatenate([self.absorbed, names[later.absorbed]]),
            np.concatenate([self.survivors, names[later.survivors]]),
            np.maximum.accumulate(np.concatenate([self.costs, later.costs])),
        )

    def meeting_steps(self, pairs: Indices) -> Indices:
        """The step that joins each of (2, n) `pairs` of regions. The merges must go to the end."""
        steps = np.full(self.n_regions, len(self.absorbed), np.int32)
        steps[self.absorbed] = np.arange(len(self.absorbed))
        meetings = np.empty(pairs.shape[1], np.int32)
        _climb(pairs, steps, self.survivors, meetings)
        return meetings


class MergeCost(Settings):
    """Neighbours of areas a and b, as shares of the image, cost

    (strength of their border + contents · distance − enclosure · share) · (ab / (a + b)) ^ size.
    """

    contents: NonNegative = 2.6
    """The weight of the distance between what the two regions hold."""
    enclosure: NonNegative = 1.1
    """The weight of the share of the shorter outline that the two have in common."""
    size: Fraction = 0.11


def merge_regions(
    graph: RegionGraph, cost: MergeCost, until: int = 1, *, histograms: bool = True
) -> Merges:
    """Merge until at most `until` regions are left.

    The distance between contents is Euclidean, and taken between square roots for `histograms`.
    """
    n_regions, n_arcs = len(graph.areas), len(graph.lengths)
    absorbed, survivors = np.empty((2, max(n_regions - until, 0)), np.int32)
    costs, contents = np.empty(len(absorbed)), graph.contents.copy()
    if len(costs):
        _merge(
            graph.ends.T.flatten(),
            graph.lengths.copy(),
            graph.strengths * graph.lengths,
            graph.areas.copy(),
            graph.areas.copy(),
            sums_by(graph.ends.reshape(-1), np.tile(graph.lengths, 2)),
            contents,
            np.sqrt(contents) if histograms else contents,
            histograms,
            (cost.contents, cost.enclosure, cost.size),
            np.full(n_regions + 2 * n_arcs, -1, np.int32),
            np.zeros(n_regions, np.int32),
            np.arange(3 * n_arcs, dtype=np.int32),
            np.full(2 * n_arcs, np.inf),
            absorbed,
            survivors,
            costs,
        )
    return Merges(n_regions, absorbed, survivors, np.maximum.accumulate(costs))


@kernel
def _climb(pairs: Indices, steps: Indices, survivors: Indices, meetings: Indices) -> None:
    """`steps` says when each name is absorbed. Survivors are larger, so climbs are short."""
    for i in range(len(meetings)):
        ours, theirs = pairs[0, i], pairs[1, i]
        while ours != theirs:
            if steps[theirs] < steps[ours]:
                ours, theirs = theirs, ours
            meetings[i], ours = steps[ours], survivors[steps[ours]]


@vector_kernel
def _merge(
    ends: Indices,
    lengths: Floats,
    totals: Floats,
    areas: Floats,
    priced_areas: Floats,
    outlines: Floats,
    means: Field,
    compared: Field,
    takes_roots: bool,
    weights: tuple[float, float, float],
    following: Indices,
    degrees: Indices,
    stale: Indices,
    cheapest: Floats,
    absorbed: Indices,
    survivors: Indices,
    costs: Floats,
) -> None:
    """Arc k has the halves 2k and 2k + 1, and is dead once its length is 0.

    `following` chains each region's halves, from an entry of the region's own after the halves'.
    `cheapest` is a tournament tree over the arcs' costs, and `stale` stacks the arcs to price.
    """
    n_arcs, heads = len(lengths), len(ends)
    contents_weight, enclosure_weight, size_power = weights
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
                    gap = compared[a, c] - compared[b, c]
                    squares += gap * gap
                size = np.float32(areas[a] * areas[b] / (areas[a] + areas[b]))
                cost = totals[arc] / lengths[arc] + contents_weight * np.sqrt(squares)
                cost -= enclosure_weight * lengths[arc] / min(outlines[a], outlines[b])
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
        if takes_roots:
            for c in range(means.shape[1]):
                compared[kept, c] = np.sqrt(abs(means[kept, c]))
        outlines[kept] += outlines[gone] - 2 * lengths[chosen]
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
