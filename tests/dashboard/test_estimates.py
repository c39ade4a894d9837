import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from seglab.core.errors import InputError
from seglab.core.scores.clustering import clustering_scores
from seglab.reports.dashboard.estimates import difference, estimate
from seglab.reports.dashboard.resampling import _image_counts, resampled_scores
from seglab.reports.dashboard.rows import group_rows


@pytest.fixture
def row_of(stored_run):
    """A row with these per-image PRIs, one array for each seed."""

    def make(*seeds, **fields):
        runs = [
            stored_run(seed=seed, table={"pri": pri}, metrics={"pri": np.mean(pri)}, **fields)
            for seed, pri in enumerate(seeds)
        ]
        return group_rows(runs)[0]

    return make


@pytest.fixture
def timed(stored_run):
    def make(seconds, first_seed=0):
        seeds = enumerate(seconds, first_seed)
        return group_rows([stored_run(seed=s, metrics={"seconds": t}) for s, t in seeds])[0]

    return make


def test_the_interval_of_a_mean_is_scipys_bootstrap(row_of):
    pri = np.random.default_rng(0).beta(5, 2, 100)
    found = estimate(row_of(pri), "pri")
    expected = stats.bootstrap([pri], np.mean, method="percentile", random_state=0)
    assert found.interval == pytest.approx(expected.confidence_interval, abs=0.003)
    assert (found.basis, found.spread) == ("images", None)


def test_mean_and_spread_are_over_seeds(row_of):
    found = estimate(row_of([0.1, 0.3], [0.3, 0.5], [0.5, 0.7]), "pri")
    assert (found.mean, found.spread) == pytest.approx((0.4, 0.2))


def test_a_ratio_is_resampled_by_its_counts():
    table = {"covering": [1, 0], "covering_numerator": [9, 0], "covering_denominator": [9, 1]}
    assert set(resampled_scores(table, "covering")) == {0, 0.9, 1}


def test_pairing_finds_a_small_gain_among_very_different_images(row_of):
    rng = np.random.default_rng(1)
    pri = rng.uniform(0.1, 0.9, 50)
    better, worse = row_of(pri + rng.normal(0.01, 0.005, 50)), row_of(pri)
    assert estimate(better, "pri").interval[0] < worse.mean("pri")
    assert difference(better, worse, "pri").sign == 1
    assert difference(worse, better, "pri").sign == -1
    assert difference(worse, row_of(pri), "pri").interval == (0, 0)


def test_one_lucky_seed_makes_no_real_difference(row_of):
    pri = np.linspace(0.2, 0.6, 50)
    found = difference(row_of(pri, pri, pri + 0.3), row_of(pri, pri, pri), "pri")
    assert found.mean == pytest.approx(0.1)
    assert (found.sign, found.basis) == (0, "images and seeds")


def test_without_per_image_data_intervals_are_students(timed):
    slow, quick = [10.0, 11.0, 13.0], [8.0, 9.5, 10.0]
    own = stats.ttest_1samp(slow, 0).confidence_interval()
    paired = stats.ttest_rel(slow, quick).confidence_interval()
    unpaired = stats.ttest_ind(slow, quick, equal_var=False).confidence_interval()
    assert estimate(timed(slow), "seconds").interval == pytest.approx(own)
    assert difference(timed(slow), timed(quick), "seconds").interval == pytest.approx(paired)
    assert difference(timed(slow), timed(quick, 7), "seconds").interval == pytest.approx(unpaired)


def test_one_seed_and_no_images_give_no_interval(timed, row_of):
    assert estimate(timed([1.0]), "seconds").interval is None
    assert difference(timed([1.0]), timed([2.0, 3.0]), "seconds").interval is None
    assert estimate(row_of([0.5]), "pri").interval is None


def test_different_data_or_an_unknown_metric_is_refused(row_of):
    with pytest.raises(InputError, match="different data"):
        difference(row_of([0, 1]), row_of([0, 1], data_digest="other"), "pri")
    with pytest.raises(InputError, match="no metric nmi"):
        estimate(row_of([0, 1]), "nmi")


def test_each_resample_scores_as_the_repeated_images_do():
    rng = np.random.default_rng(2)
    classes = rng.integers(4, size=30)
    clusters = np.where(rng.random(30) < 0.8, classes, rng.integers(6, size=30))
    table = {"cluster": clusters, "class": classes.astype(str), "seconds": rng.random(30)}
    found = {m: resampled_scores(table, m) for m in ("nmi", "ari", "accuracy", "seconds")}
    for index, counts in enumerate(_image_counts(30)[:10]):
        drawn = np.repeat(np.arange(30), counts.astype(int))
        pair = classes[drawn], clusters[drawn]
        assert found["nmi"][index] == pytest.approx(normalized_mutual_info_score(*pair))
        assert found["ari"][index] == pytest.approx(adjusted_rand_score(*pair))
        assert found["accuracy"][index] == pytest.approx(np.equal(*pair).mean())
        assert found["seconds"][index] == pytest.approx(np.median(table["seconds"][drawn]))


def test_a_single_class_in_a_single_cluster_scores_one():
    table = {"cluster": np.zeros(5, int), "class": np.array(["a"] * 5)}
    for metric in ("nmi", "ari", "accuracy"):
        assert resampled_scores(table, metric) == pytest.approx(1)


def test_nmi_intervals_cover_the_score_expected_of_so_many_images(stored_run):
    """Plain percentiles would not: with this many cells, they lie above it."""
    rng = np.random.default_rng(3)
    found = []
    for _ in range(100):
        classes = rng.integers(10, size=200)
        clusters = np.where(rng.random(200) < 0.5, classes, rng.integers(10, size=200))
        table = {"cluster": clusters, "class": classes}
        run = stored_run(table=table, metrics=clustering_scores(clusters, classes))
        found.append(estimate(group_rows([run])[0], "nmi"))
    expected = np.mean([each.mean for each in found])
    assert 88 <= sum(each.interval[0] < expected < each.interval[1] for each in found) < 100
