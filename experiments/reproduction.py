"""Runs the studies of both papers, and writes their tables and plots."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from jinja2 import Template

from seglab.experiments.composing import Composer
from seglab.experiments.history import load_runs
from seglab.experiments.job import Ending
from seglab.experiments.planning import plan_sweep
from seglab.experiments.sweep import run_sweep
from seglab.reports.claims import NEGLIGIBLE, claims_markdown
from seglab.reports.dashboard.rows import group_rows
from seglab.reports.dashboard.writing import write_results
from seglab.reports.stored import StoredRun

_QUICK_IMAGES = {"segmentation": 1, "clustering": 30}


def run_studies(names: list[str], *, quick: bool) -> dict[str, list[Ending]]:
    composer = Composer()
    sweeps = {name: plan_sweep(composer, [f"experiment={name}"], multirun=True) for name in names}
    for dataset in {job.dataset for sweep in sweeps.values() for job in sweep.jobs}:
        dataset.samples()  # a missing one is told now, not after half an hour
    endings = {}
    for name, sweep in sweeps.items():
        print(f"\n== {name}", flush=True)
        if quick:
            limit = f"dataset.limit={_QUICK_IMAGES[sweep.jobs[0].task]}"
            overrides = [f"experiment={name}", f"name={name}_quick", "seed=0", limit]
            sweep = plan_sweep(composer, overrides, multirun=True)
        endings[name] = run_sweep(sweep)
    return endings


def write_reproduction(
    endings: Mapping[str, list[Ending]], summaries: Mapping[str, str], folder: Path, *, quick: bool
) -> None:
    runs = {name: _runs_of(study) for name, study in endings.items()}
    for name, own in runs.items():
        introduction = f"# {name}\n\n{summaries[name]}\n\n{_origin([name], own, quick=quick)}"
        write_results(own, folder / name, introduction=introduction)
    template = files("seglab.reports").joinpath("templates/reproduction.md.jinja")
    text = Template(template.read_text("utf-8"), keep_trailing_newline=True).render(
        origin=_origin(list(runs), [run for own in runs.values() for run in own], quick=quick),
        studies={name: summaries[name] for name in runs},
        claims=claims_markdown({name: group_rows(own) for name, own in runs.items()}),
        negligible=NEGLIGIBLE,
    )
    (folder / "README.md").write_text(text, "utf-8")


def _runs_of(endings: list[Ending]) -> list[StoredRun]:
    """Those of this sweep only, whatever else the experiment holds."""
    ids = {ending.run_id for ending in endings}
    return [run for run in load_runs(endings[0].job.options.name) if run.run_id in ids]


def _origin(studies: list[str], runs: list[StoredRun], *, quick: bool) -> str:
    command = " ".join(["seglab reproduce", *studies * (len(studies) == 1), *["--quick"] * quick])
    machines = "; ".join(sorted({run.machine for run in runs}))
    warning = " The quick form takes too few images to mean anything."
    return f"Made by `{command}` on: {machines}.{warning * quick}"
