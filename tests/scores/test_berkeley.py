"""Against the outputs of Berkeley's own code, whose matcher is random and not quite exact."""

import numpy as np
import pytest

from seglab.experiments.scoring import score_files
from seglab.reports.berkeley_files import write_berkeley_files

BOUNDARY_FILES = {"eval_bdry.txt", "eval_bdry_thr.txt", "eval_bdry_img.txt"}


def compare(ours, official, name, tolerance, columns=slice(None)):
    found, expected = (np.loadtxt(folder / name, ndmin=2) for folder in (ours, official))
    np.testing.assert_allclose(found[:, columns], expected[:, columns], 0, tolerance, err_msg=name)


@pytest.mark.parametrize(
    ("folder", "kind", "example"),
    [("ucm2", None, 1), ("png", "edges", 2), *(("segs", None, number) for number in (3, 4, 5))],
)
def test_every_file_of_the_examples(real_data, tmp_path, folder, kind, example):
    root = real_data / "BSDS500" / "bench_examples"
    scores = score_files(root / folder, root / "groundTruth", kind=kind, n_thresholds=5)
    write_berkeley_files(tmp_path, scores, scores.images)
    official = root / f"test_{example}"
    names = {path.name for path in official.iterdir()}
    assert len(names) >= 3
    for name in names:
        compare(tmp_path, official, name, 0.002 if name in BOUNDARY_FILES else 1.01e-5)
    if kind == "edges":
        assert {path.name for path in tmp_path.iterdir()} == BOUNDARY_FILES


def test_the_official_result_of_gpb_on_the_whole_test_split(real_data, tmp_path):
    root = real_data / "BSDS500"
    scores = score_files(root / "ucm2" / "test", root / "data" / "groundTruth" / "test")
    write_berkeley_files(tmp_path, scores, scores.images)
    official = root / "ucm2" / "test_eval"
    compare(tmp_path, official, "eval_bdry.txt", 0.0005, [0, 3, 6, 7])
    compare(tmp_path, official, "eval_bdry_thr.txt", 0.0005)
    compare(tmp_path, official, "eval_bdry_img.txt", 0.002, [0, 4])
    for name in {path.name for path in official.iterdir()} - BOUNDARY_FILES:
        compare(tmp_path, official, name, 2e-5)
