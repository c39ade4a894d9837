"""What every segmenter here must do with any image."""

from dataclasses import fields, replace

import numpy as np
import pytest
from skimage import data, measure
from skimage.segmentation import quickshift
from sklearn.metrics.cluster import contingency_matrix

from seglab.core.baseline_segmenters import Felzenszwalb, Grid, OneRegion, Quickshift, Slic
from seglab.core.images import check_image
from seglab.core.randomness import random_stream
from seglab.core.texture.segmenter import TextureSegmenter
from seglab.core.types import Multiscale
from seglab.core.walk.features import pixel_features
from seglab.core.walk.hashing import WTAHash
from seglab.core.walk.markers import PriorMarkers
from seglab.core.walk.taylor_cowley import TaylorCowley, nearest_centres
from seglab.core.walk.wta_walk import WTAWalk

PHOTO = check_image(data.astronaut()[::6, ::8])
ADAPTIVE = [WTAWalk(), TextureSegmenter(), TaylorCowley(), Felzenszwalb(), Quickshift()]
ALL = [*ADAPTIVE, TextureSegmenter(n_regions=3), Slic(), Grid(), OneRegion()]

# Another value for every field, and a base on which each of them matters in a small photo.
CHANGES = {
    WTAWalk(tolerance=0): {
        "smoothing": 3,
        "chroma": 0,
        "hash": WTAHash(window=4),
        "distance": "euclidean",
        "beta": 0.5,
        "n_markers": 50,
        "markers": PriorMarkers(),
        "max_rounds": 1,
        "tolerance": 1,
        "max_pixels": 2000,
    },
    TextureSegmenter(split_cost=0.5, cell=2, max_pixels=20_000): {
        "n_regions": 2,
        "split_cost": 5,
        "cell": 1,
        "refinements": 0,
        "reach": 0,
        "max_pixels": 2000,
    },
    TaylorCowley(): {"smoothing": 1, "chroma": 0, "n_bits": 4, "radius": 0, "max_pixels": 2000},
    Felzenszwalb(scale=100, min_size=20): {
        "scale": 900,
        "min_size": 200,
        "smoothing": 3,
        "chroma": 0,
        "max_pixels": 2000,
    },
    Slic(): {"n_regions": 5, "compactness": 99, "smoothing": 4, "chroma": 0, "max_pixels": 2000},
    Quickshift(kernel_size=2): {
        "max_distance": 3,
        "kernel_size": 1,
        "ratio": 2,
        "smoothing": 3,
        "chroma": 0,
        "max_pixels": 2000,
    },
    Grid(): {"n_regions": 30},
}


def name(method):
    return type(method).__name__


def assert_is_partition(labels, image):
    assert labels.shape == image.shape[:2]
    assert np.array_equal(np.unique(labels), np.arange(labels.max() + 1))


@pytest.mark.parametrize("method", ALL, ids=name)
@pytest.mark.parametrize(
    "shape",
    [(1, 1, 3), (1, 2, 1), (2, 2, 3), (1, 70, 3), (70, 1, 1), (9, 7, 2), (20, 30, 5)],
    ids=str,
)
def test_tiny_thin_grey_and_multispectral_images(method, shape):
    image = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    assert_is_partition(method(image, 0).labels, image)


@pytest.mark.parametrize("method", [m for m in ADAPTIVE if name(m) != "Quickshift"], ids=name)
@pytest.mark.parametrize("level", [0, 117])
def test_a_blank_image_is_one_region(method, level):
    assert not method(np.full((40, 50, 3), level, np.uint8), 0).labels.any()


@pytest.mark.parametrize("method", ADAPTIVE, ids=name)
def test_a_large_image_gets_full_size_labels_that_keep_its_edge(method):
    image = np.full((201, 303, 3), 40, np.uint8)
    image[:, 149:] = 220, 180, 20
    labels = replace(method, max_pixels=5000)(image, 0).labels
    assert_is_partition(labels, image)
    assert not np.isin(labels[:, :149], labels[:, 149:]).any()


@pytest.mark.parametrize("method", [WTAWalk(), TaylorCowley()], ids=name)
def test_the_seed_fixes_the_result(method):
    assert np.array_equal(method(PHOTO, 1).labels, method(PHOTO, 1).labels)
    assert not np.array_equal(method(PHOTO, 1).labels, method(PHOTO, 2).labels)


@pytest.mark.parametrize("method", [m for m in ALL if isinstance(m, Multiscale)], ids=name)
def test_partitions_run_from_fine_to_coarse_through_the_default(method):
    fine, default, coarse = replace(method, factors=(4, 0.2, 1)).partitions(PHOTO, 0)
    assert fine.max() > default.max() >= coarse.max()
    assert np.array_equal(default, method(PHOTO, 0).labels)


@pytest.mark.parametrize("method", CHANGES, ids=name)
def test_every_setting_changes_the_result(method):
    photo = PHOTO.repeat(2, axis=0) if name(method) == "TextureSegmenter" else PHOTO
    assert set(CHANGES[method]) == {field.name for field in fields(method)} - {"factors"}
    labels = method(photo, 0).labels
    for key, value in CHANGES[method].items():
        assert not np.array_equal(replace(method, **{key: value})(photo, 0).labels, labels), key


@pytest.mark.parametrize(
    ("stage", "change"),
    [
        ("hash", {"n_planes": 8}),
        ("hash", {"n_hashes": 8}),
        ("markers", {"alpha": 100}),
        ("markers", {"evidence": 3}),
        ("markers", {"sweeps": 1}),
    ],
    ids=str,
)
def test_every_setting_of_a_stage_changes_the_result(stage, change):
    method = WTAWalk(max_rounds=1)
    changed = replace(method, **{stage: replace(getattr(method, stage), **change)})
    assert not np.array_equal(changed(PHOTO, 0).labels, method(PHOTO, 0).labels)


def test_wta_walk_labels_the_connected_parts_of_its_most_probable_classes():
    result = WTAWalk()(PHOTO, 0)
    assert np.allclose(result.probabilities.sum(axis=2), 1)
    classes = result.probabilities.argmax(axis=2)
    assert np.array_equal(result.labels, measure.label(classes + 1, connectivity=1) - 1)


@pytest.mark.parametrize(
    ("method", "count"), [(WTAWalk(smoothing=1.5), 3), (TaylorCowley(smoothing=2), 2)]
)
def test_hashing_finds_noisy_grey_stripes(method, count):
    truth = np.arange(90) * count // 90 + np.zeros((60, 1), int)
    noise = np.random.default_rng(0).normal(0, 2, truth.shape)
    labels = method(check_image((40 + 80 * truth + noise).astype(np.uint8)), 0).labels
    assert contingency_matrix(labels.ravel(), truth.ravel()).max(axis=1).sum() > 0.97 * truth.size
    assert np.sort(np.bincount(labels.ravel()))[-9:].sum() > 0.7 * truth.size


def test_taylor_cowley_centres_by_hand():
    # 000 and 111 are commoner than all their neighbours. 110 is common, but next to 111.
    counts = np.array([9, 1, 0, 2, 0, 0, 6, 7])
    assert nearest_centres(counts, radius=1).tolist() == [0, 0, 0, 7, 0, 7, 7, 7]
    assert nearest_centres(counts, radius=3).tolist() == [0] * 8


def test_cuts_of_the_quickshift_tree_equal_separate_runs():
    method = Quickshift(max_distance=6, kernel_size=2, ratio=0.5, factors=(0.5, 1, 2))
    features = np.moveaxis(pixel_features(PHOTO, method.smoothing, method.chroma), 0, 2)
    ties = int(random_stream(0, "ties").integers(2**31))
    for distance, labels in zip((3, 6, 12), method.partitions(PHOTO, 0), strict=True):
        alone = quickshift(features.astype(float), 0.5, 2, distance, convert2lab=False, rng=ties)
        assert np.array_equal(labels, alone)


def test_grid_by_hand():
    labels = Grid(n_regions=6)(np.zeros((4, 6, 1), np.uint8), 0).labels
    assert np.array_equal(labels, np.arange(6).reshape(2, 3).repeat(2, axis=0).repeat(2, axis=1))
