"""Arrays in, arrays out: the methods, their baselines and the scores."""

import lazy_loader

# The names are listed in __init__.pyi, and imported on first use to keep commands quick to start.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
