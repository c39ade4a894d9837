"""A stored run, as the runners write it and the reports read it."""

from collections.abc import Callable
from dataclasses import dataclass, field

FORMAT_VERSION = 1

CONFIG = "config.yaml"
RECORD = "record.json"
CHANGES = "uncommitted.diff"
PER_IMAGE = "per_image.parquet"
CURVES = "curves.json"
GALLERY = "gallery.parquet"
OVERLAYS = "pictures/overlays.jpg"
CLUSTERS = "pictures/clusters.jpg"
SEGMENTS = "pictures/segments.jpg"


@dataclass(frozen=True)
class StoredRun:
    run_id: str
    experiment: str
    task: str
    """`segmentation` or `clustering`."""
    status: str
    """FINISHED, FAILED, KILLED or RUNNING; or MISSING for a job that a sweep never started."""
    started: float
    """Seconds since 1970."""
    params: dict[str, str]
    """`method`, `dataset`, `seed`, `k`, and every setting, such as `dataset.split`."""
    metrics: dict[str, float] = field(default_factory=dict)
    data_digest: str = ""
    """Equal for runs on the very same images and truth. Empty until the data was read."""
    code_digest: str = ""
    error: str = ""
    machine: str = ""
    read: Callable[[str], bytes | None] = field(default=lambda name: None)
    """The content of one of the files named above, or `None` if the run has no such file."""
