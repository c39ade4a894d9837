import csv

import numpy as np
import pytest

from seglab.core.types import Clustering, Description
from seglab.reports.cluster_traits import explain_clusters
from seglab.reports.pictures import contact_sheet, overlay, picture
from seglab.reports.spreadsheets import write_csv


def test_an_overlay_marks_the_border_and_nothing_else():
    image = np.full((40, 80, 1), 100, np.uint8)
    labels = np.broadcast_to(np.arange(80) // 40 * 70_000, (40, 80))
    drawn = np.array(overlay(image, labels, max_side=20))
    assert drawn.shape == (10, 20, 3)
    assert np.flatnonzero((drawn != 100).any(axis=(0, 2))).tolist() == [9, 10]


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 5000, 3), (30, 20, 5)])
def test_any_image_has_a_picture(shape):
    shown = picture(np.full(shape, 51_400, np.uint16), 16)
    assert max(shown.size) == min(16, max(shape[:2]))
    assert shown.getpixel((0, 0)) == (200, 200, 200)


def test_a_contact_sheet_goes_row_by_row():
    images = [np.full((8, 8, 1), grey, np.uint8) for grey in (10, 20, 30)]
    sheet = np.array(contact_sheet(images, cell=4, columns=2, gap=0))
    assert sheet[::4, ::4, 0].tolist() == [[10, 20], [30, 255]]


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    rows = [("=1+1.jpg", "@cat", -1), ("a;=1.jpg", 'a,"b"', 2)]
    write_csv(tmp_path / "a.csv", ["image", "class", "n"], rows, path_columns=["image"])
    lines = (tmp_path / "a.csv").read_text().splitlines()
    assert list(csv.reader(lines))[1:] == [
        ["./=1+1.jpg", "'@cat", "-1"],
        ["a;=1.jpg", 'a,"b"', "2"],
    ]
    assert not any(cell.startswith("=") for row in csv.reader(lines, delimiter=";") for cell in row)


def test_a_trait_is_what_the_other_clusters_lack():
    mixtures = np.array([[0.6, 0.3, 0.1], [0.6, 0.4, 0.0], [0.6, 0.0, 0.4]])
    description = Description(mixtures, segments=object(), mixtures=mixtures)
    first, second = explain_clusters(
        description, Clustering(np.array([0, 0, 1]), np.array([2, 1, 0]))
    )
    assert first.members == [1, 0]
    assert [(t.segment, t.share, t.examples) for t in first.traits] == [(1, 0.35, [1, 0])]
    assert [(t.segment, t.share_elsewhere) for t in second.traits] == [(2, pytest.approx(0.05))]
