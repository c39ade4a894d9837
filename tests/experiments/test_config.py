from pathlib import Path

import pytest
import yaml

from seglab.core.errors import InputError
from seglab.experiments.building import build, locate, to_node
from seglab.experiments.composing import Composer
from seglab.experiments.overrides import SweepLists, expand, parse, protect_text
from seglab.experiments.planning import plan_sweep

CONF = Path(__file__).parents[2] / "conf"


def options(group):
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


@pytest.fixture(scope="module")
def composer():
    return Composer()


@pytest.mark.parametrize("name", options("method"))
def test_a_config_gives_the_method_that_python_gives(composer, name):
    written = yaml.safe_load((CONF / "method" / f"{name}.yaml").read_text())
    node = composer.job_config([f"method={name}"])["method"]
    method = build(node, "method")
    is_preset = bool(written.keys() - {"_target_", "defaults"})
    assert (method == locate(node["_target_"])()) != is_preset
    assert to_node(method) == node


def test_values_set_after_composing_equal_hydras_own_result(composer):
    overrides = ["method=joint_sib", "method/windows=colour", "method.windows.size=16", "seed=3"]
    quick, full = composer.job_config(overrides), composer.compose(overrides)
    assert quick["method"] == full.method
    assert quick["seed"] == full.seed == 3
    assert "wavelet" not in quick["method"]["windows"]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["method=wta_walk", "method.bta=3"], "method.bta: no such setting. Did you mean beta?"),
        (["method=wta_walk", "+method.bta=3"], "method.bta"),
        (["method=wta_walk", "method.beta=-1"], "method.beta: -1 is not allowed"),
        (["method=joint_sib", "method.windows.size=big"], "method.windows.size"),
        (["method.no.such=1"], "method.no.such"),
        (["dataset=bsds500", "dataset.split=tset"], "dataset.split"),
        (["sede=1"], "Did you mean seed?"),
        (["seed=-1"], "seed: -1"),
        (["seed=null"], "seed: None"),
        (["k=3"], "k: wta_hierarchy segments"),
        (["engine.workers=0"], "engine.workers"),
        (["method=nothing"], "There is no method named nothing. There are:"),
        (["dataset=folder"], "dataset.path"),
        (["seed=1,2"], "add -m"),
        (["-m", "method=grid", "seed=0,1,-1"], "seed: -1"),
        (["-m", "seed=range(0,10000000)"], "limit of 100,000 jobs"),
        (["dataset=folder", "dataset.path=né (pas)"], "quote text"),
    ],
)
def test_a_mistake_gets_one_line_before_any_work(run, store, words, named):
    printed = run(*words, status=1)
    assert named in printed
    assert printed.count("\n") == 1
    assert not store.runs(store.experiments(), "")


GLOBAL = b"# @package _global_\n"


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"sweep: {grid: [seed=1]}", "must start with the line"),
        (b"\xef\xbb\xbf" + GLOBAL + b"seed: 1", "byte order mark"),
        (GLOBAL + b"name: caf\xe9", "as UTF-8"),
        (GLOBAL + b"sede: 1", "Did you mean seed?"),
        (GLOBAL + b"sweep: {gird: [seed=1]}", "sweep.gird: no such setting. Did you mean grid?"),
        (GLOBAL + b"sweep: {grid: seed=1}", "sweep.grid: 'seed=1' is not allowed"),
        (GLOBAL + b"sweep: {grid: [seed=0,1]}", "sweep.grid"),
        (GLOBAL + b"sweep: [seed=1]", "experiment/mine"),
        (GLOBAL + b"sweep:", "sweep: expected the lists"),
        (GLOBAL + b"method: slic", "method: expected a Segmenter"),
    ],
)
def test_a_mistake_in_an_experiment_file_gets_one_line(run, tmp_path, content, named):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment" / "mine.yaml").write_bytes(content)
    printed = run("--config-dir", tmp_path, "experiment=mine", status=1)
    assert named in printed
    assert printed.count("\n") == 1


def test_help_and_cfg_show_groups_and_defaults(run):
    assert "joint_sib" in run("--help")
    shown = yaml.safe_load(run("method=wta_walk", "method.beta=7", "--cfg", "job"))
    assert shown["method"]["beta"] == 7
    assert "alpha" in shown["method"]["markers"]


def test_grids_variants_and_one_factor_at_a_time():
    sweep = SweepLists(grid=["s=0,1"], variants=["m=a x=1,2", "m=b"])
    assert [" ".join(job) for job in expand(sweep, ["s=5"])] == [
        "s=5 m=a x=1",
        "s=5 m=a x=2",
        "s=5 m=b",
    ]
    sweep = SweepLists(grid=["x=0"], one_at_a_time=["x=1,2", "y=[1, 2]"])
    assert expand(sweep, []) == [["x=0"], ["x=1"], ["x=2"], ["x=0", "y=[1, 2]"]]


def test_equal_jobs_are_planned_once_and_hydras_own_grid_counts(composer, plugins):
    assert len(plan_sweep(composer, ["method=grid", "seed=1,1,2"], multirun=True).jobs) == 2
    same = ["method=wta_walk", "method.beta=4,4.0"]
    assert len(plan_sweep(composer, same, multirun=True).jobs) == 1
    (plugins / "experiment").mkdir()
    (plugins / "experiment" / "native.yaml").write_text(
        "# @package _global_\n"
        "defaults: [{override /method: grid}]\n"
        "hydra: {sweeper: {params: {seed: '0,1,2'}}}\n"
    )
    jobs = plan_sweep(Composer(plugins), ["experiment=native"], multirun=True).jobs
    assert [job.title for job in jobs] == [f"grid on samples seed={seed}" for seed in range(3)]
    assert jobs[0].options.name == "native"


@pytest.mark.parametrize("name", ["a b", "a,b", "[x] (y)", "100007", "1e3", 'it\'s "so"', "写真"])
def test_an_existing_path_stays_as_typed(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path(name).mkdir()
    assert parse(protect_text(f"dataset.path={name}")).value() == name


def test_a_path_is_not_interpolated(composer, tmp_path):
    folder = tmp_path / "${seed}"
    folder.mkdir()
    config = composer.job_config(["dataset=folder", protect_text(f"dataset.path={folder}")])
    assert config["dataset"]["path"] == str(folder)


def test_a_missing_class_is_named(plugins):
    (plugins / "method" / "lost.yaml").write_text("_target_: nowhere.Lost")
    with pytest.raises(InputError, match=r"Cannot load nowhere\.Lost"):
        Composer(plugins).job_config(["method=lost"])
