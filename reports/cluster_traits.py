"""Why a cluster's images belong together: the shared segments that set it apart."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import PIL.Image
from numpy.lib.stride_tricks import sliding_window_view
from PIL.Image import Image as Picture
from PIL.Image import Resampling

from seglab.core.types import (
    Clustering,
    Description,
    Floats,
    Image,
    Labels,
    Mapper,
    SharedSegments,
)
from seglab.reports.pictures import picture, save_jpeg, spotlight

_TRAITS = 3
_EXAMPLES = 4
_LEAST_RATIO = 1.25
_FLOOR = 1e-3  # a share below this counts as absent
_PATCHES_ACROSS = 5
_PATCH_SIDE = 96
_OVERLAY_SIDE = 384


@dataclass(frozen=True)
class Trait:
    segment: int
    share: float
    """The segment's mean share of the cluster's images."""
    share_elsewhere: float
    examples: list[int]
    """Typical members that hold much of it."""


@dataclass(frozen=True)
class Cluster:
    number: int
    members: list[int]
    """The most typical first."""
    traits: list[Trait]


def explain_clusters(description: Description, clustering: Clustering) -> list[Cluster]:
    """Each cluster's members, and its traits if the method has shared segments."""
    order = np.argsort(clustering.distances, kind="stable")
    mixtures = None if description.segments is None else description.mixtures
    total = None if mixtures is None else mixtures.sum(axis=0, dtype=np.float64)
    clusters = []
    for number in np.unique(clustering.labels).tolist():
        members = order[clustering.labels[order] == number]
        traits = [] if mixtures is None or total is None else _traits(mixtures, total, members)
        clusters.append(Cluster(number, members.tolist(), traits))
    return clusters


def trait_picture(cluster: int, segment: int, example: int | None = None) -> str:
    """The name of an example's patch or, without one, of the overlay on the first."""
    return f"segments/{cluster}-{segment}-{'overlay' if example is None else example}.jpg"


def draw_traits(
    folder: Path,
    clusters: Sequence[Cluster],
    segments: SharedSegments,
    images: Sequence[Callable[[], Image]],
    mapper: Mapper,
) -> None:
    """Write the pictures that `trait_picture` names. Each example is segmented once."""
    uses = defaultdict(list)
    for cluster in clusters:
        for trait in cluster.traits:
            for rank, index in enumerate(trait.examples):
                uses[index].append((cluster.number, trait.segment, rank))

    def draw(index: int) -> None:
        image = images[index]()
        soft_map = segments.soft_map(image)
        photo = picture(image, _OVERLAY_SIDE)
        for cluster, segment, rank in uses[index]:
            presence = np.ascontiguousarray(soft_map[..., segment], np.float32)
            save_jpeg(_patch(photo, presence), folder / trait_picture(cluster, segment, rank))
            if rank == 0:
                save_jpeg(_overlay(photo, presence), folder / trait_picture(cluster, segment))

    list(mapper(draw, list(uses)))


def _traits(mixtures: Floats, total: Floats, members: Labels) -> list[Trait]:
    """The segments that add most to KL(P(M | cluster) ‖ P(M | the other images))."""
    if len(members) == len(mixtures):
        return []
    own = mixtures[members]
    inside = own.mean(axis=0, dtype=np.float64)
    outside = (total - inside * len(members)).clip(0) / (len(mixtures) - len(members))
    ratios = (inside + _FLOOR) / (outside + _FLOOR)
    telling = np.argsort(-inside * np.log(ratios), kind="stable")
    typicality = np.linspace(1, 0.25, len(members))  # the richest member is often an outlier
    traits = []
    for segment in telling[ratios[telling] >= _LEAST_RATIO][:_TRAITS].tolist():
        best = np.argsort(-own[:, segment] * typicality, kind="stable")
        examples = members[best[own[best, segment] >= inside[segment] / 2][:_EXAMPLES]].tolist()
        traits.append(Trait(segment, float(inside[segment]), float(outside[segment]), examples))
    return traits


def _patch(photo: Picture, presence: Floats) -> Picture:
    """The square of the photo in which the segment is most present."""
    rows, columns = presence.shape
    span = max(1, round(min(rows, columns) / _PATCHES_ACROSS))
    means = sliding_window_view(presence, (span, span)).mean(axis=(2, 3))
    row, column = divmod(int(means.argmax()), means.shape[1])
    height, width = photo.height / rows, photo.width / columns
    half = span * min(height, width) / 2
    x, y = (column + span / 2) * width, (row + span / 2) * height
    box = (
        max(0, x - half),
        max(0, y - half),
        min(photo.width, x + half),
        min(photo.height, y + half),
    )
    return photo.resize((_PATCH_SIDE, _PATCH_SIDE), Resampling.BICUBIC, box)


def _overlay(photo: Picture, presence: Floats) -> Picture:
    smooth = np.asarray(PIL.Image.fromarray(presence).resize(photo.size, Resampling.BILINEAR))
    return spotlight(photo, smooth >= smooth.max() / 2)
