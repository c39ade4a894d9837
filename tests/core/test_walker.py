import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes
from hypothesis.strategies import integers
from scipy import sparse
from scipy.sparse.linalg import spsolve

from seglab.core import InputError, random_walk
from seglab.core.parallel import limit_threads


def problem(shape, classes, seed=0, count=None):
    rng = np.random.default_rng(seed)
    height, width = shape
    down = 10 ** rng.uniform(-6, 0, (height - 1, width))
    right = 10 ** rng.uniform(-6, 0, (height, width - 1))
    markers = np.zeros(shape, int)
    spots = rng.permutation(markers.size)[: count or 2 * classes]
    markers.flat[spots] = np.arange(len(spots)) % classes + 1
    return down, right, markers


def direct_solve(down, right, markers):
    pixel = np.arange(markers.size).reshape(markers.shape)
    ends = np.r_[pixel[:-1].flat, pixel[:, :-1].flat], np.r_[pixel[1:].flat, pixel[:, 1:].flat]
    weights = sparse.csr_array((np.r_[down.flat, right.flat], ends), (markers.size,) * 2)
    laplacian = sparse.csgraph.laplacian(weights + weights.T).tocsr()
    answer = np.eye(markers.max() + 1)[markers.ravel(), 1:]
    if (free := markers.ravel() == 0).any():
        solved = spsolve(laplacian[free][:, free].tocsc(), -laplacian[free] @ answer)
        answer[free] = solved.reshape(free.sum(), -1)
    return answer.reshape(*markers.shape, -1)


@given(array_shapes(min_dims=2, max_dims=2, max_side=40), integers(1, 19), integers(0, 99))
def test_equals_a_direct_solve(shape, classes, seed):
    lattice = problem(shape, classes, seed)
    assert np.allclose(random_walk(*lattice), direct_solve(*lattice), rtol=0, atol=1e-7)


@pytest.mark.parametrize(
    ("shape", "count"),
    [((97, 131), 9), ((1, 300), 9), ((300, 1), 9), ((3, 500), 9), ((50, 50), 2000)],
)
def test_large_thin_and_crowded_lattices(shape, count):
    lattice = problem(shape, 3, count=count)
    assert np.allclose(random_walk(*lattice), direct_solve(*lattice), rtol=0, atol=1e-7)


def test_a_row_is_a_voltage_divider():
    result = random_walk(np.empty((0, 4)), [[1, 0.5, 1]], [[1, 0, 0, 2]])
    assert np.allclose(result[0, :, 0], [1, 0.75, 0.25, 0])


def test_one_pixel():
    assert random_walk(np.empty((0, 1)), np.empty((1, 0)), [[1]]).tolist() == [[[1.0]]]


def test_all_pixels_marked():
    down, right, markers = problem((9, 11), 3, count=99)
    assert np.array_equal(random_walk(down, right, markers), np.eye(3)[markers - 1])


def test_classes_are_the_distinct_values_in_order():
    assert np.allclose(random_walk(np.empty((0, 3)), [[3, 1]], [[900, 0, 4]])[0, 1], [0.25, 0.75])


def walled_island(leak):
    """A 20×20 island in a lattice whose left column is class 1 and right column class 2."""
    inside = np.pad(np.ones((20, 20), bool), 5)
    down = np.where(inside[1:] != inside[:-1], 0.0, 1)
    right = np.where(inside[:, 1:] != inside[:, :-1], 0.0, 1)
    right[10, 4], right[10, 24] = 3 * leak, leak
    markers = np.zeros((30, 30), int)
    markers[:, :5], markers[:, 25:] = 1, 2
    return random_walk(down, right, markers)[inside]


def test_unreachable_pixels_get_equal_probabilities():
    assert np.allclose(walled_island(leak=0), 0.5)


def test_weights_far_below_rounding_error_still_count():
    assert np.allclose(walled_island(leak=1e-200), [0.75, 0.25], rtol=1e-12)


def test_all_weights_zero():
    down, right, markers = problem((9, 11), 4)
    result = random_walk(0 * down, 0 * right, markers)
    assert np.array_equal(result, np.vstack([np.full(4, 0.25), np.eye(4)])[markers])


@pytest.mark.parametrize("factor", [1e-290, 1e308])
def test_only_ratios_of_weights_matter(factor):
    down, right, markers = problem((20, 30), 3)
    scaled = random_walk(down * factor, right * factor, markers)
    assert np.allclose(scaled, random_walk(down, right, markers), rtol=1e-9)


def test_threads_and_memory_order_change_nothing():
    lattice = problem((60, 70), 5)
    with limit_threads(1):
        alone = random_walk(*lattice)
    with limit_threads(4):
        assert np.array_equal(random_walk(*map(np.asfortranarray, lattice)), alone)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"markers": np.zeros((3, 4), int)}, "no markers"),
        ({"markers": np.full((3, 4), -1)}, "from 1 up"),
        ({"markers": np.ones((3, 4))}, "whole numbers"),
        ({"markers": np.ones((2049, 2048), bool)}, "at most 4,194,304 pixels"),
        ({"markers": np.arange(10_000).reshape(100, 100)}, "at most 4,096 classes"),
        ({"down": np.ones((3, 4))}, r"shape \(2, 4\)"),
        ({"down": np.full((2, 4), np.nan)}, "finite"),
        ({"right": np.full((3, 3), -1)}, "at least 0"),
    ],
)
def test_bad_input_is_refused(change, message):
    good = dict(zip(["down", "right", "markers"], problem((3, 4), 2), strict=True))
    with pytest.raises(InputError, match=message):
        random_walk(**good | change)
