import numpy as np
import pytest

from seglab.core.walk.markers import MAX_CLASSES, PosteriorMarkers, PriorMarkers

NONE = np.empty(0, np.int64)


def noisy_codes(kinds, rng):
    """Each kind has its own 48 codes, of which a marker gets a tenth wrong."""
    codes = rng.integers(3, size=(48, kinds.max() + 1), dtype=np.uint8)[:, kinds]
    return np.where(rng.random(codes.shape) < 0.1, (codes + 1) % 3, codes)


@pytest.mark.parametrize("alpha", [0.5, 5])
def test_the_prior_opens_the_expected_number_of_classes(alpha):
    rng, codes = np.random.default_rng(0), np.zeros((1, 50), np.uint8)
    opened = [PriorMarkers(alpha=alpha)(codes, NONE, rng).max() + 1 for _ in range(400)]
    assert np.mean(opened) == pytest.approx(np.sum(alpha / (np.arange(50) + alpha)), rel=0.06)


def test_under_the_prior_the_rich_get_richer():
    rng, known = np.random.default_rng(0), np.array([0, 0, 0, 1])
    draws = [PriorMarkers(alpha=2)(np.zeros((1, 5), np.uint8), known, rng)[4] for _ in range(2000)]
    assert np.allclose(np.bincount(draws) / 2000, [3 / 6, 1 / 6, 2 / 6], atol=0.03)


@pytest.mark.parametrize("count", [2, 6])
def test_the_posterior_finds_the_number_of_kinds(count):
    rng, kinds = np.random.default_rng(0), np.arange(120) % count
    classes = PosteriorMarkers()(noisy_codes(kinds, rng), NONE, rng)
    assert np.array_equal(classes == classes[:, None], kinds == kinds[:, None])


def test_later_markers_join_known_classes_or_open_one():
    rng, kinds = np.random.default_rng(0), np.r_[np.arange(60) % 3, 2, 0, 1, 3, 3, 3]
    assert np.array_equal(PosteriorMarkers()(noisy_codes(kinds, rng), kinds[:60], rng), kinds)


@pytest.mark.parametrize("rule", [PriorMarkers, PosteriorMarkers])
def test_the_number_of_classes_is_bounded(rule):
    rng = np.random.default_rng(0)
    classes = rule(alpha=1e12)(noisy_codes(np.arange(200), rng), NONE, rng)
    assert set(classes) == set(range(MAX_CLASSES))
