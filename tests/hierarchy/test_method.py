"""`segment` and `segment_hierarchy`, as a user calls them."""

from dataclasses import fields, replace

import numpy as np
import pytest
from skimage import data, draw, measure
from skimage.metrics import adapted_rand_error

from seglab.core import InputError, segment, segment_hierarchy
from seglab.core.hierarchy.method import WtaHierarchy
from seglab.core.images import check_image
from seglab.core.parallel import limit_threads
from seglab.core.scores.segmentation import Ucm2, pool_scores, score_image
from seglab.core.settings import Settings
from seglab.datasets.named import Bsds500

PHOTO = data.astronaut()[::3, ::4]


@pytest.fixture(scope="module")
def tree():
    return segment_hierarchy(PHOTO)


def n_connected(labels):
    return measure.label(labels, background=-1, connectivity=1).max()


def same_partition(ours, theirs):
    pairs = np.unique(np.stack([ours.ravel(), theirs.ravel()]), axis=1)
    return pairs.shape[1] == len(np.unique(ours)) == len(np.unique(theirs))


@pytest.mark.parametrize("count", [1, 2, 12, 299, 301, 5000, PHOTO[..., 0].size])
def test_a_cut_has_exactly_so_many_connected_regions(tree, count):
    labels = tree.cut(n_regions=count)
    assert np.array_equal(np.unique(labels), np.arange(count))
    assert n_connected(labels) == count


def test_cuts_are_nested(tree):
    fine, coarse = tree.cut(n_regions=400), tree.cut(n_regions=7)
    assert len(np.unique(fine * 7 + coarse)) == 400


@pytest.mark.parametrize("level", [0, 0.1, 0.3, 0.5, 0.8, 1])
def test_the_ucm2_read_as_berkeley_does_gives_the_cuts(tree, level):
    ucm2 = tree.ucm2()
    assert ucm2.shape == (2 * PHOTO.shape[0] + 1, 2 * PHOTO.shape[1] + 1)
    regions = measure.label(ucm2 <= level, connectivity=2)[1::2, 1::2]
    assert same_partition(regions, tree.cut(level=level))


@pytest.mark.parametrize(
    "asked",
    [{}, {"n_regions": 0}, {"n_regions": 2.5}, {"level": 2}, {"level": 0.5, "n_regions": 2}],
    ids=str,
)
def test_an_impossible_cut_is_an_error(tree, asked):
    with pytest.raises(InputError, match=r"level|regions"):
        tree.cut(**asked)


def test_all_forms_of_a_picture_give_one_result(tree):
    for form in (PHOTO.astype(np.uint16) * 257, PHOTO / 255, (PHOTO / 255).astype(np.float32)):
        assert np.array_equal(segment_hierarchy(form).ucm2(), tree.ucm2())
    assert np.array_equal(segment(PHOTO[..., 1]), segment(PHOTO[..., [1, 1, 1]]))


def test_the_seed_fixes_the_result_whatever_the_threads(tree):
    with limit_threads(1):
        assert np.array_equal(segment_hierarchy(PHOTO).ucm2(), tree.ucm2())
    assert not np.array_equal(segment_hierarchy(PHOTO, random_state=1).ucm2(), tree.ucm2())


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.full((4, 4), np.nan), "NaN"),
        (np.zeros((0, 4)), "empty"),
        (np.full((4, 4), 200.0), "0–1"),
        (np.zeros((4, 4), np.int64), "unclear"),
        (np.zeros(4), "shape"),
    ],
)
def test_bad_arrays_are_named(image, cause):
    with pytest.raises(InputError, match=cause):
        segment(image)


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 2, 3), (2, 2, 2), (1, 90, 3), (90, 1), (3, 3, 4), (20, 30, 40)], ids=str
)
def test_tiny_thin_and_multispectral_images(shape):
    image = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    tree = segment_hierarchy(image)
    assert tree.ucm2().shape == (2 * shape[0] + 1, 2 * shape[1] + 1)
    assert n_connected(labels := tree.cut(level=0.5)) == labels.max() + 1


@pytest.mark.parametrize("grain", [1, 4, 256])
def test_a_blank_or_evenly_noisy_image_is_one_region(grain):
    assert not segment(
        np.random.default_rng(0).integers(grain, size=(90, 120, 3), dtype="u1")
    ).any()


def test_a_smooth_ramp_is_one_region():
    assert not segment(np.tile(np.linspace(0.3, 0.6, 400), (200, 1))).any()


def test_flat_shapes_are_found_to_the_pixel():
    truth = np.zeros((120, 160), int)
    truth[draw.disk((50, 45), 30)] = 1
    truth[20:100, 95:140] = 2
    image = np.uint8([[250, 250, 250], [200, 30, 30], [20, 60, 180]])[truth]
    labels = segment(image)
    assert labels.max() == 2
    assert adapted_rand_error(truth + 1, labels + 1)[0] < 0.005


def test_a_border_in_one_of_many_channels_is_found():
    image = np.random.default_rng(0).uniform(0.4, 0.5, (80, 100, 12))
    image[:, 60:, 7] += 0.4
    labels = segment(image, n_regions=2)
    assert np.mean((labels != labels[0, 0]) == (np.arange(100) >= 60)) > 0.99


def test_textures_of_one_mean_and_contrast_are_told_apart():
    rows, columns = np.indices((160, 200))
    stripes = np.sin(np.where(columns < 100, rows, columns) * 1.1)
    image = 0.5 + 0.2 * stripes + np.random.default_rng(0).uniform(-0.1, 0.1, stripes.shape)
    labels = segment(image, n_regions=2)
    assert np.mean((labels != labels[0, 0]) == (columns >= 100)) > 0.95


def test_a_large_image_keeps_its_full_size_edge_and_a_valid_tree():
    rows, columns = np.indices((601, 903))
    truth = np.hypot(rows - 300, columns - 420) < 201.5
    image = np.where(truth, 190, 60) + np.random.default_rng(0).integers(9, size=truth.shape)
    tree = WtaHierarchy(max_pixels=20_000).hierarchy(check_image(image.astype(np.uint8)), 0)
    labels = tree.cut(n_regions=2)
    assert np.count_nonzero((labels != labels[0, 0]) != truth) < 60  # of 1,270 on the outline
    assert n_connected(tree.cut(n_regions=60)) == 60


def one_setting_halved(settings):
    for field in fields(settings):
        value = getattr(settings, field.name)
        if isinstance(value, Settings):
            for name, changed in one_setting_halved(value):
                yield f"{field.name}.{name}", replace(settings, **{field.name: changed})
        elif value is not None:
            yield field.name, replace(settings, **{field.name: type(value)(value / 2)})


def test_every_setting_changes_the_result():
    base, image = WtaHierarchy(n_leaves=600, max_pixels=30_000), check_image(PHOTO)
    usual = base(image, 0)
    for name, method in one_setting_halved(base):
        result = method(image, 0)
        same_tree = np.array_equal(result.hierarchy.ucm2(), usual.hierarchy.ucm2())
        assert not (same_tree and np.array_equal(result.labels, usual.labels)), name


def test_its_quality_on_a_tenth_of_the_validation_split(real_data):
    samples = Bsds500(split="val", limit=10).samples()
    scores = [
        score_image(Ucm2(segment_hierarchy(sample.read()).ucm2()), sample.annotations(), 19)
        for sample in samples
    ]
    metrics = pool_scores(scores).metrics
    assert metrics["boundary_f_ods"] > 0.68
    assert metrics["covering_ods"] > 0.58
