"""Logs predictions that were made elsewhere, to stand beside seglab's own runs."""

from collections.abc import Mapping

from seglab.core.scores.segmentation import ImageScores
from seglab.experiments.runners.segmentation import scored_outcome
from seglab.experiments.store import open_store
from seglab.experiments.tracking import close_dead_runs, live_run

EXPERIMENT = "runs"


def log_predictions(
    name: str, params: Mapping[str, object], names: list[str], scores: list[ImageScores]
) -> str:
    """Store the scores as a run of the method `name`, and return the run's id."""
    order = sorted(range(len(names)), key=names.__getitem__)
    outcome = scored_outcome([names[i] for i in order], [scores[i] for i in order])
    params = {"method": name, "dataset": "outside", **params}
    store = open_store()
    close_dead_runs(store)
    with live_run(store, EXPERIMENT, name, {"task": "segmentation", "outside": True}) as run:
        run.save(outcome.files())
        run.log(params, outcome.metrics, outcome.tags | {"data": outcome.tags["truth"]})
    return run.run_id
