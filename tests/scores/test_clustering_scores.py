import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score, mutual_info_score, normalized_mutual_info_score

from seglab.core import InputError
from seglab.core.scores.clustering import clustering_scores, confusion_table, information_ratio


@given(st.lists(st.tuples(st.integers(-1, 4), st.sampled_from("abcd")), min_size=1, max_size=40))
def test_scores_equal_scikit_learns_and_scipys(items):
    labels, classes = zip(*items, strict=True)
    counts = confusion_table(labels, classes).counts
    expected = {
        "nmi": normalized_mutual_info_score(classes, labels),
        "ari": adjusted_rand_score(classes, labels),
        "accuracy": counts[linear_sum_assignment(-counts)].sum() / len(items),
    }
    assert clustering_scores(labels, classes) == pytest.approx(expected)


def test_the_confusion_table_has_a_row_for_each_class():
    classes, clusters, counts = confusion_table([5, 5, 2, 9], ["dog", "cat", "cat", "dog"])
    assert (classes.tolist(), clusters.tolist()) == (["cat", "dog"], [2, 5, 9])
    assert counts.tolist() == [[1, 1, 0], [0, 1, 1]]


def test_the_information_ratio_equals_scikit_learns_whatever_the_scale_of_each_row():
    rng = np.random.default_rng(0)
    counts, labels = rng.multinomial(10, np.ones(8) / 8, 30), np.arange(30) % 3
    merged = np.array([counts[labels == cluster].sum(axis=0) for cluster in range(3)])
    kept, whole = (mutual_info_score(None, None, contingency=each) for each in (merged, counts))
    scaled = counts * rng.random((30, 1))
    for table in (counts, scaled, csr_array(scaled)):
        assert information_ratio(table, labels) == pytest.approx(kept / whole)


def test_a_row_of_zeros_weighs_nothing():
    table = np.vstack([np.eye(4), np.zeros(4)])
    assert information_ratio(table, [0, 0, 1, 1, 1]) == pytest.approx(0.5)


def test_identical_items_have_no_information_to_lose():
    assert information_ratio(np.tile([0.1, 0.7, 0.2], (7, 1)), [0] * 7) == 1


@pytest.mark.parametrize("table", [[[1, -1]], [[1, np.nan]], [[1], [2]], [1]])
def test_a_bad_table_is_refused(table):
    with pytest.raises(InputError, match="table"):
        information_ratio(table, [0])


def test_every_item_needs_a_class():
    with pytest.raises(InputError, match="Each item"):
        clustering_scores([0, 1], [0])
