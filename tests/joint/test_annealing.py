from itertools import islice, pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist, jensenshannon
from scipy.special import logsumexp, rel_entr, softmax
from sklearn.metrics import adjusted_rand_score, mutual_info_score

from seglab.core import InputError
from seglab.core.joint.annealing import Annealing, merge_and_eliminate
from seglab.core.joint.divergences import KullbackLeibler, SquaredEuclidean
from seglab.core.joint.mixture import Mixture, converge, em_sweeps
from seglab.core.joint.splitting import Segment, TrialSplit, jensen_shannon
from seglab.core.joint.vocabulary import count_at_flattest_bend

KL, EUCLID = KullbackLeibler(), SquaredEuclidean()


def distances(points, models, divergence):
    if divergence is EUCLID:
        return cdist(points, models, "sqeuclidean") / 2
    floor = KL.smoothing / points.shape[1]
    return rel_entr(points[:, None] + np.float64(floor), models + floor).sum(axis=2)


def anneal(points, divergence=KL, **settings):
    return Annealing(**settings)(points, divergence, np.random.default_rng(0))


@pytest.mark.parametrize("divergence", [KL, EUCLID])
@pytest.mark.parametrize("beta", [0.5, 20, 400])
def test_the_posterior_is_the_gibbs_distribution(histograms, divergence, beta):
    points, _ = histograms(4)
    models, prior = points[:3].astype(float), np.array([0.5, 0.3, 0.2])
    expected = softmax(np.log(prior) - beta * distances(points, models, divergence), axis=1)
    found = Mixture(models, prior, beta, divergence).posterior(points)
    np.testing.assert_allclose(found, expected, atol=2e-4)


@pytest.mark.parametrize("divergence", [KL, EUCLID])
@pytest.mark.parametrize("beta", [2, 10, 100])
def test_em_never_raises_the_free_energy(histograms, divergence, beta):
    points, _ = histograms(8, draws=15)
    weights = np.random.default_rng(1).uniform(0.1, 1, len(points)).astype(np.float32)

    def free_energy(mixture):
        odds = np.log(mixture.prior) - beta * distances(points, mixture.models, divergence)
        return -np.average(logsumexp(odds, axis=1), weights=weights)

    start = Mixture(points[:5].astype(float), np.full(5, 0.2), beta, divergence)
    mixtures, _, reported = zip(*islice(em_sweeps(start, points, weights), 25), strict=True)
    energies = [free_energy(mixture) for mixture in (start, *mixtures)]
    assert energies[-1] < energies[0] - 0.01
    assert np.diff(energies).max() < 1e-6
    np.testing.assert_allclose(np.diff(reported), np.diff(energies[:-1]), atol=1e-4)


def test_a_pair_parts_only_beyond_the_critical_beta():
    points = np.random.default_rng(0).normal(0, [2, 0.5], (1000, 2)).astype(np.float32)
    ones = np.ones(1000, np.float32)
    whole = Segment.of(0, points.mean(axis=0), np.arange(1000), ones)

    def gap(multiple):
        trial = TrialSplit(whole, points, EUCLID, np.random.default_rng(0))
        assert trial.critical_beta == pytest.approx(1 / points[:, 0].var(), rel=0.01)
        pair = trial.pair(multiple * trial.critical_beta)
        for _ in range(30):
            pair = converge(pair, points, ones)[0]
        return np.linalg.norm(pair.models[0] - pair.models[1])

    assert gap(0.7) < 0.01
    assert gap(1.5) > 1


def test_jensen_shannon_is_scipys():
    models = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]])
    pair = Mixture(models, np.array([0.5, 0.5]), 1, KullbackLeibler(smoothing=0))
    assert jensen_shannon(pair) == pytest.approx(jensenshannon(*models) ** 2)


def test_twins_merge_and_empty_models_go():
    mixture = Mixture(np.array([[0.0], [5.0], [1e-4], [9.0]]), np.full(4, 0.25), 1, EUCLID)
    masses = np.array([[0.5, 0, 0.25], [0, 0.99, 0], [0.5, 0, 0.75], [0, 0.01, 0]])
    kept, merged = merge_and_eliminate(mixture, masses)
    assert kept == [0, 1]
    assert merged.tolist() == [[1, 0, 1], [0, 0.99, 0]]


@pytest.mark.parametrize("search", ["forced_hierarchy", "plain"])
def test_planted_textures_are_recovered_with_their_rate_and_distortion(histograms, search):
    points, truth = histograms(5, draws=400)
    vocabulary = anneal(points, n_segments=5, search=search)
    assert adjusted_rand_score(truth, vocabulary.posterior(points).argmax(axis=1)) == 1
    nearest = distances(points, vocabulary.mixture.models, KL).min(axis=1)
    curve = vocabulary.distortion_rate
    assert curve["n_segments"] == [1, 2, 3, 4, 5]
    assert curve["distortion"][-1] == pytest.approx(nearest.mean(), rel=0.01)
    assert curve["rate"][-1] == pytest.approx(mutual_info_score(truth, truth), rel=0.01)


def test_js_splits_the_varied_segment_and_largest_the_large_one():
    random = np.random.default_rng(0)
    large, varied = random.normal(0, 0.1, (800, 1)), random.normal(50, 3, (200, 1))
    for split, beyond_the_gap in [("js", 2), ("largest", 1)]:
        models = anneal(
            np.vstack([large, varied]), EUCLID, n_segments=3, split=split
        ).mixture.models
        assert np.sum(models > 25) == beyond_the_gap


@pytest.mark.parametrize("search", ["forced_hierarchy", "plain", "random_starts"])
def test_the_levels_nest(histograms, search):
    vocabulary = anneal(histograms(12)[0], n_segments=9, search=search)
    levels = [vocabulary.ancestors(count) for count in range(1, len(vocabulary) + 1)]
    assert [len(set(level)) for level in levels] == list(range(1, len(vocabulary) + 1))
    for coarse, fine in pairwise(levels):
        assert len(set(zip(coarse, fine, strict=True))) == len(set(fine))
    with pytest.raises(InputError, match="The hierarchy has 1 to"):
        vocabulary.ancestors(10)


@pytest.mark.parametrize("search", ["forced_hierarchy", "plain", "random_starts"])
@pytest.mark.parametrize("kinds", [1, 3])
def test_there_are_no_more_segments_than_kinds_of_windows(histograms, search, kinds):
    points = np.tile(histograms(kinds, count=kinds)[0], (50, 1))
    vocabulary = anneal(points, n_segments=20, search=search)
    assert len(set(vocabulary.posterior(points).argmax(axis=1))) == kinds
    assert len(vocabulary) == kinds


def test_the_count_is_read_where_the_curve_is_straightest():
    rate = np.linspace(0, 3, 31)
    bend = np.exp(-rate) * (1 - 0.8 * np.exp(-(((rate - 1.5) / 0.2) ** 2)))
    distortion = np.cumsum(np.cumsum(bend[::-1]))[::-1]
    curve = {"n_segments": range(1, 32), "rate": rate, "distortion": distortion}
    assert count_at_flattest_bend(curve) == pytest.approx(17, abs=1)


def test_a_chosen_count_gives_the_segments_of_that_count(histograms):
    points, _ = histograms(20)
    chosen = anneal(points, n_segments=None)
    assert 4 <= len(chosen) < 64
    given = anneal(points, n_segments=len(chosen))
    np.testing.assert_array_equal(chosen.mixture.models, given.mixture.models)
