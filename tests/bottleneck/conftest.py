import numpy as np
import pytest


@pytest.fixture
def planted():
    """Counts whose rows scatter around k centres, with each row's centre."""

    def make(count, width, k, *, concentration=40, tokens=500, seed=0):
        random = np.random.default_rng(seed)
        groups = random.permutation(count) % k
        shares = random.gamma(random.dirichlet(np.ones(width), k)[groups] * concentration) + 1e-30
        return random.multinomial(tokens, shares / shares.sum(axis=1, keepdims=True)), groups

    return make
