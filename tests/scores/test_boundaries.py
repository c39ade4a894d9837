from math import hypot

import numpy as np
import pytest
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from skimage.morphology import thin

from seglab.core.scores.boundaries import label_boundaries
from seglab.core.scores.matching import BoundaryMatcher
from seglab.core.scores.segmentation import EdgeMap, score_image
from seglab.core.scores.thinning import thin_maps
from seglab.core.types import Annotation


def pack(maps):
    return sum(each.astype(np.int64) << bit for bit, each in enumerate(maps))


def best_matching(first, second, radius):
    """The number of pairs and their total distance, by SciPy."""
    distances = cdist(first, second)
    paired = distances[linear_sum_assignment(np.where(distances <= radius, distances, 1e6))]
    return (paired <= radius).sum(), paired[paired <= radius].sum()


def test_a_pixel_is_boundary_if_it_differs_to_the_right_below_or_between():
    labels = np.array([[0, 0, 0], [0, 0, 0], [0, 0, 1]])
    assert label_boundaries(labels).tolist() == [[0, 0, 0], [0, 1, 1], [0, 1, 0]]


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (40, 31)])
@pytest.mark.parametrize("blur", [0, 2])
def test_thinning_equals_scikit_images_in_every_bit(shape, blur):
    rng = np.random.default_rng(blur)
    fields = ndimage.gaussian_filter(rng.random((64, *shape)), (0, blur, blur))
    maps = [field >= np.quantile(field, bit / 64) for bit, field in enumerate(fields)]
    pixels, words = thin_maps(pack(maps))
    for bit, each in enumerate(maps):
        assert np.array_equal(pixels[(words >> bit) & 1 == 1], np.flatnonzero(thin(each)))


@pytest.mark.parametrize("nested", [True, False])
@pytest.mark.parametrize("radius", [0.5, 1, 2.3, 5, 19])
@pytest.mark.parametrize("seed", range(3))
def test_matching_is_as_good_as_scipys_assignment_at_every_level(nested, radius, seed):
    rng = np.random.default_rng(seed)
    shape = (14, 45)
    noise = rng.random((1 if nested else 64, *shape))
    maps = noise < np.linspace(0.25, 0.005, 64)[:, None, None]
    truth = rng.random(shape) < [0.03, 0.12, 0.3][seed]
    pixels = np.flatnonzero(maps.any(axis=0))
    matcher = BoundaryMatcher(shape, pixels, pack(maps).ravel()[pixels], radius)
    closest = matcher.match(np.flatnonzero(truth))
    most = matcher.match(np.flatnonzero(truth), closest=False)
    points, true_points = np.argwhere(maps.any(axis=0)), np.argwhere(truth)
    for bit, each in enumerate(maps):
        n_pairs, distance = best_matching(np.argwhere(each), true_points, radius)
        chosen = points[(closest >> bit) & 1 == 1]
        assert each[tuple(chosen.T)].all()
        assert len(chosen) == ((most >> bit) & 1).sum() == n_pairs
        assert best_matching(chosen, true_points, radius) == (n_pairs, pytest.approx(distance))


def test_the_matched_pixels_do_not_depend_on_the_other_levels():
    rng = np.random.default_rng(0)
    maps, truth = rng.random((6, 30, 30)) < 0.3, np.flatnonzero(rng.random((30, 30)) < 0.2)
    pixels = np.arange(900)
    together = BoundaryMatcher((30, 30), pixels, pack(maps).ravel(), 3).match(truth)
    for bit, each in enumerate(maps):
        alone = BoundaryMatcher((30, 30), pixels, pack([each]).ravel(), 3).match(truth)
        assert np.array_equal((together >> bit) & 1, alone)


def vertical_lines(*columns):
    lines = np.zeros((240, 320), bool)  # the diagonal is 400, so the reach is exactly 3
    lines[:, columns] = True
    return lines


def count(predicted, *true):
    annotations = [Annotation(np.zeros(predicted.shape, int), each) for each in true]
    counts = score_image(EdgeMap(predicted), annotations, 1).counts
    return [counts[name][0] for name in ("predicted_matched", "predicted", "true_matched", "true")]


@pytest.mark.parametrize(("shift", "matched"), [(0, 240), (3, 240), (4, 0)])
def test_the_reach_is_inclusive(shift, matched):
    assert 0.0075 * hypot(240, 320) == 3
    assert count(vertical_lines(50 + shift), vertical_lines(50)) == [matched, 240, matched, 240]


def test_each_annotator_takes_the_nearer_line_and_precision_unites_them():
    predicted = vertical_lines(50, 53)
    assert count(predicted, vertical_lines(51), vertical_lines(52)) == [480, 480, 480, 480]
    assert count(predicted, vertical_lines(51), vertical_lines(50)) == [240, 480, 480, 480]


def test_nothing_matches_round_the_side_of_the_image():
    assert count(vertical_lines(0), vertical_lines(319))[0] == 0


def test_more_thresholds_than_bits_in_a_word_give_the_counts_of_each_alone():
    rng = np.random.default_rng(0)
    strength = ndimage.gaussian_filter(rng.random((40, 200)), 1)
    strength = (strength - strength.min()) / np.ptp(strength)
    people = [Annotation(np.zeros((40, 200), int), rng.random((40, 200)) < 0.1) for _ in range(2)]
    scores = score_image(EdgeMap(strength), people, 199)
    for level in (0, 63, 64, 100, 127, 128, 150, 198):
        alone = score_image(EdgeMap(strength >= scores.thresholds[level]), people, 1)
        assert {name: values[level] for name, values in scores.counts.items()} == alone.counts
