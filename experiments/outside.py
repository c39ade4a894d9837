"""Logs predictions that were made elsewhere, to stand beside seglab's own runs."""

from pathlib import Path

from seglab.core.scores.segmentation import ImageScores
from seglab.experiments.provenance import machine_summary
from seglab.experiments.runners.segmentation import scored_outcome
from seglab.experiments.store import open_store
from seglab.experiments.tracking import live_run


def log_predictions(
    name: str, predictions: Path, truth: Path, names: list[str], scores: list[ImageScores]
) -> str:
    return ""
