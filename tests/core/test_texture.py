import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from seglab.core.images import check_image
from seglab.core.texture.segmenter import TextureSegmenter
from seglab.datasets.named import OutexUs


def accuracy(labels, truth):
    table = contingency_matrix(labels.ravel(), truth.ravel())
    return table[linear_sum_assignment(-table)].sum() / truth.size


def mosaic(count):
    """Wavy bands of grey noise with one mean and one spread, which differ in their grain alone."""
    y, x = np.mgrid[:256, :256]
    truth = ((x + 10 * np.sin(y / 20)) * count // 256).clip(0, count - 1).astype(int)
    noise = np.random.default_rng(0).normal(size=truth.shape)
    grains = [gaussian_filter(noise, sigma) for sigma in [(0, 2), (2, 0), 0, 1.5]]
    grey = np.choose(truth, [grain / grain.std() for grain in grains])
    return check_image((0.5 + 0.1 * grey).clip(0, 1)), truth


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_finds_textures_and_their_number(count):
    image, truth = mosaic(count)
    labels = TextureSegmenter()(image, 0).labels
    assert labels.max() + 1 == count
    assert accuracy(labels, truth) > 0.97


def test_one_texture_in_two_places_gets_one_label():
    image, _ = mosaic(2)
    labels = TextureSegmenter(n_regions=2)(np.roll(image, 64, axis=1), 0).labels
    assert labels[128, 10] == labels[128, 245] != labels[128, 128]


def test_borders_between_flat_colours_are_exact_to_the_pixel():
    truth = np.zeros((200, 240), int)
    truth[33:121, 45:131], truth[150:] = 1, 2
    image = np.array([[200, 200, 200], [190, 30, 30], [20, 60, 200]], np.uint8)[truth]
    assert accuracy(TextureSegmenter(n_regions=3)(image, 0).labels, truth) > 0.9995


def test_outex_mosaics_that_no_default_was_tuned_on(real_data):
    for sample in OutexUs().samples()[-3:]:
        labels = TextureSegmenter(n_regions=5)(sample.read(), 0).labels
        assert accuracy(labels, sample.annotations()[0].labels) > 0.95
