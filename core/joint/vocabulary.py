"""What an annealing leaves: segment models, the tree of splits, and the distortion–rate curve."""

from dataclasses import dataclass

import numpy as np

from seglab.core.errors import InputError
from seglab.core.joint.mixture import Mixture
from seglab.core.types import Floats, Labels

type Table = dict[str, list[float]]


@dataclass(frozen=True)
class Vocabulary:
    mixture: Mixture
    leaves: tuple[int, ...]
    """The node of each segment in `split_tree`."""
    split_tree: Table
    """Columns `node`, `parent` (−1 for the root), `beta` and `weight`, in the order of birth."""
    distortion_rate: Table
    """Columns `n_segments`, `rate` (nats) and `distortion`. The last row is the final state."""

    def __len__(self) -> int:
        return len(self.leaves)

    @property
    def curves(self) -> dict[str, Table]:
        return {"distortion_rate": self.distortion_rate, "split_tree": self.split_tree}

    def posterior(self, points: Floats, n_segments: int | None = None) -> Floats:
        """P(segment | point), (..., D) to (..., segments), at the finest level or a coarser one."""
        return self.coarsened(self.mixture.posterior(points), n_segments)

    def coarsened(self, finest: Floats, n_segments: int | None) -> Floats:
        """Shares of the finest segments, (..., segments), summed to those of a coarser level."""
        if n_segments is None:
            return finest
        return finest @ np.eye(n_segments, dtype=np.float32)[self.ancestors(n_segments)]

    def ancestors(self, n_segments: int) -> Labels:
        """The group of each segment once the latest splits are undone, down to `n_segments`."""
        if not 1 <= n_segments <= len(self):
            raise InputError(f"The hierarchy has 1 to {len(self)} segments, not {n_segments}.")
        parents = self.split_tree["parent"]
        nodes = np.array(self.leaves)
        for node in reversed(range(len(parents))):
            if len(set(nodes)) == n_segments:
                break
            nodes[nodes == node] = parents[node]
        return np.unique(nodes, return_inverse=True)[1]


def count_at_flattest_bend(curve: Table) -> int:
    """The number of segments at a local minimum of the second derivative of distortion by rate.

    That derivative is noisy and falls all along the curve. So it is taken from a parabola through
    seven neighbouring points, and of its local minima we take the deepest relative to the slope.
    """
    counts, rate, distortion = (np.array(curve[c]) for c in ("n_segments", "rate", "distortion"))
    reach = 3
    centres = np.arange(reach, len(counts) - reach)
    if len(centres) < 3:
        return int(counts[-1])
    spans = centres[:, None] + np.arange(-reach, reach + 1)
    powers = (rate[spans] - rate[centres, None])[..., None] ** np.arange(3)
    _, slope, bend = np.vecdot(np.linalg.pinv(powers), distortion[spans][:, None]).T
    minima = 1 + np.flatnonzero((bend[1:-1] < bend[:-2]) & (bend[1:-1] <= bend[2:]))
    if not len(minima):
        return int(counts[-1])
    return int(counts[centres[minima[np.argmin(bend[minima] / np.abs(slope[minima]))]]])
