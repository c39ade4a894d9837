import numpy as np
import pytest

from seglab.core.joint.pictures import InMemory
from seglab.datasets.mosaics import Mosaics


@pytest.fixture(scope="session")
def mosaics():
    """Twelve images, which belong to three groups in turn."""
    return [InMemory(mosaic.read()) for mosaic in Mosaics(count=12, groups=3, size=96).samples()]


@pytest.fixture
def histograms():
    """Windows sampled from a few distributions, with each window's distribution."""

    def make(kinds, count=600, draws=100):
        random = np.random.default_rng(0)
        sources = random.dirichlet(np.ones(16), kinds)
        truth = np.arange(count) % kinds
        return (random.multinomial(draws, sources[truth]) / draws).astype(np.float32), truth

    return make
