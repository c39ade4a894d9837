"""Regions of a label map."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.types import Labels, Mask


def connected_regions(labels: Labels) -> NDArray[np.int32]:
    """Split (H, W) labels into 4-connected regions, numbered from 0 in reading order."""
    return linked_regions(labels[1:] == labels[:-1], labels[:, 1:] == labels[:, :-1])


def linked_regions(down: Mask, right: Mask) -> NDArray[np.int32]:
    """The components of a lattice whose links are `down`, (H - 1, W), and `right`, (H, W - 1)."""
    regions = np.empty((right.shape[0], down.shape[1]), np.int32)
    _number_components(np.ascontiguousarray(down), np.ascontiguousarray(right), regions.reshape(-1))
    return regions


@kernel
def _number_components(down: Mask, right: Mask, parent: NDArray[np.int32]) -> None:
    """Union-find in which a parent always precedes its child."""
    width = down.shape[1]
    for y in range(right.shape[0]):
        for x in range(width):
            pixel = y * width + x
            joins_left = x > 0 and right[y, x - 1]
            parent[pixel] = parent[pixel - 1] if joins_left else pixel
            if y == 0 or not down[y - 1, x]:
                continue
            if joins_left and down[y - 1, x - 1] and right[y - 1, x - 1]:
                continue  # already joined round the square
            ours, theirs = root_of(parent, pixel), root_of(parent, pixel - width)
            parent[max(ours, theirs)] = min(ours, theirs)
    count = 0
    for pixel in range(len(parent)):
        if parent[pixel] == pixel:
            parent[pixel] = count
            count += 1
        else:
            parent[pixel] = parent[parent[pixel]]


@kernel
def root_of(parent: NDArray[np.int32], node: Any) -> Any:
    """The root in a union–find forest, whose paths it halves on the way."""
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node
