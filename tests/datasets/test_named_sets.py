import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from skimage.measure import label as components

from seglab.core import InputError
from seglab.core.joint.published import JointSib
from seglab.core.parallel import thread_map
from seglab.datasets.mosaics import Brodatz, Mosaics
from seglab.datasets.named import Bsds500, Oliva8, OutexUs, Samples, Wang1000


def test_samples_are_installed_with_scikit_image():
    assert {sample.read(64).shape[2] for sample in Samples().samples()} == {1, 3}


def test_a_mosaic_has_its_groups_textures_in_connected_regions():
    for mosaic in Mosaics(count=8, size=64).samples():
        (truth,) = mosaic.annotations()
        assert np.unique(truth.labels).tolist() == [3 * mosaic.group + i for i in range(3)]
        assert components(truth.labels, background=-1).max() == 3


def test_a_mosaics_truth_is_exact():
    (mosaic,) = Mosaics(count=1, groups=1).samples()
    pixels, labels = mosaic.read().astype(int), mosaic.annotations()[0].labels
    tints = pixels - pixels.mean(axis=2, keepdims=True)  # the waves are grey, and cancel
    centres = np.array([np.median(tints[labels == region], axis=0) for region in range(3)])
    nearest = np.linalg.norm(tints[..., None, :] - centres, axis=3).argmin(axis=2)
    unclipped = ((pixels > 0) & (pixels < 255)).all(axis=2)
    np.testing.assert_array_equal(nearest[unclipped], labels[unclipped])


@pytest.mark.parametrize("change", [{"layout_seed": 1}, {"size": 9}, {"regions": 2}, {"groups": 1}])
def test_each_setting_changes_the_pixels_and_the_digest(change):
    tiny = Mosaics(count=2, groups=2, size=8)
    before, after = tiny.samples()[1], replace(tiny, **change).samples()[1]
    assert before.digest() != after.digest()
    assert not np.array_equal(before.read(), after.read())


def test_a_mosaic_is_the_same_in_a_worker_and_in_a_larger_set():
    mosaic = Mosaics(count=4, size=16).samples()[3]
    twin = pickle.loads(pickle.dumps(Mosaics(count=9, size=16).samples()[3]))
    assert mosaic.digest() == twin.digest()
    np.testing.assert_array_equal(mosaic.read(), twin.read())


@pytest.mark.parametrize("seed", [0, 1])
def test_joint_sib_recovers_the_groups_exactly(seed):
    mosaics, method = Mosaics(layout_seed=seed).samples(), JointSib()
    clusters = method.group(method.describe(mosaics, seed, thread_map), 4, seed).labels
    assert len({(m.label, cluster) for m, cluster in zip(mosaics, clusters, strict=True)}) == 4


def test_a_limit_is_spread_over_the_classes():
    sizes = Counter(sample.label for sample in Mosaics(count=40, limit=9).samples())
    assert sorted(sizes.values()) == [2, 2, 2, 3]


def test_impossible_mosaics_are_refused():
    with pytest.raises(InputError, match="groups: 2 images"):
        Mosaics(count=2)
    with pytest.raises(InputError, match="24 at most"):
        Brodatz(regions=5)


@pytest.mark.parametrize(
    ("dataset", "name", "count", "classes", "annotations"),
    [
        (Bsds500(), "bsds500", 100, 1, 5),
        (Bsds500(split="train"), "bsds500", 200, 1, 6),
        (Wang1000(), "wang1000", 1000, 10, 0),
        (Oliva8(), "oliva8", 800, 8, 0),
        (OutexUs(), "outex_us", 50, 1, 1),
        (Brodatz(), "brodatz", 48, 6, 1),
    ],
)
class TestStoredSets:
    def test_a_missing_one_gives_the_command(self, dataset, name, count, classes, annotations):
        with pytest.raises(InputError, match=f"`seglab data fetch {name}`"):
            dataset.samples()

    def test_they_load(self, real_data, dataset, name, count, classes, annotations):
        samples = dataset.samples()
        assert list(Counter(s.label for s in samples).values()) == [count // classes] * classes
        shapes = [truth.labels.shape for truth in samples[0].annotations()]
        assert shapes == [samples[0].read().shape[:2]] * annotations


def test_a_set_with_gaps_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGLAB_DATA", str(tmp_path))
    (tmp_path / "wang1000").mkdir()
    (tmp_path / "wang1000" / "0.jpg").touch()
    with pytest.raises(InputError, match="not 1000"):
        Wang1000().samples()
