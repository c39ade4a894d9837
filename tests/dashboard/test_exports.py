import csv
from xml.etree import ElementTree

import pytest

from seglab.reports.dashboard.writing import write_dashboard, write_results

ODD = "=<img src=x>|$a_b$ 50% 猫\x01</script>"


def files(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


def texts_of(svg):
    return [text.text for text in ElementTree.parse(svg).iterfind(".//{*}text")]


@pytest.fixture
def runs(stored_run):
    params = {"dataset": "bsds500", "dataset.split": "test"}
    return [
        stored_run(method, seed=seed, params=params, metrics={"boundary_f_ods": f, "n_images": 200})
        for method, scores in {ODD: (0.6, 0.62, 0.64), "grid": (0.3, 0.3, 0.3)}.items()
        for seed, f in enumerate(scores)
    ]


def test_the_tables_agree_and_keep_a_users_text_as_text(runs, tmp_path):
    write_dashboard(runs, tmp_path, baseline="grid", pdf=True)
    stem = tmp_path / "tables" / "bsds500-split-test-segmentation"
    with stem.with_suffix(".csv").open(encoding="utf-8") as file:
        own, grid, human, *_ = csv.DictReader(file)
    assert own["label"] == f"'{ODD}"
    numbers = [float(own[f"boundary_f_ods{end}"]) for end in ("", "_sd", "_difference")]
    assert numbers == pytest.approx([0.62, 0.02, 0.32])
    assert [line["kind"] for line in (own, grid, human)] == ["measured", "trivial", "published"]

    markdown, latex = (stem.with_suffix(s).read_text("utf-8") for s in (".md", ".tex"))
    assert r"| =\<img src=x\>\|\$a_b\$ 50% 猫" in markdown
    assert "| 0.620 ± 0.020 |  | +0.320 [+0.270, +0.370] | 3 |" in markdown
    assert "| grid (trivial) | 0.300 ± 0.000 |  | baseline | 3 |" in markdown
    assert "| Human (published) | 0.80 |" in markdown
    assert "arXiv 1711.08506" in markdown
    assert r"\textbar{}\$a\_b\$ 50\%" in latex
    assert r"0.620 $\pm$ 0.020" in latex
    assert len({line.count("&") for line in latex.splitlines() if line.endswith(r"\\")}) == 1

    (figure,) = tmp_path.rglob("*.svg")
    assert "Human (published)" in texts_of(figure)
    assert any("$a_b$" in text for text in texts_of(figure))
    assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_the_page_keeps_a_users_text_as_text_and_marks_its_rows(runs, tmp_path, open_page):
    write_dashboard(runs, tmp_path, max_figures=0)
    page = open_page(tmp_path / "index.html")
    names = page.locator(".leaderboard tbody th").all_text_contents()
    assert [names[0], names[3], names[-1]] == ["Human published", ODD, "W-Net published"]
    assert "grid trivial" in names
    assert "1 figure left out: F ODS by method" in page.inner_text(".left-out")


def test_results_are_the_same_files_whatever_the_order_of_the_runs(runs, stored_run, tmp_path):
    runs.append(stored_run("broken", status="FAILED", error="No | luck."))
    write_results(runs, tmp_path / "a", introduction="# Title")
    write_results(runs[::-1], tmp_path / "b", introduction="# Title")
    written = files(tmp_path / "a")
    assert written == files(tmp_path / "b")
    figure = "figures/bsds500-split-test-segmentation/f-ods-by-method.svg"
    assert written.keys() == {"README.md", figure}
    readme = written["README.md"].decode()
    assert readme.startswith("# Title\n")
    assert f"]({figure})" in readme
    assert r"| failed | broken on d | No \| luck. |" in readme


def test_only_failed_runs_still_make_a_page(stored_run, tmp_path, open_page):
    write_dashboard([stored_run(status="FAILED", error="Out of luck.", data_digest="")], tmp_path)
    assert open_page(tmp_path / "index.html").get_by_text("Out of luck.").is_visible()


def test_a_long_leaderboard_opens_short_and_can_be_filtered(stored_run, tmp_path, open_page):
    runs = [
        stored_run("m", {"method.a": a}, metrics={"boundary_f_ods": a / 1000}) for a in range(200)
    ]
    write_dashboard(runs, tmp_path, baseline="m a=3", max_figures=0)
    page = open_page(tmp_path / "index.html")
    assert page.get_by_text("50 of the 200 rows are offered as baselines").is_visible()
    changes = page.locator("tbody tr:visible .change")
    assert changes.all_inner_texts()[98:] == ["+0.098", "+0.097", "baseline"]
    page.fill("[name=filter]", "A=53")
    assert changes.all_inner_texts() == ["+0.050"]
    page.fill("[name=filter]", "")
    page.get_by_role("button", name="Show all 200 rows").click()
    assert changes.count() == 200


def test_many_classes_and_equal_numbers_spelled_differently(stored_run, tmp_path):
    table = {"cluster": list(range(40)), "class": [f"class {n}" for n in range(40)]}
    runs = [
        stored_run("m", {"method.a": a}, task="clustering", table=table, metrics={"nmi": 1})
        for a in ("1", "1.0")
    ]
    write_results(runs, tmp_path)
    assert "Only the 30 largest" in (tmp_path / "README.md").read_text("utf-8")
    (effect,) = tmp_path.rglob("m-effect-of-a.svg")
    assert {"1", "1.0"} <= set(texts_of(effect))
