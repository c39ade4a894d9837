"""Where the named data sets are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from seglab.core.errors import InputError


def data_home() -> Path:
    """SEGLAB_DATA, or else a folder in the user's cache."""
    chosen = os.environ.get("SEGLAB_DATA")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("seglab") / "data"


def stored_files(name: str, pattern: str, count: int) -> list[Path]:
    """The `count` files of a named data set that match a pattern below `data_home()`, sorted."""
    home = data_home()
    found = sorted((path for path in home.glob(pattern) if not path.name.startswith(".")), key=str)
    if len(found) == count:
        return found
    state = f"has {len(found)} files {pattern}, not {count}," if found else "is not"
    raise InputError(
        f"The data set {name} {state} in {home}. "
        f"Run `seglab data fetch {name}`, or point SEGLAB_DATA at a folder that holds it."
    )
