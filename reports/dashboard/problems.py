"""The jobs that have no result, described for a reader."""

from collections.abc import Sequence
from typing import NamedTuple

from seglab.reports.dashboard.names import DIGEST_LENGTH
from seglab.reports.dashboard.rows import differing_keys, grouped, natural_order, unfinished_runs
from seglab.reports.stored import StoredRun

_CAUSES = {"MISSING": "Planned, but never started.", "RUNNING": "Not finished yet."}


class Problem(NamedTuple):
    status: str
    experiment: str
    job: str
    cause: str
    run: str


def find_problems(runs: Sequence[StoredRun]) -> list[Problem]:
    """A job is named by the settings that its experiment varies for its method and data set."""
    siblings = grouped(runs, _family)
    problems = []
    for family, unfinished in grouped(unfinished_runs(runs), _family).items():
        experiment, method, dataset = family
        keys = differing_keys([run.params for run in siblings[family]])
        for run in unfinished:
            settings = [f"{key}={run.params[key]}" for key in keys if key in run.params]
            job = " ".join([method, "on", dataset, *settings])
            cause = run.error or _CAUSES.get(run.status, "")
            run_id = run.run_id[: DIGEST_LENGTH + 1]
            problems.append(Problem(run.status.lower(), experiment, job, cause, run_id))
    return sorted(problems, key=lambda p: (p.status, p.experiment, natural_order(p.job)))


def _family(run: StoredRun) -> tuple[str, str, str]:
    return run.experiment, run.params.get("method", "?"), run.params.get("dataset", "?")
