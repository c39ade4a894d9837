import numpy as np
import pytest
from scipy.stats import kendalltau

from seglab.core import InputError
from seglab.core.walk.hashing import Planes, WTAHash, draw_planes, winners


def test_the_example_of_the_slides():
    features = np.array([[13, 4, 2, 11, 5, 3], [12, 5, 3, 10, 4, 2], [1, 90, 44, 5, 15, 6]]).T
    axes = Planes(np.eye(6, dtype=np.float32), np.zeros(6, np.float32))
    permutation = np.array([[3, 1, 5, 2, 6, 4]]) - 1  # the slides count from 1
    assert (winners(features, axes, permutation[:, :3]) + 1).tolist() == [[2, 2, 1]]


def test_codes_depend_on_order_alone_and_their_distance_follows_rank_correlation():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(16, 1)) + np.linspace(0, 3, 50) * rng.normal(size=(16, 50))
    axes = Planes(np.eye(16, dtype=np.float32), np.zeros(16, np.float32))
    _, windows = WTAHash(n_planes=16, n_hashes=1024, window=2).draw(vectors, rng)
    codes = winners(vectors, axes, windows)
    assert np.array_equal(winners(5 + np.arctan(vectors), axes, windows), codes)
    # With K = 2, a hash compares one random pair, which is what Kendall's τ counts.
    taus = [kendalltau(vectors[:, 0], vector).statistic for vector in vectors.T]
    assert np.allclose(1 - 2 * (codes != codes[:, :1]).mean(axis=0), taus, atol=0.1)


@pytest.mark.parametrize(("channels", "window"), [(1, 2), (3, 3), (7, 5)])
def test_codes_equal_plain_numpy(channels, window):
    rng = np.random.default_rng(0)
    features = rng.integers(-50, 50, (channels, 31, 43))
    normals, offsets = rng.integers(-3, 4, (9, channels)), rng.integers(-9, 9, 9)
    planes = Planes(normals.astype(np.float32), offsets.astype(np.float32))
    _, windows = WTAHash(n_planes=9, n_hashes=12, window=window).draw(features / 1, rng)
    distances = np.tensordot(normals, features, 1) - offsets[:, None, None]
    assert np.array_equal(winners(features, planes, windows), distances[windows].argmax(axis=1))


def test_planes_bisect_unequal_points_even_in_a_nearly_blank_image():
    features = np.ones((2, 5000), np.float32)
    features[:, 77] = 7, 9
    planes = draw_planes(features, 20, np.random.default_rng(0))
    distances = planes.normals @ features[:, [0, 77]] - planes.offsets[:, None]
    assert np.allclose(np.sort(distances), [-5, 5])


def test_codes_see_brightness():
    codes = WTAHash()(np.linspace(1, 100, 50)[None], np.random.default_rng(0))
    distances = (codes != codes[:, :1]).mean(axis=0)
    assert 0 < distances[20] < distances[-1]


def test_a_blank_image_has_one_code():
    assert not WTAHash()(np.full((3, 4, 5), 9.0), np.random.default_rng(0)).any()


def test_a_window_wider_than_the_planes_is_refused():
    with pytest.raises(InputError, match="window"):
        WTAHash(n_planes=4, window=5)
