"""Logs predictions that were made elsewhere, to stand beside seglab's own runs."""

from pathlib import Path

from seglab.core.scores.segmentation import ImageScores
from seglab.experiments.runners.segmentation import scored_outcome
from seglab.experiments.store import open_store
from seglab.experiments.tracking import close_dead_runs, live_run

EXPERIMENT = "runs"


def log_predictions(
    name: str, predictions: Path, truth: Path, names: list[str], scores: list[ImageScores]
) -> str:
    """Store the scores as a run of the method `name`, and return the run's id."""
    order = sorted(range(len(names)), key=names.__getitem__)
    outcome = scored_outcome([names[i] for i in order], [scores[i] for i in order])
    params = {
        "method": name,
        "method.predictions": Path(predictions).resolve(),
        "dataset": "outside",
        "dataset.truth": Path(truth).resolve(),
    }
    store = open_store()
    close_dead_runs(store)
    with live_run(store, EXPERIMENT, name, {"task": "segmentation", "outside": True}) as run:
        run.save(outcome.files())
        run.log(params, outcome.metrics, outcome.tags | {"data": outcome.tags["truth"]})
    return run.run_id
