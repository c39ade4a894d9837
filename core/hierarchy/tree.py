"""A hierarchy as a tree of merges over small regions, its leaves."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.errors import InputError
from seglab.core.hierarchy.graph import Indices, tiling_of
from seglab.core.hierarchy.merging import Merges

type Levels = NDArray[np.float32]


@dataclass(frozen=True, repr=False, eq=False)
class RegionTree:
    """Nested partitions into 4-connected regions, at levels from 0 (finest) to 1 (one region)."""

    leaves: Indices
    """(H, W): the finest regions."""
    merges: Merges
    levels: Levels
    """The level of each merge, never falling."""

    def cut(self, *, n_regions: int | None = None, level: float | None = None) -> Indices:
        """(H, W) labels from 0: exactly `n_regions` regions, or all merges up to `level` done.

        Give one of the two. Beyond the number of leaves, they are divided along a square grid.
        """
        n_leaves = len(self.levels) + 1
        if level is not None and n_regions is None:
            if not (isinstance(level, Real) and 0 <= level <= 1):
                raise InputError(f"The level must lie in 0–1, not {level!r}.")
            # In float32, as `ucm2() <= level` compares.
            n_regions = n_leaves - int(np.count_nonzero(self.levels <= np.float32(level)))
        elif level is not None or n_regions is None:
            raise InputError("Give either n_regions or level.")
        if not (isinstance(n_regions, Integral) and 1 <= n_regions <= self.leaves.size):
            raise InputError(
                f"The number of regions must be a whole number from 1 to the image's "
                f"{self.leaves.size} pixels, not {n_regions!r}."
            )
        if n_regions > n_leaves:
            pieces = np.arange(self.leaves.size, dtype=np.int32)
            _grow_squares(self.leaves.reshape(-1), self.leaves.shape[1], int(n_regions), pieces)
            return pieces.reshape(self.leaves.shape)
        return self.merges.regions_after(n_leaves - n_regions)[self.leaves]

    def ucm2(self) -> Levels:
        """Berkeley's (2H + 1, 2W + 1) map of the level at which each border vanishes.

        Pixels lie at odd coordinates. The regions of `ucm2() <= t` are those of `cut(level=t)`.
        """
        height, width = self.leaves.shape
        tiling = tiling_of(self.leaves)
        levels = self.levels[self.merges.meeting_steps(tiling.ends)][tiling.crack_arcs]
        rows, columns = np.divmod(tiling.cracks, width)
        y, x = rows.sum(axis=0) + 1, columns.sum(axis=0) + 1
        contours = np.zeros((2 * height + 1, 2 * width + 1), np.float32)
        for along in (-1, 0, 1):  # the crack, and the corners at its ends
            np.maximum.at(contours, (y + along * (y & 1), x + along * (x & 1)), levels)
        contours[0], contours[-1] = contours[1], contours[-2]
        contours[:, 0], contours[:, -1] = contours[:, 1], contours[:, -2]
        return contours

    def __repr__(self) -> str:
        return f"RegionTree(shape={self.leaves.shape}, leaves={len(self.levels) + 1})"


@kernel
def _grow_squares(leaves: Indices, width: int, wanted: int, parents: Indices) -> None:
    """Join pixels of one leaf into ever larger squares until `wanted` pieces are left."""
    height, count, side = len(leaves) // width, len(leaves), 1
    while count > wanted:
        for down in range(2):
            right = 1 - down
            for y in range(side * down, height, 2 * side if down else 1):
                for x in range(side * right, width, 2 * side if right else 1):
                    ours = y * width + x
                    theirs = ours - down * width - right
                    if count > wanted and leaves[ours] == leaves[theirs]:
                        while parents[ours] != ours:
                            ours = parents[ours]
                        while parents[theirs] != theirs:
                            theirs = parents[theirs]
                        parents[max(ours, theirs)] = min(ours, theirs)
                        count -= ours != theirs
        side *= 2
    count = 0
    for pixel in range(len(parents)):  # a parent precedes its child, so it has its number by now
        is_root = parents[pixel] == pixel
        parents[pixel] = count if is_root else parents[parents[pixel]]
        count += is_root
