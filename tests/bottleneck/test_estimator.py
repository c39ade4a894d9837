import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from seglab.core import SequentialIB
from seglab.core.bottleneck.sequential import InformationBottleneck
from seglab.core.types import Description


@parametrize_with_checks(
    [SequentialIB(2, n_init=2)],
    expected_failed_checks=lambda _: {"check_clustering": "its table has negative values"},
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_follows_scikit_learn(estimator, check):
    check(estimator)


def test_gives_the_labels_of_the_stage(planted):
    table, _ = planted(200, 24, 6, concentration=4)
    expected = InformationBottleneck().group(Description(table), 6, 3).labels
    assert SequentialIB(6, random_state=3).fit_predict(table).tolist() == expected.tolist()


def test_learned_values(planted):
    table, _ = planted(90, 24, 3)
    model = SequentialIB(random_state=0).fit(table)
    joint = np.eye(3, dtype=int)[model.labels_].T @ table
    assert model.n_clusters_ == 3
    assert model.cluster_centers_ == pytest.approx(joint / joint.sum(axis=1, keepdims=True))
    assert model.mutual_information_ == pytest.approx(
        mutual_info_score(None, None, contingency=joint)
    )
    assert model.information_curve_["k"][:3] == [1, 2, 3]


def test_new_rows_join_their_groups_in_either_layout(planted):
    table, groups = planted(150, 60, 3, concentration=100)
    model = SequentialIB(3, random_state=0).fit(table[:100])
    cluster_of = dict(zip(groups[:100], model.labels_, strict=True))
    expected = [cluster_of[group] for group in groups[100:]]
    assert model.predict(table[100:]).tolist() == expected
    mostly_blank = sparse.vstack([sparse.csr_array(table[100:]), sparse.csr_array((900, 60))])
    assert model.predict(mostly_blank).tolist() == expected + [0] * 900


def test_in_a_pipeline():
    texts = ["sea sand sun", "sand sea wave", "sun wave sea", "oak elm pine", "pine oak fir"]
    pipeline = make_pipeline(CountVectorizer(), SequentialIB(2, random_state=0)).fit(texts)
    assert pipeline.predict(["fir and elm", "a wave"]).tolist() == [1, 0]
