"""sIB beside IBM's `sib-clustering`: equal restarts, one core each, on tables of counts."""

from functools import partial

import numpy as np
from scipy import sparse
from sib import SIB
from timing import print_table, race

from seglab.core import SequentialIB
from seglab.core.parallel import limit_threads
from seglab.core.scores.clustering import information_ratio

# Rows, columns, clusters, how tightly rows gather around their centres, counts a row, restarts.
TABLES = [
    (1_000, 24, 2, 10, 300, 10),
    (1_000, 24, 10, 10, 300, 10),
    (1_000, 24, 200, 10, 300, 3),
    (1_000, 1_000, 10, 300, 10_000, 10),
    (2_000, 5_000, 20, 30, 100, 5),
    (5_000, 100, 20, 10, 500, 10),
    (20_000, 500, 20, 20, 1_000, 5),
]


def planted(count, width, k, concentration, tokens):
    random = np.random.default_rng(1)
    centres = random.dirichlet(np.ones(width), k)
    shares = random.gamma(concentration * centres[random.integers(k, size=count)]) + 1e-30
    return random.multinomial(tokens, shares / shares.sum(axis=1, keepdims=True))


def compare(count, width, k, concentration, tokens, restarts):
    counts = planted(count, width, k, concentration, tokens)
    table = sparse.csr_matrix(counts)  # the form on which the peer is quickest
    ours = SequentialIB(k, n_init=restarts, random_state=0)
    peer = SIB(k, n_init=restarts, random_state=0, n_jobs=1)
    seconds = race({"ours": partial(ours.fit, table), "peer": partial(peer.fit, table)}, rounds=2)
    kept = [information_ratio(counts, model.labels_) for model in (ours, peer)]
    return {
        "table": f"{count:,}×{width:,}",
        "filled": f"{table.nnz / count / width:.0%}",
        "k": k,
        "restarts": restarts,
        "seglab (s)": seconds["ours"],
        "sib-clustering (s)": seconds["peer"],
        "times as fast": seconds["peer"] / seconds["ours"],
        "I(C;M), seglab over peer": f"{kept[0] / kept[1]:.2%}",
    }


if __name__ == "__main__":
    with limit_threads(1):
        print_table("Sequential Information Bottleneck, one core", (compare(*t) for t in TABLES))
