"""Runs a clusterer on a collection, and scores its clusters and its joint segments."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import PIL.Image
from PIL.Image import Image as Picture

from seglab.core.errors import InputError
from seglab.core.scores.clustering import clustering_scores, information_ratio
from seglab.core.scores.segmentation import ImageScores, Partitions, score_image
from seglab.core.timing import record_stages, stage
from seglab.core.types import Clusterer, Clustering, Description, Mapper, SharedSegments
from seglab.datasets.dataset import Sample
from seglab.experiments.cache import CachingMapper, WorkCache
from seglab.experiments.runners.outcome import Outcome, array_digest, seconds_metrics
from seglab.experiments.runners.segmentation import scored_outcome
from seglab.experiments.tasks import check_cluster_count
from seglab.reports import stored
from seglab.reports.gallery_tiles import jpeg
from seglab.reports.pictures import contact_sheet, overlay, picture

_CELL = 96
_PER_CLUSTER = 10
_MAX_CLUSTERS_SHOWN = 40
_SEGMENT_MAPS = 12
_SMALL_SEGMENT = 0.25  # of an even share


def run_clusterer(
    clusterer: Clusterer,
    samples: Sequence[Sample],
    k: int | Literal["auto"] | None,
    seed: int,
    mapper: Mapper,
    cache: WorkCache,
    cache_key: Any,
) -> Outcome:
    classes = [sample.label for sample in samples if sample.label is not None]
    n_clusters = None if k == "auto" else k or len(set(classes)) or None
    check_cluster_count(n_clusters, len(samples))

    if (shared := cache.get(cache_key)) is None:
        shared = _describe(clusterer, samples, seed, CachingMapper(mapper, cache))
        cache.put(cache_key, shared)
    description, describing_seconds, segment_scores = shared
    with record_stages() as seconds, stage("all"):
        clustering = clusterer.group(description, n_clusters, seed)
    if np.shape(clustering.labels) != (len(samples),):
        raise InputError(f"{type(clusterer).__name__} must return one label for each image.")
    for name, spent in describing_seconds.items():
        seconds[name] = seconds.get(name, 0.0) + spent

    outcome = scored_outcome([sample.name for sample in samples], segment_scores)
    outcome.metrics |= _metrics(description, clustering, classes) | seconds_metrics(seconds)
    outcome.per_image |= {
        "cluster": clustering.labels,
        "class": [sample.label for sample in samples],
        "distance": clustering.distances,
        "output": [
            array_digest(*row) for row in zip(description.table, clustering.labels, strict=True)
        ],
    }
    outcome.curves |= description.curves | clustering.curves
    outcome.pictures[stored.CLUSTERS] = jpeg(_cluster_sheet(samples, clustering, mapper))
    if description.segments is not None:
        shown = samples[:: -(-len(samples) // _SEGMENT_MAPS)]
        overlays = list(mapper(partial(_segment_overlay, description.segments), shown))
        cell = max(max(each.size) for each in overlays)
        outcome.pictures[stored.SEGMENTS] = jpeg(contact_sheet(overlays, cell))
    return outcome


def _describe(
    clusterer: Clusterer, samples: Sequence[Sample], seed: int, mapper: Mapper
) -> tuple[Description, dict[str, float], list[ImageScores | None]]:
    """All that does not depend on the number of clusters, with the seconds that it took."""
    with record_stages() as seconds, stage("all"):
        description = clusterer.describe(samples, seed, mapper)
    if description.segments is None or not samples[0].annotations():
        return description, seconds, []
    return description, seconds, list(mapper(partial(_score_map, description.segments), samples))


def _score_map(segments: SharedSegments, sample: Sample) -> ImageScores:
    return score_image(Partitions([segments.label_map(sample.read())]), sample.annotations())


def _metrics(
    description: Description, clustering: Clustering, classes: list[str]
) -> dict[str, float]:
    metrics: dict[str, float] = {"n_clusters": len(np.unique(clustering.labels))}
    if classes:
        metrics |= clustering_scores(clustering.labels, classes)
    if description.is_distribution:
        metrics["information_ratio"] = information_ratio(description.table, clustering.labels)
    if description.mixtures is not None:
        shares = description.mixtures.mean(axis=0)
        metrics["n_small_segments"] = int(np.sum(shares < _SMALL_SEGMENT / len(shares)))
    final_state = description.curves.get("distortion_rate", {})
    return metrics | {name: column[-1] for name, column in final_state.items()}


def _cluster_sheet(samples: Sequence[Sample], clustering: Clustering, mapper: Mapper) -> Picture:
    """A row for each cluster, most typical first."""
    order = np.argsort(clustering.distances, kind="stable")
    clusters = np.unique(clustering.labels)[:_MAX_CLUSTERS_SHOWN]
    rows = [order[clustering.labels[order] == cluster][:_PER_CLUSTER] for cluster in clusters]
    thumbnails = mapper(_thumbnail, [samples[index] for row in rows for index in row])
    columns = max(map(len, rows))
    blank = PIL.Image.new("RGB", (1, 1), "white")
    cells = [next(thumbnails) if i < len(row) else blank for row in rows for i in range(columns)]
    return contact_sheet(cells, _CELL, columns)


def _thumbnail(sample: Sample) -> Picture:
    return picture(sample.read(_CELL), _CELL)


def _segment_overlay(segments: SharedSegments, sample: Sample) -> Picture:
    image = sample.read(512)
    return overlay(image, segments.label_map(image), 256)
