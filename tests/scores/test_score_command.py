import csv
import json

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from seglab.core.scores.boundaries import label_boundaries
from seglab.experiments.cli import main
from seglab.experiments.scoring import score_files

STRIPES = np.repeat([[0, 1, 2]], 16, axis=1).repeat(32, axis=0).astype(np.uint8)
EDGES = label_boundaries(STRIPES)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def save(tmp_path):
    def write(name, values):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".npy":
            np.save(path, values)
        elif path.suffix == ".mat":
            savemat(path, values)
        else:
            Image.fromarray(values).save(path)

    return write


@pytest.fixture
def score(capsys):
    def run(*options, predictions="found", truth="truth"):
        assert main(["score", predictions, truth, "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def refusal(capsys):
    def run(*options):
        assert main(["score", "found", "truth", *options]) == 1
        output = capsys.readouterr()
        assert output.out == ""
        assert output.err.count("\n") == 1
        return output.err

    return run


def cell(*maps):
    segs = np.empty((1, len(maps)), object)
    for i, labels in enumerate(maps):
        segs[0, i] = labels
    return {"segs": segs}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a.png", STRIPES),
        ("a.png", STRIPES.astype(np.uint16) * 300),
        ("a.png", np.eye(3, dtype=np.uint8)[STRIPES]),
        ("a.TIF", STRIPES.astype(np.int32) * 70000),
        ("a.tiff", STRIPES.astype(np.float32)),
        ("a.npy", STRIPES.astype(int) - 1),
        ("a.npy", STRIPES[None, :, :, None] * 1.0),
    ],
)
def test_evident_label_maps_are_read_with_a_notice(save, score, caplog, name, values):
    save(f"found/{name}", values)
    save("truth/a.png", STRIPES)
    found = score()
    assert (found["boundary_f"], found["covering"], found["n_regions"]) == (1, 1, 3)
    assert "as label maps" in caplog.text


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a.png", EDGES),
        ("a.png", EDGES * np.uint8(1)),
        ("a.png", EDGES * np.uint8(200) + np.uint8(20)),
        ("a.png", EDGES * np.uint16(50000) + np.uint16(5000)),
        ("a.npy", EDGES * 1.0),
        ("a.npy", EDGES * np.uint8(255)),
        ("a.jpg", EDGES * np.uint8(255)),
    ],
)
def test_an_edge_map_of_whole_numbers_needs_its_kind(save, score, refusal, name, values):
    save(f"found/{name}", values)
    save("truth/a.png", STRIPES)
    assert f"{name} could be a label map or an edge map" in refusal()
    found = score("--kind", "edges")
    assert found["boundary_f_ods"] == 1
    assert "covering_ods" not in found


@pytest.mark.parametrize("name", ["a.npy", "a.tif"])
def test_fractions_are_an_edge_map(save, score, refusal, caplog, name):
    save(f"found/{name}", EDGES * np.float32(0.5) + np.float32(0.3))
    save("truth/a.png", STRIPES)
    assert score("--thresholds", "3")["boundary_f_ods_level"] == 0.5
    assert "as edge maps" in caplog.text
    assert "fractions" in refusal("--kind", "labels")


def test_a_full_white_image_needs_its_kind_and_a_black_one_does_not(save, score, refusal, caplog):
    save("truth/a.png", STRIPES)
    save("found/a.png", STRIPES * 0 + 255)
    assert "--kind" in refusal()
    save("found/a.png", STRIPES * 0)
    assert score()["n_regions"] == 1
    assert "no predicted boundary pixels" in caplog.text


def test_a_ucm2_is_read_from_mat_and_npy(save, score):
    ucm2 = np.zeros((65, 97))
    ucm2[:, [32, 64]], ucm2[20] = 0.8, 0.255
    ucm2[20, [32, 64]] = 0.8
    save("found/a.mat", {"ucm2": ucm2})
    save("other/a.npy", ucm2)
    save("truth/a.png", STRIPES)
    found = score()
    assert (found["boundary_f_ods"], found["covering_ods"]) == (1, 1)
    assert found["covering_ods_level"] == 0.26
    assert score("--kind", "ucm2", predictions="other") == found


@pytest.mark.parametrize("layout", ["truth/a/{}.png", "truth/{}/a.png"])
def test_several_annotators(save, score, layout):
    save("found/a.png", STRIPES)
    save(layout.format("first"), STRIPES)
    save(layout.format("second"), STRIPES * 0)
    assert score()["covering"] == pytest.approx((1 + 1 / 3) / 2)


def test_two_single_files_pair_whatever_their_names(save, score):
    save("x.png", STRIPES)
    save("y.npy", STRIPES)
    assert score(predictions="x.png", truth="y.npy")["pri"] == 1


def test_label_zero_counts_unless_it_is_ignored(save, score):
    save("found/a.png", np.maximum(STRIPES, 1))
    save("truth/a.png", STRIPES)
    assert score()["pixel_accuracy"] == pytest.approx(2 / 3)
    assert score("--ignore", "0")["pixel_accuracy"] == 1


@pytest.mark.parametrize("middle", [(9, 9, 9), (200, 0, 0)])
def test_a_colour_is_ignored_also_in_a_mask_that_is_all_grey(save, score, middle):
    save("found/a.png", np.maximum(STRIPES, 1))
    save("truth/a.png", np.uint8([(255, 255, 255), middle, (0, 0, 0)])[STRIPES])
    assert score("--ignore", str(0xFFFFFF))["pixel_accuracy"] == 1


def test_truth_may_hold_any_whole_numbers(save, score):
    save("found/a.png", STRIPES)
    save("truth/a.npy", (STRIPES - 1.0) * 10**12)
    assert score()["covering"] == 1


def test_a_stack_of_maps_is_never_scored_in_part(save, refusal, tmp_path):
    save("found/a.png", STRIPES)
    (tmp_path / "truth").mkdir()
    page = Image.fromarray(STRIPES)
    page.save("truth/a.tif", save_all=True, append_images=[page])
    assert "a.tif: it has several pages" in refusal()


def test_matlabs_hdf5_format_is_refused_with_the_remedy(save, refusal, tmp_path):
    save("truth/a.png", STRIPES)
    (tmp_path / "found").mkdir()
    (tmp_path / "found/a.mat").write_bytes(b"MATLAB 7.3".ljust(124) + b"\0\2IM" + bytes(512))
    assert "save it with -v7" in refusal()


def test_missing_and_extra_predictions_are_all_named(save, refusal):
    for name in ("found/a", "found/extra", "truth/a", "truth/lost", "truth/a/nested"):
        save(f"{name}.png", STRIPES)
    message = refusal()
    assert "No prediction for: truth/a/nested.png, truth/lost.png." in message
    assert "No truth for: found/extra.png." in message


def test_wrongly_sized_and_damaged_files_are_all_named(save, refusal, tmp_path):
    for name in "abcd":
        save(f"truth/{name}.png", STRIPES)
    save("found/a.mat", cell(STRIPES))
    save("found/b.mat", cell(STRIPES.T))
    save("found/c.mat", {"other": 1})
    (tmp_path / "found/d.mat").write_text("not a MATLAB file")
    message = refusal("--out", "out")
    assert "b.mat against truth/b.png: The prediction is for 32×48 pixels" in message
    assert "c.mat: it holds no variable" in message
    assert "d.mat" in message
    assert "a.mat" not in message
    assert not (tmp_path / "out").exists()


def test_predictions_must_have_equally_many_levels(save, refusal):
    for name, count in (("a", 2), ("b", 3)):
        save(f"truth/{name}.png", STRIPES)
        save(f"found/{name}.mat", cell(*[STRIPES * 1.0] * count))
    assert "number of levels: found/b.mat" in refusal()


def test_two_predictions_for_one_image_are_refused(save, refusal):
    for name in ("found/a.png", "found/a.npy", "truth/a.png"):
        save(name, STRIPES)
    assert "found/a.npy and found/a.png" in refusal()


def test_absent_and_empty_folders_and_bad_numbers(refusal, tmp_path):
    assert "no file or folder found" in refusal()
    (tmp_path / "found").mkdir()
    assert "no .mat, .npy or image files in found" in refusal()
    assert "thresholds" in refusal("--thresholds", "0")


def test_the_result_is_the_same_for_any_workers_and_from_python(save, score):
    rng = np.random.default_rng(0)
    for name in "abcde":
        save(f"found/{name}.npy", rng.random((20, 300)))
        for person in "12":
            save(
                f"truth/{name}/{person}.npy",
                rng.integers(3, size=(4, 60)).repeat(5, 0).repeat(5, 1),
            )
    expected = score_files("found", "truth", mapper=map).metrics
    assert score("--workers", "1") == score("--workers", "3") == expected


def test_the_table_and_the_written_files(save, tmp_path, capsys):
    for name, labels in (("=1+1", STRIPES), ("deep/b", STRIPES * 0)):
        save(f"$x^$/{name}.png", labels)
        save(f"truth/{name}.png", STRIPES)
    assert main(["score", "$x^$", "truth", "--out", "out"]) == 0
    assert ["Covering", "0.6667"] in [line.split() for line in capsys.readouterr().out.splitlines()]
    out = tmp_path / "out"
    rows = csv.DictReader((out / "per_image.csv").read_text().splitlines())
    assert [(r["image"], r["boundary_f"]) for r in rows] == [("./=1+1", "1.0"), ("deep/b", "0.0")]
    assert json.loads((out / "scores.json").read_text())["boundary_recall"] == 0.5
    assert len(list(out.glob("eval_*.txt"))) == 8
    with Image.open(out / "precision_recall.png") as plot:
        assert (np.array(plot.convert("RGB")) == (0, 0x72, 0xB2)).all(axis=2).any()


@pytest.mark.parametrize("part", ["", "/labels", "/ucm2"])
def test_what_segment_writes_is_scored_without_options(save, score, capsys, caplog, part):
    save("photos/a.png", np.eye(3, dtype=np.uint8)[STRIPES] * 255)
    save("truth/a.png", STRIPES)
    assert main(["segment", "photos", "--out", "found", "--hierarchy", "--regions", "3"]) == 0
    capsys.readouterr()
    found = score(predictions=f"found{part}")
    assert found["covering_ods"] > 0.8
    assert ("n_regions" in found) == (part == "/labels")
    assert "Reading the predictions" not in caplog.text
