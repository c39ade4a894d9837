import json
import resource

import numpy as np
import pytest
from PIL import Image
from scipy.io import loadmat

from seglab.core import InputError, segment, segment_hierarchy
from seglab.datasets.mosaics import Mosaics
from seglab.datasets.output import new_file
from seglab.datasets.writing import numbered_from_zero
from seglab.experiments.cli import main

PHOTO = Mosaics(size=64).samples()[0].read()[:48]
ODD_NAME = "<img src=x> #1, 100% 'é'"


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.png", "a.JPG", f"sub/{ODD_NAME}.tif"):
        Image.fromarray(PHOTO).save(new_file(tmp_path / "photos", name))


def run(*words, out="out"):
    return main(["segment", *words, "--out", out])


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def label_names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in files(folder))


def test_the_labels_are_those_of_the_python_call(tmp_path):
    before = files(tmp_path / "photos")
    assert run("photos", "--seed", "2") == 0
    expected = ["a.JPG.png", "a.png.png", f"sub/{ODD_NAME}.png"]
    assert label_names(tmp_path / "out/labels") == expected
    with Image.open("out/labels/a.png.png") as labels:
        assert labels.mode == "I;16"
        np.testing.assert_array_equal(labels, segment(PHOTO, random_state=2))
    assert files(tmp_path / "photos") == before


def test_regions_and_hierarchy(tmp_path):
    assert run("photos/a.png", "--regions", "5", "--hierarchy") == 0
    with Image.open("out/labels/a.png") as labels:
        assert np.unique(labels).tolist() == [0, 1, 2, 3, 4]
    ucm2 = loadmat("out/ucm2/a.mat")["ucm2"]
    np.testing.assert_array_equal(ucm2, segment_hierarchy(PHOTO).ucm2(), strict=True)


def test_output_inside_the_folder_is_no_input_and_leaves_no_leftovers(tmp_path):
    assert run("photos", "--hierarchy", out="photos/out") == 0
    (tmp_path / "photos/a.JPG").unlink()
    assert run("photos", out="photos/out") == 0
    assert label_names(tmp_path / "photos/out/labels") == ["a.png", f"sub/{ODD_NAME}.png"]
    assert not (tmp_path / "photos/out/ucm2").exists()


def test_files_that_fail_are_named_and_the_rest_done(tmp_path, capsys):
    (tmp_path / "photos/cut.jpg").write_bytes((tmp_path / "photos/a.JPG").read_bytes()[:900])
    Image.new("L", (1, 2)).save("photos/dot.png")
    assert run("photos", "--regions", "3") == 3
    assert len(label_names(tmp_path / "out/labels")) == 3
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert [entry["image"] for entry in summary["left_out"]] == ["cut.jpg", "dot.png"]
    for text in (capsys.readouterr().err, (tmp_path / "out/index.html").read_text()):
        assert "cut.jpg" in text
        assert "truncated" in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["photos", "--regions", "70000"], "16-bit PNG"),
        (["photos", "--method", "grid", "--hierarchy"], "no hierarchy"),
        (["empty.jpg"], "empty.jpg (the file is empty)"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, capsys, words, message):
    (tmp_path / "empty.jpg").touch()
    assert run(*words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


def test_a_full_disk_gives_one_line_and_keeps_the_earlier_result(tmp_path, seglab):
    run("photos")
    before = files(tmp_path / "out")

    def allow_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    result = seglab("segment", "photos", "--out", "out", status=1, preexec_fn=allow_small_files)
    assert result.stderr == "seglab segment: Cannot write to out: File too large.\n"
    assert files(tmp_path / "out") == before


def test_the_default_path_imports_no_heavy_library(seglab, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    lines = seglab("segment", "photos", "--out", "out").stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "numpy" in imported
    assert not imported & {"mlflow", "hydra", "matplotlib", "pandas", "sklearn", "pillow_heif"}


def test_labels_are_renumbered_and_never_wrap():
    labels, count = numbered_from_zero(np.array([[7, 7, 2], [10**12, 2, 2]]))
    assert (labels.tolist(), count) == ([[1, 1, 0], [2, 0, 0]], 3)
    assert numbered_from_zero(np.array([[0, 3, 3, 1]]))[0].tolist() == [[0, 2, 2, 1]]
    with pytest.raises(InputError, match="65,536 regions"):
        numbered_from_zero(np.arange(65_536).reshape(256, 256))


def test_the_page(open_page):
    run("photos")
    page = open_page("out/index.html", width=390)
    assert page.locator("figcaption strong").last.inner_text() == f"sub/{ODD_NAME}.tif"
    for view in ("overlays", "previews"):
        shown = page.locator("img:visible")
        assert shown.count() == 3
        assert shown.last.evaluate("image => image.decode().then(() => image.src)").count(view)
        page.get_by_label("Show the borders").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
