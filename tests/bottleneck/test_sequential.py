from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import entropy

from seglab.core.bottleneck.partition import Partition
from seglab.core.bottleneck.rows import as_rows
from seglab.core.bottleneck.sequential import InformationBottleneck
from seglab.core.errors import InputError
from seglab.core.parallel import limit_threads
from seglab.core.scores.clustering import information_ratio
from seglab.core.types import Description

PLAIN = {"regroupings": 0, "hot_sweeps": 0}


def group(table, k, seed=0, **settings):
    return InformationBottleneck(**settings).group(Description(table), k, seed)


def same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def plain_sweep(table, labels, k, order):
    """sIB as its authors state it."""
    shares, labels = table / table.sum(axis=1, keepdims=True), labels.copy()
    for row in order:
        if (labels == labels[row]).sum() == 1:
            continue
        labels[row] = -1
        members = labels == np.arange(k)[:, None]
        sizes, sums = members.sum(axis=1), members @ shares
        merged = (sizes + 1) * entropy(sums + shares[row], axis=1)
        labels[row] = np.argmin(merged - sizes * entropy(sums, axis=1) - entropy(shares[row]))
    return labels


@pytest.mark.parametrize(
    ("width", "k", "concentration", "tokens"),
    [
        (6, 2, 5, 500),
        (24, 11, 3, 10**9),
        (70, 5, 30, 500),
        (70, 30, 999, 10**6),
        (400, 4, 9, 30),
        (99, 11, 3, 20),
    ],
)
def test_sweeps_make_the_plain_moves_and_never_lose_information(
    planted, width, k, concentration, tokens
):
    table, _ = planted(90, width, 4, concentration=concentration, tokens=tokens)
    random = np.random.default_rng(0)
    partition = Partition(as_rows(table), np.arange(90) % k, k)
    for _ in range(3):
        order, before = random.permutation(90), partition.labels.copy()
        partition.sweep(order)
        assert partition.labels.tolist() == plain_sweep(table, before, k, order).tolist()
        assert information_ratio(table, partition.labels) >= information_ratio(table, before)


@pytest.mark.parametrize(("k", "seed"), list(product([2, 3], range(6))))
def test_finds_the_optimum_of_exhaustive_search(k, seed):
    table = np.random.default_rng(seed).dirichlet(np.full(5, 0.5), 9)
    members = np.array(list(product(range(k), repeat=9)))[:, None] == np.arange(k)[:, None]
    members = members[members.any(axis=2).all(axis=1)]
    losses = (members.sum(axis=2) * entropy(members @ table, axis=2)).sum(axis=1)
    assert same_partition(group(table, k).labels, members[losses.argmin()].argmax(axis=0))


def test_distances_are_merge_costs_worked_by_hand():
    # The cluster is (½, ½) with mass 2. One more (1, 0) makes it (⅔, ⅓) with mass 3.
    cost = 3 * entropy([2, 1]) - 2 * np.log(2)
    assert group(np.eye(2), 1).distances == pytest.approx([cost, cost], abs=1e-12)


@pytest.mark.parametrize(("width", "tokens"), [(24, 500), (100, 500), (900, 20)])
def test_counts_probabilities_and_sparse_tables_cluster_alike(planted, width, tokens):
    table, _ = planted(120, width, 5, concentration=8, tokens=tokens)
    labels = group(table, 5).labels.tolist()
    scaled = table * 2.0 ** np.arange(-60, 60)[:, None]
    for form in (
        scaled,
        np.asfortranarray(table),
        sparse.csr_array(table),
        sparse.coo_matrix(table),
    ):
        assert group(form, 5).labels.tolist() == labels


def test_soft_mixtures_with_tiny_entries(planted):
    table, groups = planted(200, 40, 6, concentration=80)
    tiny = 10.0 ** np.random.default_rng(0).uniform(-320, -8, table.shape)
    assert same_partition(group(table / 500 + tiny, 6).labels, groups)


def test_faint_groups_are_found(planted):
    table, groups = planted(60, 40, 3, concentration=400, tokens=10**5)
    assert same_partition(group(table + 10**5, 3).labels, groups)


@pytest.mark.parametrize("k", [2, 30, 200])
def test_no_cluster_is_empty_and_the_largest_comes_first(planted, k):
    sizes = np.bincount(group(planted(300, 24, 3)[0], k, n_init=2).labels)
    assert len(sizes) == k
    assert sizes.tolist() == sorted(sizes, reverse=True)
    assert sizes[-1] > 0


def test_one_partition_is_numbered_alike_from_any_seed(planted):
    table, _ = planted(60, 24, 6, concentration=200)
    assert len({tuple(group(table, 6, seed).labels) for seed in range(4)}) == 1


def test_threads_change_nothing(planted):
    table, _ = planted(300, 24, 8, concentration=4)
    results = []
    for threads in (1, 3):
        with limit_threads(threads):
            results.append(group(table, 8).labels.tolist())
    assert results[0] == results[1]


def test_regrouping_mends_what_one_start_gets_wrong(planted):
    table, groups = planted(600, 60, 30, concentration=200)
    assert not same_partition(group(table, 30, n_init=1, **PLAIN).labels, groups)
    assert same_partition(group(table, 30, n_init=1).labels, groups)


@pytest.mark.parametrize("more", [{"n_init": 10}, {"regroupings": 5}, {"hot_sweeps": 20}])
def test_more_search_keeps_more_information(planted, more):
    table, _ = planted(400, 24, 20, concentration=6)
    least = {"n_init": 1, **PLAIN}
    gain = [information_ratio(table, group(table, 20, **s).labels) for s in (least, least | more)]
    assert gain[1] > gain[0]


@pytest.mark.parametrize("change", [{"max_sweeps": 1}, {"tolerance": 0.9}, {"max_clusters": 2}])
def test_each_limit_changes_the_result(planted, change):
    description = Description(planted(300, 24, 8, concentration=4)[0])
    default = InformationBottleneck()
    labels = [s.group(description, None, 0).labels for s in (default, replace(default, **change))]
    assert not same_partition(*labels)


@pytest.mark.parametrize(
    ("count", "width", "k"),
    [(12, 24, 3), (100, 24, 2), (400, 300, 7), (900, 60, 30), (3000, 24, 5)],
)
def test_the_planted_number_of_clusters_is_chosen(planted, count, width, k):
    assert group(planted(count, width, k, concentration=60)[0], None).labels.max() + 1 == k


def test_the_curve_is_the_information_ratio(planted):
    table, groups = planted(80, 24, 4, concentration=100)
    curve = group(table, None).curves["information"]
    assert curve["k"][:4] == [1, 2, 3, 4]
    assert curve["information_ratio"][0] == pytest.approx(0, abs=1e-9)
    assert curve["information_ratio"][3] == pytest.approx(information_ratio(table, groups))
    assert not group(table, 4).curves


ALIKE = {
    "duplicates": np.tile([0.2, 0.3, 0.5], (9, 1)),
    "multiples": np.outer(np.arange(1, 10), np.linspace(0.1, 1, 50)),
    "blank": np.zeros((9, 3)),
    "blank and sparse": sparse.csr_array((9, 300)),
    "one column": np.ones((9, 1)),
}


@pytest.mark.parametrize("table", ALIKE.values(), ids=ALIKE)
def test_rows_that_are_alike_give_one_cluster_unless_more_are_asked_for(table):
    assert group(table, None).labels.tolist() == [0] * 9
    assert set(group(table, 4).labels) == {0, 1, 2, 3}
    assert group(table, 4).distances == pytest.approx(np.zeros(9), abs=1e-6)


def test_copies_of_three_rows_give_three_clusters():
    assert group(np.tile(np.eye(3) + 0.1, (4, 1)), None).labels.tolist() == [0, 1, 2] * 4


def test_one_row():
    assert group(np.ones((1, 4)), None).labels.tolist() == [0]


def test_as_many_clusters_as_rows():
    assert group(np.eye(4), 4).labels.tolist() == [0, 1, 2, 3]


def test_a_blank_row_joins_the_largest_cluster():
    assert group(np.array([[1, 0], [0, 0], [0, 1], [0, 2]]), 2).labels.tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("table", "k", "message"),
    [
        (np.eye(3), 4, "4 clusters of 3 images"),
        (np.eye(3), 0, "from 1 up"),
        (np.eye(3), 1.5, "whole number"),
        (-np.eye(3), 2, "negative"),
        (np.full((3, 40), np.nan), 2, "NaN"),
        (sparse.csr_array([[np.inf, 1], [0, 1]]), 2, "infinite"),
        (np.zeros((0, 3)), None, "shape"),
        (np.ones(3), 1, "shape"),
    ],
)
def test_bad_input_is_refused(table, k, message):
    with pytest.raises(InputError, match=message):
        group(table, k)
