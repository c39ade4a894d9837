import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from seglab.core import InputError
from seglab.core.joint import table
from seglab.core.joint.baselines import ColorKMeans
from seglab.core.joint.cues import BlendWindows
from seglab.core.joint.multicue import JointMulticue
from seglab.core.joint.pictures import InMemory
from seglab.core.joint.published import JointSib, OneModel
from seglab.core.joint.windows import ColourWindows
from seglab.core.parallel import limit_threads, thread_map
from seglab.core.settings import SettingError
from seglab.datasets.named import Oliva8, Wang1000


def changed(settings, path, value):
    name, _, rest = path.partition(".")
    return replace(
        settings, **{name: changed(getattr(settings, name), rest, value) if rest else value}
    )


SMALL_MULTICUE = changed(JointMulticue(side=96), "annealing.n_segments", 10)
SMALL_SIB = changed(JointSib(), "annealing.n_segments", 10)
METHODS = [SMALL_MULTICUE, SMALL_SIB, OneModel(), ColorKMeans()]
each_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: type(method).__name__)


def labels(method, images, k):
    return method.group(method.describe(images, 0, map), k, 0).labels


@each_method
@pytest.mark.parametrize("k", [3, None])
def test_the_groups_are_found_and_counted(method, mosaics, k):
    assert adjusted_rand_score([0, 1, 2] * 4, labels(method, mosaics, k)) == 1


@each_method
def test_the_seed_alone_fixes_the_table(method, mosaics):
    def elsewhere(function, items):
        return thread_map(*pickle.loads(pickle.dumps((function, list(items)))))

    with limit_threads(3):
        threaded = method.describe(mosaics, 0, elsewhere).table
    np.testing.assert_array_equal(method.describe(mosaics, 0, map).table, threaded)


@each_method
def test_an_odd_collection(method, mosaics):
    photo = mosaics[0].image
    grey = photo[..., 1:2].copy()
    shapes = [(1, 1, 1), (2, 900, 3), (700, 3, 1), (20, 20, 3), (600, 520, 3)]
    arrays = [photo, photo.copy(), grey, grey.repeat(3, axis=2), photo.astype(np.uint16) * 257]
    arrays += [photo[:9, :13], *(np.full(shape, 200, np.uint8) for shape in shapes)]
    description = method.describe([InMemory(array) for array in arrays] + mosaics[1:3], 0, map)
    rows, found = description.table, method.group(description, 4, 0).labels
    assert np.isfinite(rows).all()
    np.testing.assert_array_equal(rows[0], rows[1])
    np.testing.assert_allclose(rows[2], rows[3], atol=1e-5)
    assert found[0] == found[1] == found[4]
    assert len(set(found[6:11])) == 1


@each_method
@pytest.mark.parametrize("count", [1, 4])
def test_blank_images_make_one_cluster(method, count):
    blank = InMemory(np.zeros((40, 50, 3), np.uint8))
    assert labels(method, [blank] * count, None).tolist() == [0] * count


@each_method
def test_impossible_requests_are_refused(method, mosaics):
    with pytest.raises(InputError, match="Cannot make 3 clusters of 2 images"):
        labels(method, mosaics[:2], 3)
    with pytest.raises(InputError, match="has 5 channels"):
        labels(method, [InMemory(np.zeros((40, 40, 5), np.uint8))], 1)


@pytest.mark.parametrize("method", [SMALL_MULTICUE, SMALL_SIB])
def test_the_mixtures_are_the_means_of_the_maps_that_are_shown(method, mosaics):
    description = method.describe(mosaics, 0, map)
    means = [description.segments.soft_map(each.image).mean(axis=(0, 1)) for each in mosaics]
    np.testing.assert_allclose(description.mixtures, means, atol=1e-5)
    np.testing.assert_allclose(description.table.sum(axis=1), 1, rtol=1e-5)


CUES = ["blend", "colour", "edges", "grain", "patterns", "shape"]
SIB_CHANGES = [
    *[("windows", ColourWindows()), ("windows", BlendWindows()), ("windows.size", 16)],
    *[("windows.overlap", 1), ("windows.shifted_grid", False), ("windows.max_side", 64)],
    *[("windows.wavelet", "db4"), ("windows.levels", 2), ("windows.level_weight", 0.5)],
    *[("annealing.search", "plain"), ("annealing.search", "random_starts"), ("n_windows", 100)],
    *[("annealing.split", "largest"), ("annealing.overshoot", 2), ("annealing.sharpness", 2)],
    *[("annealing.final_sweeps", 2), ("annealing.n_segments", 5)],
]
MULTICUE_CHANGES = [
    *[(f"{cue}.weight", 0) for cue in CUES],
    *[(f"{cue}.size", 48) for cue in CUES[1:5]],
    *[("position", False), ("side", 64), ("table.rarity", 0), ("n_windows", 99), ("n_images", 6)],
]


@pytest.mark.parametrize(
    ("method", "changes"), [(SMALL_SIB, SIB_CHANGES), (SMALL_MULTICUE, MULTICUE_CHANGES)]
)
def test_each_setting_changes_the_table(method, changes, mosaics):
    base = method.describe(mosaics, 0, map).table
    for change in changes:
        other = changed(method, *change).describe(mosaics, 0, map).table
        assert other.shape != base.shape or np.abs(other - base).max() > 1e-4, change


def test_some_cue_needs_a_weight():
    default = JointMulticue()
    with pytest.raises(SettingError, match="at least one cue"):
        JointMulticue(**{cue: replace(getattr(default, cue), weight=0) for cue in CUES})


def test_rarity_worked_by_hand():
    block = np.array([[1, 0], [1, 0], [0.5, 0.5], [0.5, 0.5]])
    rows = table.TableRefinement(rarity=1)([block], [1], 0)
    np.testing.assert_allclose(rows[2], [1 / 4, 3 / 4], atol=1e-3)


@pytest.mark.parametrize("count", [600, 2400])  # with and without rows beyond the anchors
def test_neighbours_draw_rows_towards_their_group(histograms, count):
    rows, truth = histograms(4, count, draws=200)
    smoothed = table.TableRefinement(rarity=0)([np.vstack([rows, rows[:1]])], [1], 0)
    np.testing.assert_array_equal(smoothed[0], smoothed[-1])
    np.testing.assert_allclose(smoothed.sum(axis=1), 1, rtol=1e-5)
    for group in range(4):
        before, after = rows[truth == group], smoothed[:-1][truth == group]
        assert after.var(axis=0).sum() < before.var(axis=0).sum() / 2
        np.testing.assert_allclose(after.mean(axis=0), before.mean(axis=0), atol=0.01)


@pytest.mark.parametrize("dataset", [Wang1000, Oliva8])
def test_the_default_leads_colour_histograms_on_real_photos(dataset, real_data):
    photos = dataset(limit=120).samples()
    classes = [photo.label for photo in photos]
    ours, baseline = (
        adjusted_rand_score(classes, labels(method, photos, len(set(classes))))
        for method in (JointMulticue(), ColorKMeans())
    )
    assert ours > baseline + 0.1
