import numpy as np
import pytest
from skimage import data


@pytest.fixture(scope="session")
def photos():
    """Five in colour, then two in grey."""
    colour = [data.astronaut(), data.coffee(), data.chelsea(), data.rocket()]
    grey = [np.dstack([photo] * 3) for photo in (data.camera(), data.coins())]
    return [*colour, data.immunohistochemistry(), *grey]
