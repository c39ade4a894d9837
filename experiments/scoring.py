"""Scoring predictions that lie in files: what `seglab score` does, from Python."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, get_args

from seglab.core.errors import InputError
from seglab.core.parallel import thread_map
from seglab.core.scores.levels import even_thresholds
from seglab.core.scores.segmentation import (
    N_THRESHOLDS,
    ImageScores,
    SetScores,
    pool_scores,
    score_image,
)
from seglab.core.types import Mapper
from seglab.datasets.annotations import read_annotations
from seglab.datasets.files import name_some
from seglab.datasets.images import UnreadableFileError
from seglab.datasets.pairing import Pair, pair_files
from seglab.datasets.predictions import Kind, evident_kind, read_prediction
from seglab.experiments.progress import progress

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScoredFiles(SetScores):
    """A set's scores, with its images' names and counts in the order of `per_image`."""

    names: list[str]
    images: list[ImageScores]


def score_files(
    predictions: Path | str,
    truth: Path | str,
    *,
    kind: Kind | None = None,
    n_thresholds: int = N_THRESHOLDS,
    ignore: int | None = None,
    mapper: Mapper = thread_map,
) -> ScoredFiles:
    """Score a folder of predictions against a folder of truth, or one file against another.

    `kind` says what images and .npy files hold, and is needed unless that is evident. True pixels
    that equal `ignore` count in no score. If any file is missing, extra, unreadable or wrongly
    sized, an `InputError` names it.
    """
    if kind not in (None, *get_args(Kind)):
        raise InputError(f"The kind is one of {', '.join(get_args(Kind))}, not {kind!r}.")
    even_thresholds(n_thresholds)  # refuses a bad count once, not for each image
    pairs = pair_files(Path(predictions), Path(truth))
    kind = kind or evident_kind([pair.prediction for pair in pairs])
    score = partial(_score_pair, kind=kind, n_thresholds=n_thresholds, ignore=ignore)
    results = list(progress(mapper(score, pairs), "Scoring", len(pairs)))
    if faults := [result for result in results if isinstance(result, _Fault)]:
        raise InputError(f"The set was not scored. {_describe(faults)}")
    images = [result for result in results if isinstance(result, ImageScores)]
    odd = [
        pair.prediction
        for pair, image in zip(pairs, images, strict=True)
        if not image.pools_with(images[0])
    ]
    if odd:
        raise InputError(
            f"These differ from {pairs[0].prediction} in their kind or their number of levels: "
            f"{name_some(odd)}."
        )
    for side in ("predicted", "true"):
        if not any(image.counts[side].any() for image in images):
            _log.warning("There are no %s boundary pixels, so the boundary scores are 0.", side)
    names = [pair.name for pair in pairs]
    return ScoredFiles(**vars(pool_scores(images)), names=names, images=images)


class _Fault(NamedTuple):
    files: str
    reason: str


def _score_pair(
    pair: Pair, kind: Kind | None, n_thresholds: int, ignore: int | None
) -> ImageScores | _Fault:
    try:
        prediction = read_prediction(pair.prediction, kind)
        annotations = [each for path in pair.truth for each in read_annotations(path, ignore)]
        return score_image(prediction, annotations, n_thresholds)
    except UnreadableFileError as error:
        return _Fault(str(error.path), error.reason)
    except InputError as error:
        return _Fault(f"{pair.prediction} against {name_some(pair.truth)}", str(error))


def _describe(faults: list[_Fault]) -> str:
    """Each reason once, after the files that it applies to."""
    files_with = defaultdict(list)
    for files, reason in faults:
        files_with[reason.rstrip(".")].append(files)
    sentences = [f"{name_some(files)}: {reason}" for reason, files in files_with.items()]
    return name_some(sentences, separator=". ") + "."
