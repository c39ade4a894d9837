"""The command on real runs in a real store, and its page in Chromium."""

import io
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from seglab.experiments import cli
from seglab.experiments.history import load_runs
from seglab.reports import stored

MOSAICS = ["dataset=mosaics", "dataset.count=6", "dataset.groups=2", "dataset.size=64"]
STEM = "mosaics-count-6-groups-2-size-64"
SEGMENTERS = ["wta_hierarchy", "felzenszwalb", "grid"]
SWEEPS = [
    (0, ["name=cuts", f"method={','.join(SEGMENTERS)}", *MOSAICS]),
    (1, ["name=groups", "method=joint_sib", "method.annealing.n_segments=4", "k=2,3,9", *MOSAICS]),
    (0, ["name=plain", "method=grid", "dataset=samples", "dataset.limit=1"]),
]
LINE_PIXELS = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((value, index) => index % 4 === 0 && value === 255).length;
}"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    home, folder = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("report")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEGLAB_HOME", str(home))
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        for status, words in SWEEPS:
            assert cli.main(["run", "-m", *words]) == status
        assert cli.main(["report", "--out", str(folder), "--baseline", "grid"]) == 0
        runs = {run.params["method"]: run for run in load_runs("cuts")}
    return SimpleNamespace(home=home, folder=folder, page=folder / "index.html", runs=runs)


@pytest.fixture
def board(report, open_page):
    return open_page(report.page).locator(f"#{STEM}-segmentation")


def column(board, selector):
    return [text.split()[0] for text in board.locator(f"tbody {selector}").all_inner_texts()]


def loaded(board):
    board.locator(".gallery").scroll_into_view_if_needed()
    expect(board.locator("article").first).to_be_visible()
    expect(board.locator("[aria-busy]")).to_have_count(0)
    return board.locator("article")


def test_the_leaderboard_shows_and_sorts_the_stored_scores(report, board):
    def ranked(metric):
        return sorted(SEGMENTERS, key=lambda name: report.runs[name].metrics[metric])

    best_first = ranked("boundary_f_ods")[::-1]
    assert column(board, "th") == best_first
    scores = [f"{report.runs[name].metrics['boundary_f_ods']:.3f}" for name in best_first]
    assert column(board, "td:nth-of-type(1)") == scores
    board.get_by_role("button", name="Seconds").click()
    assert column(board, "th") == ranked("seconds")
    board.get_by_role("button", name="Seconds").click()
    assert column(board, "th") == ranked("seconds")[::-1]
    board.get_by_role("button", name="Method").click()
    assert column(board, "th") == sorted(SEGMENTERS)


def test_the_baseline_and_the_metric_of_the_differences_can_be_chosen(report, board):
    for baseline, title, metric in [("grid", None, "boundary_f_ods"), ("felzenszwalb", "VI", "vi")]:
        if title:
            board.locator("[name=baseline]").select_option(label=baseline)
            board.locator(".leaderboard [name=metric]").select_option(label=title)
        scores = {name: run.metrics[metric] for name, run in report.runs.items()}
        expected = {name: f"{scores[name] - scores[baseline]:+.3f}" for name in scores}
        shown = dict(zip(column(board, "th"), column(board, ".change"), strict=True))
        assert shown == expected | {baseline: "baseline"}
    assert board.locator("tr", has_text="grid").locator("[data-verdict=worse]").count() == 1


def test_gce_is_shown_only_beside_the_region_count(board):
    assert "GCE" not in board.locator("thead").inner_text()
    board.locator("[name=view]").select_option(label="Default partition")
    assert {"GCE", "LCE", "Regions"} <= set(board.locator("thead th:visible").all_inner_texts())


def test_the_gallery_is_ordered_by_where_a_method_wins_or_loses(report, board):
    own, rival = (
        pq.read_table(io.BytesIO(report.runs[name].read(stored.PER_IMAGE))).to_pandas()
        for name in ("felzenszwalb", "grid")
    )
    losses_first = own.image[(rival.vi - own.vi).argsort()].tolist()
    loaded(board)
    for name, label in [("metric", "VI"), ("method", "felzenszwalb"), ("rival", "grid (trivial)")]:
        board.locator(f".gallery [name={name}]").select_option(label=label)

    def images():
        return [text.split()[0] for text in loaded(board).locator("h4").all_inner_texts()]

    assert images() == losses_first[::-1][:4]
    board.locator("[name=order]").select_option(label="loses most")
    assert images() == losses_first[:4]
    board.get_by_role("button", name="Next").click()
    assert images() == losses_first[4:]


def test_the_slider_cuts_the_hierarchy_and_nothing_else(board):
    strip = loaded(board).first

    def n_line_pixels(name):
        return strip.get_by_role("img", name=name).evaluate(LINE_PIXELS)

    default, grid = n_line_pixels("wta_hierarchy"), n_line_pixels("grid")
    assert min(default, grid, n_line_pixels("Truth")) > 0
    board.locator("[name=level]").fill("0.01")
    fine = n_line_pixels("wta_hierarchy")
    board.locator("[name=level]").fill("0.99")
    assert n_line_pixels("wta_hierarchy") < fine
    assert n_line_pixels("grid") == grid
    board.get_by_label("Default partition").last.check()
    assert n_line_pixels("wta_hierarchy") == default


def test_images_without_truth_have_a_gallery_too(report, open_page):
    board = open_page(report.page).locator("#samples-limit-1-segmentation")
    captions = loaded(board).locator("figcaption").all_inner_texts()
    assert captions == ["Image", "grid (trivial)"]


@pytest.mark.parametrize("width", [1280, 375])
def test_every_picture_and_link_works_and_the_page_fits(report, open_page, width):
    page = open_page(report.page, width)
    page.evaluate("Promise.all([...document.images].map(i => (i.loading = 'eager', i.decode())))")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for link in page.locator("a").evaluate_all("links => links.map(a => a.getAttribute('href'))"):
        assert page.locator(link).count() if link[0] == "#" else (report.folder / link).is_file()
    assert set(page.locator("h3").all_inner_texts()) == {
        *("F ODS by method", "Quality against time", "Precision and recall", "Gallery"),
        *("Information over k", "Distortion and rate", "Contact sheets"),
        *(f"joint_sib: {name}" for name in ("confusion matrix", "split tree", "effect of k")),
    }
    assert "k=9" in page.inner_text("#problems")
    assert "one segmentation only" in page.inner_text(f"#{STEM}-clustering .leaderboard")


def test_outside_predictions_stand_beside_our_own(store, tmp_path, monkeypatch, open_page):
    monkeypatch.chdir(tmp_path)
    for folder in ("images", "masks"):
        (tmp_path / folder).mkdir()
        for border in (9, 20):
            halves = np.tile(np.arange(32) > border, (32, 1)).astype(np.uint8) + 1
            PIL.Image.fromarray(halves).save(f"{folder}/{border}.png")
    own = ["method=grid", "dataset=folder", "dataset.path=images", "dataset.masks=masks"]
    assert cli.main(["run", *own]) == 0
    assert cli.main(["score", "masks", "masks", "--kind", "labels", "--log", "theirs"]) == 0
    assert cli.main(["report", "--out", "out"]) == 0
    page = open_page(tmp_path / "out" / "index.html")
    assert page.locator("tbody th").all_inner_texts() == ["theirs outside", "grid trivial"]
    assert column(page, "td:nth-of-type(1)")[0] == "1.000"


def test_one_experiment_and_the_mistakes_of_a_user(report, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SEGLAB_HOME", str(report.home))
    out = ["--out", str(tmp_path / "out")]
    for words, cause in [
        (["cut"], "There are: cuts, groups, plain."),
        (["Default"], "no runs"),
        (["plain", "--baseline", "slic"], "baseline slic"),
        (["plain", "--metric", "nmi"], "metric nmi"),
        (["--figures", "-1"], "from 0 up"),
    ]:
        assert cli.main(["report", *words, *out]) == 1
        assert cause in capsys.readouterr().err
        assert not (tmp_path / "out").exists()
    assert cli.main(["report", "plain", *out]) == 0
    tables = {path.stem for path in (tmp_path / "out" / "tables").iterdir()}
    assert tables == {"runs", "samples-limit-1-segmentation"}
