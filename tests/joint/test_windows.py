import numpy as np
import pytest
from scipy import ndimage
from skimage import color, data

from seglab.core.joint.cues import Edges, Grain, Patterns
from seglab.core.joint.grid import most_probable, patch_histograms, pooled, zone_shares
from seglab.core.joint.measurements import DIRECTIONS, Measurements
from seglab.core.joint.pictures import InMemory
from seglab.core.joint.windows import WaveletWindows
from seglab.core.settings import SettingError

NOISE = np.random.default_rng(0).normal(128, 12, (256, 256, 1)).astype(np.uint8)


def describer(**settings):
    return WaveletWindows(**settings).calibrate([InMemory(NOISE)], np.random.default_rng(0), map)


def test_uneven_patches_worked_by_hand():
    codes = np.array([[0, 0, 1, 2, 2], [0, 1, 1, 1, 2]], np.uint8)
    expected = [[[3 / 4, 1 / 4, 0], [0, 1 / 2, 1 / 2]]]
    np.testing.assert_allclose(patch_histograms(codes, 3, 1, 2), expected)


def test_windows_and_the_shifted_grid_worked_by_hand():
    patches = np.array([0, 4, 8, 0], np.float32).reshape(1, 4, 1)
    assert pooled(patches, 2, shifted_grid=False).ravel().tolist() == [2, 6, 4]
    assert pooled(patches, 2, shifted_grid=True).ravel().tolist() == [2, 4, 5, 4]


def test_zones_tell_up_from_down_but_not_left_from_right():
    soft_map = np.random.default_rng(0).dirichlet(np.ones(3), (6, 8)).astype(np.float32)
    shares = zone_shares(soft_map, 4, 2).reshape(4, 2, 3)
    np.testing.assert_allclose(shares.sum(axis=(0, 1)), soft_map.mean(axis=(0, 1)), rtol=1e-5)
    np.testing.assert_allclose(zone_shares(soft_map[:, ::-1], 4, 2), shares.ravel(), rtol=1e-5)
    np.testing.assert_allclose(zone_shares(soft_map[::-1], 4, 2), shares[::-1].ravel(), rtol=1e-5)


def test_a_border_falls_between_patches_by_their_probabilities():
    soft_map = np.array([[[1, 0], [0.25, 0.75]]], np.float32)
    assert most_probable(soft_map, 1, 12).tolist() == [[0] * 7 + [1] * 5]


@pytest.mark.parametrize("wavelet", ["haar", "db4", "rbio2.2"])
def test_subbands_get_root_n_bins_of_equal_mass_and_falling_weight(wavelet):
    mean = describer(wavelet=wavelet, level_weight=0.5)(NOISE).mean(axis=(0, 1))
    bins = np.repeat([16, 8, 4], 3)  # of 256, 64 and 16 coefficients in a window of 32
    weights = np.repeat([4, 2, 1], 3) / 21
    np.testing.assert_allclose(mean, np.repeat(weights / bins, bins), rtol=0.17)


@pytest.mark.parametrize(("setting", "value"), [("wavelet", "morl"), ("size", 8)])
def test_impossible_windows_are_refused(setting, value):
    with pytest.raises(SettingError, match=setting):
        WaveletWindows(**{setting: value})


def test_colours_are_the_moments_of_scikit_images_lab():
    image = data.astronaut()[:128, 160:288]
    patches = color.rgb2lab(image).reshape(8, 16, 8, 16, 3)
    expected = np.dstack([patches.mean(axis=(1, 3)), patches.std(axis=(1, 3))])
    np.testing.assert_allclose(Measurements(image, 128).colours(16), expected, atol=0.05)


def test_gradients_are_scipys_sobel_shared_among_directions():
    image = data.astronaut()[:130, 160:290]
    down, right = (ndimage.sobel(color.rgb2lab(image)[..., 0], a)[1:-1, 1:-1] / 8 for a in (0, 1))
    places = np.arctan2(down, right)[..., None] / (2 * np.pi) * DIRECTIONS - np.arange(DIRECTIONS)
    apart = np.abs((places + DIRECTIONS / 2) % DIRECTIONS - DIRECTIONS / 2)
    shared = np.hypot(down, right)[..., None] * (1 - apart).clip(0)
    expected = shared.reshape(8, 16, 8, 16, -1).mean(axis=(1, 3))
    np.testing.assert_allclose(Measurements(image, 130).gradients[:, :, 0], expected, atol=0.03)


@pytest.mark.parametrize(("cue", "same"), [(Grain(), True), (Patterns(), True), (Edges(), False)])
def test_which_cues_see_a_quarter_turn(cue, same):
    bricks = data.brick()[:256, :256, None]
    upright, turned = (
        cue(Measurements(np.ascontiguousarray(image), 256)).mean(axis=(0, 1))
        for image in (bricks, np.rot90(bricks))
    )
    assert (np.abs(upright - turned).sum() < 0.05) == same
