import numpy as np
from hypothesis import given
from hypothesis.extra.numpy import array_shapes
from hypothesis.strategies import integers
from skimage.measure import label

from seglab.core.regions import connected_regions


@given(array_shapes(min_dims=2, max_dims=2, max_side=30), integers(1, 4), integers(0, 99))
def test_regions_equal_scikit_image(shape, classes, seed):
    labels = np.random.default_rng(seed).integers(classes, size=shape)
    assert np.array_equal(connected_regions(labels), label(labels + 1, connectivity=1) - 1)
