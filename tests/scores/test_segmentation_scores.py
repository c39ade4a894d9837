import pickle
from math import hypot

import numpy as np
import pytest
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import mutual_info_score, rand_score
from sklearn.metrics.cluster import contingency_matrix

from seglab.core import InputError
from seglab.core.scores.pooling import ImageScores, pool_column
from seglab.core.scores.segmentation import EdgeMap, Partitions, Ucm2, pool_scores, score_image
from seglab.core.types import Annotation

HALVES = np.repeat([[0, 1]], 10, axis=1).repeat(20, axis=0)


def metrics(prediction, *truths, **options):
    people = [each if isinstance(each, Annotation) else Annotation(each) for each in truths]
    return pool_scores([score_image(prediction, people, **options)]).metrics


def blobs(seed, n_labels=4, shape=(30, 40)):
    fields = np.random.default_rng(seed).random((n_labels, *shape))
    return ndimage.gaussian_filter(fields, (0, 3, 3)).argmax(axis=0)


def test_six_pixels_by_hand():
    found = metrics(Partitions([np.array([[0, 0, 1, 1, 1, 1]])]), np.array([[0, 0, 0, 1, 1, 1]]))
    expected = {
        "covering": (2 / 3 + 3 / 4) / 2,
        "pri": 10 / 15,
        "vi": 1.0,
        "gce": (2 * 1 / 3 + 1 * 2 / 3) / 6,
        "lce": (1 * 2 / 3) / 6,
        "bde": 1.0,
        "pixel_accuracy": 5 / 6,
        "n_regions": 2,
        "boundary_f": 0,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_region_scores_equal_scikit_learns_and_dense_formulas(seed):
    labels, truths = blobs(seed, 3 + 4 * seed), [blobs(10 + seed), blobs(20 + seed, 9)]
    expected = []
    for truth in truths:
        a, b = truth.ravel(), labels.ravel()
        table = contingency_matrix(a, b)
        ious = table / (table.sum(1, keepdims=True) + table.sum(0) - table)
        nats = mutual_info_score(a, a) + mutual_info_score(b, b) - 2 * mutual_info_score(a, b)
        agreeing = table[linear_sum_assignment(-table)].sum()
        covered = ious.max(1) @ table.sum(1)
        expected.append([covered / a.size, rand_score(a, b), nats / np.log(2), agreeing / a.size])
    found = metrics(Partitions([labels]), *truths)
    names = ("covering", "pri", "vi", "pixel_accuracy")
    assert [found[name] for name in names] == pytest.approx(np.mean(expected, axis=0))


@pytest.mark.parametrize("pixels_open", [True, False])
def test_a_ucm2_has_the_regions_of_its_connected_components(pixels_open):
    ucm2 = np.random.default_rng(0).random((61, 81)) ** 0.3
    ucm2[1::2, 1::2] *= not pixels_open
    people = [Annotation(blobs(1)), Annotation(blobs(2))]
    whole = score_image(Ucm2(ucm2), people, 19)
    cuts = [ndimage.label(ucm2 <= t, np.ones((3, 3)))[0][1::2, 1::2] for t in whole.thresholds]
    listed = score_image(Partitions(cuts), people)
    for name in ("covered", "pri", "vi", "n_regions", "reverse_covering"):
        assert whole.counts[name] == pytest.approx(listed.counts[name])
    assert whole.best_covered == pytest.approx(listed.best_covered)


def test_the_values_of_labels_and_their_layout_in_memory_do_not_matter():
    labels, truth = blobs(0), blobs(1)
    odd = np.asfortranarray(np.array([-7, 2**40, 0, 3])[labels])
    found = metrics(Partitions([odd]), (255 - truth).astype(np.uint8))
    assert found == pytest.approx(metrics(Partitions([labels]), truth))


def test_a_default_partition_is_scored_as_it_would_be_alone():
    alone = metrics(Partitions([blobs(0)]), blobs(1), blobs(2))
    beside = metrics(Partitions([blobs(3), blobs(4)]), blobs(1), blobs(2), default=blobs(0))
    for name in ("boundary_f", "covering", "pri", "vi", "gce", "lce", "bde", "pixel_accuracy"):
        assert beside[name] == alone[name]
    assert beside["pri_ods"] != alone["pri_ods"]


def test_what_lies_under_ignored_pixels_changes_no_score():
    ignored = blobs(5) == 0
    labels, truth, junk = blobs(0), blobs(1), blobs(2, 9) + 4
    plain = metrics(Partitions([labels]), Annotation(truth, ignored=ignored))
    scribbled = Annotation(np.where(ignored, junk, truth), ignored=ignored)
    assert metrics(Partitions([np.where(ignored, junk, labels)]), scribbled) == pytest.approx(plain)
    assert plain["pri"] == pytest.approx(rand_score(truth[~ignored], labels[~ignored]))
    assert plain["boundary_f"] != metrics(Partitions([labels]), truth)["boundary_f"]


def test_each_annotator_ignores_pixels_of_their_own():
    left = Annotation(HALVES.T, ignored=HALVES == 0)
    right = Annotation(HALVES.T, ignored=HALVES == 1)
    nothing = Annotation(HALVES, ignored=np.ones((20, 20), bool))
    found = metrics(Partitions([HALVES.T]), left, right, nothing)
    assert (found["boundary_f"], found["covering"], found["vi"], found["bde"]) == (1, 1, 0, 0)


def test_one_region_has_no_boundary_and_no_consistency_error():
    found = metrics(Partitions([HALVES * 0]), HALVES)
    assert (found["boundary_f"], found["gce"], found["lce"]) == (0, 0, 0)
    assert (found["covering"], found["vi"], found["bde"]) == (0.5, 1, hypot(20, 20))


@pytest.mark.parametrize("prediction", [EdgeMap(np.zeros((20, 20))), Ucm2(np.zeros((41, 41)))])
def test_an_empty_map_scores_zero(prediction):
    found = metrics(prediction, HALVES)
    assert found["boundary_f_ods"] == found["boundary_f_ois"] == found["boundary_ap"] == 0


def test_an_all_boundary_map_is_thinned_before_it_is_counted():
    counts = score_image(EdgeMap(np.ones((301, 401))), [Annotation(blobs(0, 3, (301, 401)))]).counts
    assert set(counts["predicted"]) == {401 - 300}


def test_one_region_per_pixel():
    pixels = np.arange(300 * 400).reshape(300, 400)
    same = metrics(Partitions([pixels]), pixels[::-1])
    assert (same["covering"], same["pri"], same["vi"], same["pixel_accuracy"]) == (1, 1, 0, 1)
    whole = metrics(Partitions([pixels]), pixels * 0)
    assert (whole["pri"], whole["pixel_accuracy"]) == (0, 1 / pixels.size)
    assert whole["vi"] == pytest.approx(np.log2(pixels.size))


def test_a_single_pixel():
    found = metrics(Ucm2(np.zeros((3, 3))), np.array([[7]]), default=np.array([[0]]))
    assert (found["pri"], found["covering_ods"], found["vi_ods"], found["bde"]) == (1, 1, 0, 0)


def test_ods_takes_one_level_for_the_set_and_ois_one_for_each_image():
    prediction = Partitions([HALVES, HALVES.T])
    images = [score_image(prediction, [Annotation(t)]) for t in (HALVES, HALVES.T, HALVES.T)]
    scores = pool_scores(pickle.loads(pickle.dumps(images)))
    assert scores.per_image["covering_ods"] == pytest.approx([1 / 3, 1, 1])
    assert scores.per_image["vi_ods"] == pytest.approx([2, 0, 0])
    assert scores.metrics["covering_ods_level"] == scores.metrics["vi_ods_level"] == 2
    assert scores.metrics["covering_ois"] == scores.metrics["boundary_f_ois"] == 1


def test_ods_lies_between_thresholds_and_the_per_image_counts_pool_to_it():
    def image(predicted, predicted_matched, true_matched):
        counts = {"predicted": predicted, "predicted_matched": predicted_matched}
        counts |= {"true": [50, 50], "true_matched": true_matched}
        return ImageScores(np.array([1.0, 2.0]), {k: np.array(v, float) for k, v in counts.items()})

    scores = pool_scores([image([300, 5], [30, 5], [50, 15]), image([200, 15], [70, 15], [50, 5])])
    assert scores.per_level["f"] == pytest.approx([1 / 3, 1 / 3])
    assert scores.metrics["boundary_f_ods"] == pytest.approx(0.6, abs=1e-4)
    assert scores.metrics["boundary_f_ods_level"] == pytest.approx(1.5, abs=0.01)
    assert scores.metrics["boundary_ap"] == pytest.approx(0.81 * 0.6)
    draws = pool_column(scores.per_image, "boundary_f_ods", np.array([[1.0, 1], [2, 0]]))
    own = scores.per_image["boundary_f_ods"][0]
    assert draws == pytest.approx([scores.metrics["boundary_f_ods"], own])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: EdgeMap(HALVES * 255), "spans 0 to 255"),
        (lambda: EdgeMap(HALVES * np.nan), "spans nan"),
        (lambda: EdgeMap(np.zeros((0, 3))), "rows and columns"),
        (lambda: Ucm2(HALVES), "2H"),
        (lambda: Partitions([]), "empty"),
        (lambda: Partitions([HALVES / 2]), "integers"),
        (lambda: Partitions([HALVES, HALVES[1:]]), "differ in shape"),
        (lambda: metrics(HALVES, HALVES), "wrap it"),
        (lambda: metrics(EdgeMap(HALVES)), "no annotation"),
        (lambda: metrics(EdgeMap(HALVES), HALVES[1:]), "20×20 pixels, but the truth has 20×19"),
        (lambda: metrics(EdgeMap(HALVES), HALVES, default=HALVES[1:]), "20×19"),
        (lambda: metrics(EdgeMap(HALVES), HALVES, n_thresholds=0), "thresholds"),
        (lambda: metrics(EdgeMap(HALVES), Annotation(HALVES, ignored=HALVES >= 0)), "ignored"),
        (lambda: pool_scores([]), "no images"),
        (
            lambda: pool_scores(
                [score_image(EdgeMap(HALVES), [Annotation(HALVES)], n) for n in (3, 4)]
            ),
            "number of levels",
        ),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
