from pathlib import Path

import pytest

from seglab.experiments.commands.reproduce import STUDIES
from seglab.experiments.composing import Composer
from seglab.experiments.history import load_runs
from seglab.experiments.planning import plan_sweep
from seglab.reports.claims import CLAIMS, NOT_MEASURED, claims_markdown, verdict
from seglab.reports.dashboard.estimates import Estimate

EXPERIMENTS = sorted(p.stem for p in (Path(__file__).parents[2] / "conf/experiment").glob("*.yaml"))


@pytest.mark.parametrize("study", STUDIES)
def test_the_quick_form_runs_every_variant_and_judges_its_claims(study, run, real_data, tmp_path):
    run(study, "--quick", "--out", tmp_path / "out", command="reproduce")
    summary = (tmp_path / "out" / "README.md").read_text()
    claims = [claim for talk in CLAIMS.values() for claim in talk if claim.study == study]
    assert all(claim.text in summary for claim in claims)
    assert NOT_MEASURED not in summary
    assert f"`seglab reproduce {study} --quick` on:" in summary
    assert "uned on " in (tmp_path / "out" / study / "README.md").read_text()
    assert list((tmp_path / "out" / study).rglob("*.svg"))
    if study.endswith("ablation"):  # each swept setting changes some result
        scores = [
            (
                run.data_digest,
                *(v for name, v in sorted(run.metrics.items()) if "seconds" not in name),
            )
            for run in load_runs()
        ]
        assert len(set(scores)) == len(scores)


@pytest.mark.parametrize("name", sorted(set(EXPERIMENTS) - set(STUDIES)))
def test_the_other_experiments_run(name, run, real_data):
    sweep = plan_sweep(Composer(), [f"experiment={name}"], multirun=True)
    run(*sweep.jobs[-1].overrides, "dataset.limit=4", "sweep.one_at_a_time=[]")
    assert [logged.experiment for logged in load_runs()] == [name]


def test_a_missing_data_set_stops_the_reproduction_before_any_work(run, tmp_path):
    assert "seglab data fetch" in run("--out", tmp_path / "out", command="reproduce", status=1)
    assert not load_runs()
    assert not (tmp_path / "out").exists()


def test_a_claim_whose_jobs_failed_is_shown_as_undecided():
    line = claims_markdown({"divisions": []}).splitlines()[-1]
    assert "| undecided |" in line
    assert NOT_MEASURED in line


@pytest.mark.parametrize(
    ("interval", "sign", "expected"),
    [
        ((0.1, 0.2), 1, "holds"),
        ((0.1, 0.2), -1, "does not hold"),
        ((-0.1, 0.2), 1, "undecided"),
        (None, 1, "undecided"),
        ((0.01, 0.02), 0, "holds"),
        ((0.01, 0.05), 0, "undecided"),
        ((-0.2, -0.05), 0, "does not hold"),
    ],
)
def test_verdicts(interval, sign, expected):
    assert verdict(Estimate(0.0, None, interval, None), sign) == expected
