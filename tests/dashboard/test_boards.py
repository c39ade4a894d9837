import pytest

from seglab.core.errors import InputError
from seglab.reports.dashboard.ablations import data_studies, method_studies
from seglab.reports.dashboard.boards import make_boards
from seglab.reports.dashboard.cells import Cells
from seglab.reports.dashboard.problems import find_problems
from seglab.reports.dashboard.rows import find_row, group_rows


def f(score):
    return {"boundary_f_ods": score}


def labels(board):
    return [board.labels[row] for row in board.rows]


def factors(study):
    return {
        key: {name: sorted(line) for name, line in lines.items()}
        for key, lines in study.factors.items()
    }


def test_a_job_stored_twice_counts_once_at_its_newest(stored_run):
    runs = [stored_run(seed=seed, metrics=f(score)) for seed, score in [(10, 0), (2, 1), (10, 3)]]
    (row,) = group_rows([*runs, stored_run(seed=10, status="FAILED")])
    assert (row.seeds, row.values("boundary_f_ods")) == (["2", "10"], [1, 3])


def test_other_code_is_another_row_and_other_data_another_board(stored_run):
    runs = [
        stored_run(seed=0, metrics=f(0.6)),
        stored_run(seed=1, code_digest="code2"),
        stored_run(seed=2, data_digest="data2"),
    ]
    first, second = make_boards(runs)
    assert (first.title, second.title) == tuple(f"d: segmentation (data data{n})" for n in (1, 2))
    assert labels(first) == ["m (code code1)", "m (code code2)"]
    assert method_studies(first) == []


def test_settings_that_no_override_names_still_tell_rows_apart(stored_run):
    (board,) = make_boards([stored_run(params={"method.a": a, "method.b": "1"}) for a in "12"])
    assert labels(board) == ["m a=1", "m a=2"]


def test_only_failures_that_were_not_made_good_are_listed(stored_run):
    runs = [
        stored_run(seed=0, status="FAILED", error="made good"),
        stored_run(seed=0),
        stored_run(seed=1, status="KILLED", error="tried again"),
        stored_run(seed=1, status="FAILED", error="still wrong"),
        stored_run(seed=2, status="MISSING", started=0, run_id=""),
    ]
    assert [(p.status, p.job, p.cause) for p in find_problems(runs)] == [
        ("failed", "m on d seed=1", "still wrong"),
        ("missing", "m on d seed=2", "Planned, but never started."),
    ]
    (board,) = make_boards(runs)
    assert list(board.n_unfinished.values()) == [2]


def test_ranking_and_the_baseline(stored_run):
    runs = [
        stored_run("a", {"method.x": 2}, metrics=f(0.9) | {"vi": 3}),
        stored_run("a", metrics=f(0.6) | {"vi": 2}),
        stored_run("b", metrics=f(0.5)),
        stored_run("grid", metrics=f(0.7) | {"vi": 1}),
    ]
    assert labels(make_boards(runs)[0]) == ["a x=2", "grid", "a", "b"]
    assert labels(make_boards(runs, metric="vi")[0]) == ["grid", "a", "a x=2", "b"]
    for asked, chosen in [(None, "a"), ("b", "b"), ("a x=2", "a x=2"), (runs[3].run_id, "grid")]:
        (board,) = make_boards(runs, baseline=asked)
        assert board.labels[board.baseline] == chosen
    with pytest.raises(InputError, match=r"baseline c\. Methods: a, b, grid"):
        make_boards(runs, baseline="c")
    with pytest.raises(InputError, match="metric nmi"):
        make_boards(runs, metric="nmi")
    with pytest.raises(InputError, match="gce ranks nothing"):
        make_boards(runs, metric="gce")


def test_the_ranking_metric_leads_the_first_table(stored_run):
    runs = [stored_run(metrics=f(0.5) | {"pri": 1, "pixel_accuracy": 1, "seconds_hash": 1})]
    for metric, expected in [("pixel_accuracy", "pri"), ("seconds_hash", "boundary_f_ods")]:
        first, _ = make_boards(runs, metric=metric)[0].views().values()
        assert [column.key for column in first] == [metric, expected]


def test_finding_a_row_by_its_params(stored_run):
    runs = [stored_run("a"), *(stored_run(m, {"method.x": x}) for m in "ab" for x in (1, 2))]
    rows = group_rows(runs)
    assert find_row(rows, {"method": "a"}).first is runs[0]
    assert find_row(rows, {"method": "b", "method.x": "1"}).first is runs[3]
    with pytest.raises(InputError, match=r"differ in method\.x"):
        find_row(rows, {"method": "b"})
    with pytest.raises(InputError, match="No finished run has method=c"):
        find_row(rows, {"method": "c"})


@pytest.mark.parametrize(
    ("dataset", "split", "n_images", "first"),
    [
        ("bsds500", "test", 200, ["Human"]),
        ("bsds500", "test", 20, []),
        ("bsds500", "train", 200, []),
        ("outex_us", None, 50, ["PCA-MS"]),
        ("outex_us", None, 10, []),
    ],
)
def test_published_figures_need_the_whole_set(stored_run, dataset, split, n_images, first):
    params = {"dataset": dataset} | ({"dataset.split": split} if split else {})
    (board,) = make_boards([stored_run(params=params, metrics={"n_images": n_images})])
    assert [figures.name for figures in board.published[:1]] == first


def test_a_grid_gives_a_line_for_each_value_of_the_other_setting(stored_run):
    runs = [stored_run("m", {"method.a": a, "method.b": b}) for a in (1, 2, 3) for b in "xy"]
    (study,) = method_studies(make_boards(runs)[0])
    assert factors(study) == {
        "method.a": {"b=x": ["1", "2", "3"], "b=y": ["1", "2", "3"]},
        "method.b": {"a=1": ["x", "y"], "a=2": ["x", "y"], "a=3": ["x", "y"]},
    }
    assert not study.has_plain_base


def test_one_factor_at_a_time_with_a_swapped_stage_and_another_method(stored_run):
    base = {"method.a": "5", "method.rule": "Old", "method.rule.x": "1", "method.rule.y": "1"}
    swapped = {"method.a": "5", "method.rule.x": "7", "method.rule.z": "1"}
    runs = [
        *(stored_run("m", {"method.a": a}, params=base) for a in (1, 9)),
        stored_run("m", {"method.rule.x": 0}, params=base),
        stored_run("m", params=base),
        stored_run("m", {"method.rule": "New"}, params=swapped),
        stored_run("other", params={"method.a": "2"}),
    ]
    (study,) = method_studies(make_boards(runs)[0])
    assert study.base.first is runs[3]
    assert study.has_plain_base
    assert factors(study) == {
        "method.a": {"": ["1", "5", "9"]},
        "method.rule": {"": ["New", "Old"]},
        "method.rule.x": {"": ["0", "1"]},
    }
    assert study.factors["method.rule"][""]["Old"] is study.base


def test_a_data_sets_setting_is_a_factor_across_leaderboards(stored_run):
    runs = [stored_run(m, {"dataset.size": s}, data_digest=s) for m in "ab" for s in ("32", "64")]
    ((_, study),) = data_studies(make_boards(runs))
    assert factors(study) == {"dataset.size": {"method=a": ["32", "64"], "method=b": ["32", "64"]}}


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"dataset": "bsds500", "dataset.split": "val"}, "optimistic here: the defaults of slic."),
        ({"dataset": "bsds500", "dataset.split": "test"}, "not tuned on bsds500 test."),
        ({"dataset": "outex_us"}, "optimistic here: the defaults of texture."),
    ],
)
def test_a_table_says_whose_defaults_were_tuned_on_its_data(stored_run, params, expected):
    (board,) = make_boards([stored_run(name, params=params) for name in ("slic", "texture", "own")])
    assert next(Cells(board).notes([])).endswith(expected)
