"""The two tasks, as every command and runner performs them."""

from collections.abc import Sequence
from dataclasses import is_dataclass, replace
from typing import Any

import numpy as np

from seglab.core.errors import InputError
from seglab.core.images import check_image
from seglab.core.types import (
    Clusterer,
    Clustering,
    Description,
    Image,
    ImageSource,
    Mapper,
    Segmentation,
    Segmenter,
)


def segment_image(
    segmenter: Segmenter, image: Image, seed: int, n_regions: int | None = None
) -> Segmentation:
    """Segment at the method's default level, or into `n_regions` if the method can aim at that."""
    image = check_image(image)
    aims = n_regions is not None and is_dataclass(segmenter) and hasattr(segmenter, "n_regions")
    if aims:
        settings: Any = segmenter
        segmenter = replace(settings, n_regions=n_regions)
    result = _checked(segmenter(image, seed), image, segmenter)
    if n_regions is None or aims:
        return result
    if result.hierarchy is None:
        raise InputError(f"{type(segmenter).__name__} cannot aim at a number of regions.")
    return replace(result, labels=result.hierarchy.cut(n_regions=n_regions))


def cluster_images(
    clusterer: Clusterer, sources: Sequence[ImageSource], k: int | None, seed: int, mapper: Mapper
) -> tuple[Description, Clustering]:
    check_cluster_count(k, len(sources))
    description = clusterer.describe(sources, seed, mapper)
    return description, clusterer.group(description, k, seed)


def check_cluster_count(k: int | None, n_images: int) -> None:
    if k is not None and not 1 <= k <= n_images:
        raise InputError(f"Cannot make {k} clusters from {n_images} images.")


def _checked(result: Any, image: Image, segmenter: Segmenter) -> Segmentation:
    """A user's method may return a bare label map, and may get it wrong."""
    if not isinstance(result, Segmentation):
        result = Segmentation(np.asarray(result))
    labels = result.labels
    if labels.shape != image.shape[:2] or labels.dtype.kind not in "biu" or labels.min() < 0:
        raise InputError(
            f"{type(segmenter).__name__} must return whole numbers from 0 up in the shape "
            f"{image.shape[:2]}, but returned {labels.dtype} in the shape {labels.shape}."
        )
    checked: Segmentation = result
    return replace(checked, labels=labels.astype(np.uint8)) if labels.dtype == bool else checked
