"""A hierarchy on which several noisy ones agree. One greedy pass cannot undo an early mistake."""

from dataclasses import replace

import numpy as np

from seglab.core.hierarchy.graph import RegionGraph
from seglab.core.hierarchy.merging import MergeCost, Merges, merge_regions
from seglab.core.settings import CountOrZero, NonNegative, Settings

_BORDERS_ALONE = MergeCost(contents=0, enclosure=0, size=0)


class Consensus(Settings):
    """Merge several times with noise on the arcs, then by the mean cost at which each one fell."""

    votes: CountOrZero = 6
    """0: merge once, without noise."""
    noise: NonNegative = 0.5

    def merges(self, graph: RegionGraph, cost: MergeCost, rng: np.random.Generator) -> Merges:
        if not self.votes:
            return merge_regions(graph, cost)
        total = np.zeros(len(graph.lengths))
        for vote in range(self.votes):
            # Each draw is used with both signs, so that the noise cancels in the mean.
            if vote % 2 == 0:
                noise = rng.normal(0, self.noise, len(total))
            noisy = replace(graph, strengths=graph.strengths + (-1) ** vote * noise)
            merges = merge_regions(noisy, cost)
            total += merges.costs[merges.meeting_steps(graph.ends)]
        return merge_regions(replace(graph, strengths=total / self.votes), _BORDERS_ALONE)
