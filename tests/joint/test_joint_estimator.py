import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from seglab.core import InputError, JointSegmentation, SequentialIB
from seglab.core.joint.published import JointSib
from seglab.core.joint.windows import WaveletWindows


@pytest.fixture
def images(mosaics):
    return [each.image for each in mosaics]


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
    ],
)
def test_scikit_learns_checks_that_need_no_table(check):
    check("JointSegmentation", JointSegmentation())


def test_a_pipeline_assigns_new_images(images):
    pipeline = make_pipeline(JointSegmentation(12, random_state=0), SequentialIB(3, random_state=0))
    labels = clone(pipeline).fit_predict(images[:9])
    assert labels.tolist() == [0, 1, 2] * 3
    fitted = pickle.loads(pickle.dumps(pipeline.fit(images[:9])))
    assert fitted.predict(images[9:]).tolist() == [0, 1, 2]
    assert len(fitted[0].get_feature_names_out()) == 12


def test_with_the_talks_windows_it_is_joint_sib(images, mosaics):
    model = JointSegmentation(windows=WaveletWindows(), random_state=3)
    np.testing.assert_array_equal(
        model.fit_transform(iter(images)), JointSib().describe(mosaics, 3, map).table
    )


def test_a_row_depends_on_its_image_alone(images):
    before = np.array(images)
    model = JointSegmentation(8, random_state=0).fit(before)
    np.testing.assert_array_equal(before, images)
    rows = model.transform(images)
    np.testing.assert_array_equal(model.transform(images[5:6]), rows[5:6])
    np.testing.assert_allclose(model.transform([images[5] / 255]), rows[5:6], atol=0.02)
    assert model.transform([images[5][:7, :9, 0]]).sum() == pytest.approx(1)


def test_maps_at_two_levels(images):
    model = JointSegmentation(8, random_state=0).fit(images)
    assert model.soft_map(images[0]).shape[2] == model.n_segments_ == len(model.models_) == 8
    coarse = model.label_map(images[0][:80], n_segments=2)
    assert coarse.shape == (80, 96)
    assert coarse.max() <= 1


def test_misuse_is_named(images):
    with pytest.raises(NotFittedError):
        JointSegmentation().transform(images)
    with pytest.raises(InputError, match="Give a list of images"):
        JointSegmentation().fit(images[0])
    with pytest.raises(InputError, match="no images"):
        JointSegmentation().fit([])
    with pytest.raises(InputError, match="n_segments"):
        JointSegmentation(0).fit(images)
