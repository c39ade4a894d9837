import csv
import json
import re
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from PIL import Image

from seglab.core.joint.published import JointSib
from seglab.core.parallel import thread_map
from seglab.datasets.folder import Folder
from seglab.datasets.manifest import read_manifest
from seglab.datasets.mosaics import Mosaics
from seglab.datasets.output import new_file
from seglab.experiments.cli import main
from seglab.experiments.tasks import cluster_images

NAMES = ["=1+1.jpg", "<img src=x>.png", "a.jpg", "a.tif", "sub/a.jpg", 'sub/"猫", #2.webp']


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    """Images that belong to two groups in turn."""
    monkeypatch.chdir(tmp_path)
    for name, mosaic in zip(NAMES, Mosaics(count=6, groups=2, size=96).samples(), strict=True):
        Image.fromarray(mosaic.read()).save(new_file(tmp_path / "photos", name))


def run(*words):
    return main(["cluster", "photos", "--out", "out", *words])


def table():
    with Path("out/clusters.csv").open(encoding="utf-8", newline="") as file:
        return {row["image"]: int(row["cluster"]) for row in csv.DictReader(file)}


def summary():
    return json.loads(Path("out/summary.json").read_bytes())


@pytest.mark.parametrize("method", ["joint_multicue", "joint_sib", "color_kmeans"])
def test_the_groups_are_found_and_the_paths_open_the_files(method):
    assert run("-k", "2", "--method", method) == 0
    assert "./=1+1.jpg" in table()
    clusters = {Path("photos", name): cluster for name, cluster in table().items()}
    assert [clusters[Path("photos", name)] for name in NAMES] in ([0, 1] * 3, [1, 0] * 3)


def test_it_agrees_with_a_run_and_lists_the_most_typical_first():
    run("-k", "2", "--method", "joint_sib", "--seed", "4")
    samples = Folder(path="photos").samples()
    _, expected = cluster_images(JointSib(), samples, 2, 4, thread_map)
    assert list(table().values()) == expected.labels.tolist()
    distances = dict(zip((s.name_with_suffix for s in samples), expected.distances, strict=True))
    for cluster in summary()["clusters"]:
        assert cluster["images"] == sorted(cluster["images"], key=distances.get)


def test_the_number_of_workers_changes_no_file(seglab):
    """In processes of their own, which fork. The sample is so small that a fork finds the fault."""
    Path("photos/broken.jpg").write_bytes(Path("photos/a.jpg").read_bytes()[:900])
    digests = []
    for workers in (1, 3):
        options = "-k", 2, "--set", "n_images=2", "--workers", workers
        assert (
            "broken.jpg" in seglab("cluster", "photos", "--out", "out", *options, status=3).stderr
        )
        digests.append(read_manifest(Path("out")).files)
    assert digests[0] == digests[1]


def test_unreadable_files_are_named_and_change_nothing(capsys):
    run("-k", "3")
    expected = summary()["clusters"]
    Path("photos/cut.jpg").write_bytes(Path("photos/a.jpg").read_bytes()[:-500])
    Path("photos/0.png").touch()
    assert run("-k", "3") == 3
    assert summary()["clusters"] == expected
    assert [entry["image"] for entry in summary()["left_out"]] == ["0.png", "cut.jpg"]
    assert re.search("cut.jpg: .*truncated", capsys.readouterr().err)
    assert "cut.jpg" in Path("out/index.html").read_text()
    assert run("-k", "7") == 1
    assert "from 6 readable images" in capsys.readouterr().err


@pytest.mark.parametrize("k", ["0", "7"])
def test_an_impossible_k_is_refused(capsys, k):
    assert run("-k", k) == 1
    assert f"Cannot make {k} clusters from 6 images" in capsys.readouterr().err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "sizes", [[(1, 1)], [(40, 30)] * 3, [(1, 1), (900, 2), (3, 700), (64, 64)]]
)
def test_blank_and_tiny_images(sizes):
    for number, size in enumerate(sizes):
        Image.new("L", size, size[0] % 256).save(new_file(Path("odd"), f"{number}.png"))
    assert main(["cluster", "odd", "--out", "out"]) == 0
    assert len(table()) == len(sizes)


def test_the_page(open_page):
    for number, mosaic in enumerate(Mosaics(count=46, groups=2, size=96, layout_seed=1).samples()):
        Image.fromarray(mosaic.read()).save(f"photos/{number}.jpg")
    run()
    k = summary()["k"]
    page = open_page("out/index.html", width=390)
    assert page.locator("text.chosen").text_content() == f"k = {k}"
    assert page.locator(".cluster:has(.traits figure)").count() == k
    loading = "all => Promise.all(all.map(image => (image.loading = 'eager', image.decode())))"
    page.locator("img").evaluate_all(loading)
    links = page.locator(".thumbnails a").evaluate_all("all => all.map(link => link.href)")
    listed = [name for cluster in summary()["clusters"] for name in cluster["images"]]
    assert [unquote(urlparse(link).path) for link in links] == [
        str(Path("photos", name).resolve()) for name in listed
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    run("-k", "2")
    page = open_page("out/index.html")
    page.get_by_text("2 more images").first.click()
    assert page.locator("#cluster-0 .thumbnails img:visible").count() == 26
