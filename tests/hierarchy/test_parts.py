"""Each stage of wta_hierarchy, against SciPy, a plain twin or a case worked by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from skimage import measure

from seglab.core.hierarchy import merging
from seglab.core.hierarchy.borders import stretches_of
from seglab.core.hierarchy.consensus import Consensus
from seglab.core.hierarchy.fields import blurred, halved, sampled
from seglab.core.hierarchy.graph import region_means, tiling_of
from seglab.core.hierarchy.leaves import basins
from seglab.core.hierarchy.merging import MergeCost, merge_regions
from seglab.core.hierarchy.walks import Walks, expected_at_stop
from seglab.core.hierarchy.words import hashed_words

BORDERS_ALONE = MergeCost(contents=0, enclosure=0, size=0)


def random_graph(seed):
    rng = np.random.default_rng(seed)
    tiling = tiling_of(basins(rng.random((14, 17), np.float32)))
    contents = rng.dirichlet(np.ones(5), tiling.labels.max() + 1).astype(np.float32)
    return tiling.graph(contents, rng.random(len(tiling.lengths)) + 1)


def grid_graph(side):
    tiling = tiling_of(np.arange(side * side, dtype=np.int32).reshape(side, side))
    return tiling.graph(np.ones((side * side, 1), np.float32), np.zeros(len(tiling.lengths)))


def test_blurring_and_sampling_match_scipy():
    rng = np.random.default_rng(0)
    field = rng.random((9, 14, 3), np.float32)
    expected = ndimage.gaussian_filter(field, (2, 2, 0), mode="nearest", truncate=2.5)
    assert np.allclose(blurred(field, 2), expected, atol=1e-6)
    points = rng.uniform(-3, 16, (2, 50)).astype(np.float32)
    expected = ndimage.map_coordinates(field[..., 1], points, order=1, mode="nearest")
    assert np.allclose(sampled(field, points)[:, 1], expected, atol=1e-5)


def test_halving_repeats_an_odd_last_line():
    assert halved(np.float32([[0, 2, 8], [4, 6, 4], [1, 3, 7]])).tolist() == [[3, 6], [2, 7]]


def test_there_is_one_connected_basin_for_each_minimum():
    relief = np.random.default_rng(0).random((30, 40), np.float32)
    cross = ndimage.generate_binary_structure(2, 1)
    minima = relief == ndimage.minimum_filter(relief, footprint=cross, mode="nearest")
    labels = basins(relief)
    assert sorted(labels[minima]) == list(range(labels.max() + 1))
    assert measure.label(labels, background=-1, connectivity=1).max() == minima.sum()


def test_the_arcs_of_six_pixels():
    tiling = tiling_of(np.int32([[0, 0, 1], [2, 2, 1]]))
    lengths = dict(zip(map(frozenset, tiling.ends.T.tolist()), tiling.lengths, strict=True))
    assert lengths == {frozenset({0, 1}): 1, frozenset({0, 2}): 2, frozenset({1, 2}): 1}


def test_a_diagonal_border_has_diagonal_normals():
    rows, columns = np.indices((40, 40))
    stretches = stretches_of(tiling_of((columns > rows).astype(np.int32)))
    mean_normal = np.average(stretches.normals, axis=1, weights=stretches.shares)
    assert np.allclose(np.abs(mean_normal), 0.707, atol=0.07)
    assert np.allclose(stretches.centres[1] - stretches.centres[0], 0.5)


def test_contracting_a_graph_gives_the_graph_of_the_coarser_partition():
    planes = np.random.default_rng(0).random((2, 20, 25), np.float32)

    def graph_of(labels):
        tiling = tiling_of(labels)
        strengths = tiling.along_arcs(planes[1].take(tiling.cracks).sum(axis=0))
        return tiling.graph(region_means(labels, planes), strengths)

    labels = basins(planes[0])
    owners = merge_regions(graph_of(labels), MergeCost(), until=9).regions_after()
    ours, direct = graph_of(labels).contracted(owners), graph_of(owners[labels])
    assert np.allclose(ours.areas, direct.areas)
    assert np.allclose(ours.contents, direct.contents)
    arcs = [sorted(zip(*g.ends, g.lengths, g.strengths, strict=True)) for g in (ours, direct)]
    assert np.allclose(*arcs)


def plain_costs(graph, cost):
    """Price every arc afresh at every step."""
    costs = []
    while len(graph.areas) > 1:
        a, b = graph.ends
        outlines = np.bincount(graph.ends.ravel(), np.tile(graph.lengths, 2))
        roots = np.sqrt(graph.contents)
        prices = graph.strengths + cost.contents * np.linalg.norm(roots[a] - roots[b], axis=1)
        prices -= cost.enclosure * graph.lengths / np.minimum(outlines[a], outlines[b])
        prices *= (1 / (1 / graph.areas[a] + 1 / graph.areas[b])) ** cost.size
        costs.append(prices.min())
        owners = np.arange(len(graph.areas))
        owners[a[prices.argmin()]] = b[prices.argmin()]
        graph = graph.contracted(np.unique(owners, return_inverse=True)[1].astype(np.int32))
    return np.maximum.accumulate(costs)


@pytest.mark.parametrize("seed", range(3))
def test_merging_by_borders_matches_its_plain_twin(seed):
    graph = random_graph(seed)
    assert np.allclose(merge_regions(graph, BORDERS_ALONE).costs, plain_costs(graph, BORDERS_ALONE))


def test_every_term_of_the_cost_matches_the_plain_twin(monkeypatch):
    """Interpreted, so that the kernel can be told to reprice after every merge."""
    monkeypatch.setattr(merging, "_merge", merging._merge.py_func)
    monkeypatch.setattr(merging, "_REPRICING_GROWTH", 1)
    graph, cost = random_graph(0), MergeCost(contents=2, enclosure=0.7, size=0.2)
    assert np.allclose(merge_regions(graph, cost).costs, plain_costs(graph, cost), rtol=1e-4)


def test_a_consensus_without_noise_is_the_greedy_hierarchy():
    graph, rng = random_graph(1), np.random.default_rng(0)
    greedy = merge_regions(graph, BORDERS_ALONE)
    agreed = Consensus(noise=0).merges(graph, BORDERS_ALONE, rng)
    assert np.allclose(*(each.costs[each.meeting_steps(graph.ends)] for each in (greedy, agreed)))


@pytest.mark.parametrize("spread", [1, 8])
def test_the_walks_match_a_direct_solve(spread):
    graph, rng = random_graph(2), np.random.default_rng(0)
    weights = np.exp(rng.uniform(-spread, spread, len(graph.lengths)))
    matrix = np.zeros((len(graph.areas),) * 2)
    matrix[*graph.ends] = matrix[*graph.ends[::-1]] = weights
    system = np.diag(matrix.sum(axis=1) + graph.areas) - matrix
    expected = np.linalg.solve(system, graph.areas[:, None] * graph.contents)
    found = expected_at_stop(graph.ends, weights, graph.areas, graph.contents)
    assert np.allclose(found, expected, atol=1e-5)


def test_walks_strengthen_a_closed_outline_more_than_a_stray_edge():
    graph = grid_graph(12)
    rows, columns = np.divmod(graph.ends, 12)
    inside = (rows < 4) & (columns < 4)
    outline = inside[0] != inside[1]
    stray = (rows.sum(axis=0) == 17) & (columns[0] == 8)
    graph = replace(graph, strengths=4.0 * (outline | stray))
    gains = Walks(stopping=10).strengthened(graph, 0).strengths - graph.strengths
    assert gains[outline].min() > 3 * gains[stray].max()


def test_regions_have_the_same_words_only_if_they_look_alike():
    features = np.ones((1, 10, 30), np.float32)
    features[0, :, 10:20] = 5
    thirds = np.tile(np.arange(60, dtype=np.int32) // 20, (20, 1))
    histograms = hashed_words(features, 4, 5, np.random.default_rng(0)).histograms_of(thirds)
    assert np.allclose(histograms.sum(axis=1), 1, atol=1e-4)
    assert np.array_equal(histograms[0], histograms[2])
    assert np.minimum(histograms[0], histograms[1]).sum() < 0.5
