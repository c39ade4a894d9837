import numpy as np
import pytest
from skimage.color import rgb2lab

from seglab.core.colour import to_lab


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_lab_equals_scikit_image(dtype):
    image = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (50, 70, 3), dtype, True)
    image[:10] //= 16
    image[0, 0] = 0
    assert np.allclose(to_lab(image), rgb2lab(image).transpose(2, 0, 1), atol=0.01)


def test_grey_has_the_lightness_of_its_rgb_form_and_no_chroma():
    grey = np.arange(256, dtype=np.uint8).reshape(16, 16, 1)
    lab = to_lab(grey.repeat(3, axis=2))
    assert np.array_equal(to_lab(grey), lab[:1])
    assert not lab[1:].any()


def test_other_channel_counts_are_scaled():
    image = np.array([[[0, 51, 102, 255]]], np.uint8)
    assert np.allclose(to_lab(image), np.reshape([0, 20, 40, 100], (4, 1, 1)))
