"""Where runs and caches live."""

import os
from pathlib import Path

from platformdirs import user_data_path


def seglab_home() -> Path:
    return Path(os.environ.get("SEGLAB_HOME") or user_data_path("seglab")).expanduser().resolve()
