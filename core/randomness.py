"""Random streams that derive from one seed and names."""

from zlib import crc32

import numpy as np

from seglab.core.errors import InputError


def random_stream(seed: int, *names: str | int) -> np.random.Generator:
    """A generator for one purpose, so that a change to one stage leaves the others' draws alone."""
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.")
    return np.random.default_rng([int(seed), *(crc32(str(name).encode()) for name in names)])
