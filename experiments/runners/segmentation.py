"""Runs a segmenter on each image, and scores it where there is truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL.Image import Image as Picture

from seglab.core.errors import InputError
from seglab.core.scores.segmentation import (
    ImageScores,
    Partitions,
    Prediction,
    Ucm2,
    pool_scores,
    score_image,
)
from seglab.core.timing import record_stages, stage
from seglab.core.types import Labels, Mapper, Multiscale, Segmenter
from seglab.datasets.dataset import Sample
from seglab.experiments.fingerprint import digest
from seglab.experiments.runners.outcome import Outcome, array_digest, parquet, seconds_metrics
from seglab.experiments.tasks import segment_image
from seglab.reports import stored
from seglab.reports.gallery_tiles import SIDE, jpeg, segmentation_tiles, shown_images, tile_overlay
from seglab.reports.pictures import contact_sheet

_OVERLAYS = 12


@dataclass(frozen=True)
class _ImageResult:
    output: str
    n_regions: int
    seconds: dict[str, float]
    scores: ImageScores | None
    tiles: dict[str, bytes | None] | None
    overlay: Picture | None


def run_segmenter(
    segmenter: Segmenter, samples: Sequence[Sample], seed: int, mapper: Mapper
) -> Outcome:
    shown = shown_images(len(samples))
    overlaid = set(sorted(shown)[:: -(-len(shown) // _OVERLAYS)])
    tasks = [(sample, i in shown, i in overlaid) for i, sample in enumerate(samples)]
    results = list(mapper(partial(_run_image, segmenter, seed), tasks))
    names = [sample.name for sample in samples]

    outcome = scored_outcome(names, [result.scores for result in results])
    outcome.per_image["output"] = [result.output for result in results]
    outcome.per_image["n_regions"] = [result.n_regions for result in results]
    outcome.per_image["seconds"] = [result.seconds["all"] for result in results]
    outcome.metrics["n_regions"] = float(np.mean(outcome.per_image["n_regions"]))
    stages = dict.fromkeys(name for result in results for name in result.seconds)
    # The median, since the first image also loads the kernels.
    medians = {s: float(np.median([r.seconds.get(s, 0.0) for r in results])) for s in stages}
    outcome.metrics |= seconds_metrics(medians)

    rows = [{"image": n, **r.tiles} for n, r in zip(names, results, strict=True) if r.tiles]
    outcome.pictures[stored.GALLERY] = parquet({key: [r[key] for r in rows] for key in rows[0]})
    overlays = [result.overlay for result in results if result.overlay]
    cell = min(SIDE, max(max(overlay.size) for overlay in overlays))
    outcome.pictures[stored.OVERLAYS] = jpeg(contact_sheet(overlays, cell))
    return outcome


def scored_outcome(names: list[str], scores: Sequence[ImageScores | None]) -> Outcome:
    """The pooled and per-image scores, if the images have truth."""
    outcome = Outcome({"n_images": len(names)}, {"image": names})
    scored = [each for each in scores if each is not None]
    if not scored:
        return outcome
    if len(scored) < len(scores):
        raise InputError(f"{names[scores.index(None)]} has no truth, though other images have.")
    pooled = pool_scores(scored)
    outcome.metrics |= pooled.metrics
    outcome.per_image |= pooled.per_image
    outcome.curves["levels"] = pooled.per_level
    # Tells the same truth wherever it was read from, so that outside predictions find their peers.
    border_lengths = [int(each.counts["true"][0]) for each in scored]
    outcome.tags["truth"] = digest([names, border_lengths])
    return outcome


def _run_image(segmenter: Segmenter, seed: int, task: tuple[Sample, bool, bool]) -> _ImageResult:
    sample, is_shown, is_overlaid = task
    image, annotations = sample.read(), sample.annotations()
    try:
        with record_stages() as seconds, stage("all"):
            result = segment_image(segmenter, image, seed)
        labels = result.labels
        ucm2 = result.hierarchy.ucm2() if result.hierarchy and (annotations or is_shown) else None
        levels: list[Labels] = [labels]
        scores = None
        if annotations:
            if ucm2 is None and isinstance(segmenter, Multiscale):
                levels = segmenter.partitions(image, seed)
            prediction: Prediction = Partitions(levels) if ucm2 is None else Ucm2(ucm2)
            scores = score_image(prediction, annotations, default=labels)
    except InputError as error:
        raise InputError(f"{sample.name}: {error}") from error
    tiles = segmentation_tiles(image, annotations, labels, ucm2) if is_shown else None
    return _ImageResult(
        array_digest(labels, *(levels if ucm2 is None else [ucm2])),
        len(np.unique_values(labels)),
        seconds,
        scores,
        tiles,
        tile_overlay(tiles, labels) if tiles and is_overlaid else None,
    )
