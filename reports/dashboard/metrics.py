"""How each stored metric is named, ranked and printed."""

import math
from dataclasses import dataclass

ONE_SEGMENTATION = (
    "I(C;M)/I(I;M) compares clusterings of one segmentation only: it rises as segments get fewer."
)


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    direction: int = 0
    """1 if more is better, −1 if less is, and 0 if it ranks nothing."""
    limits: tuple[float, float] = (0, math.inf)
    decimals: int = 3

    @property
    def is_score(self) -> bool:
        return self.direction != 0 and self.key != "seconds"

    def text(self, value: float, sign: str = "") -> str:
        """With `sign="+"`, a difference, which keeps its sign even if it rounds to 0."""
        return f"{value:{sign or 'z'}.{self.decimals}f}"


_SHARE = (0, 1)
METRICS = {
    metric.key: metric
    for metric in (
        Metric("boundary_f_ods", "F ODS", 1, _SHARE),
        Metric("boundary_f_ois", "F OIS", 1, _SHARE),
        Metric("boundary_ap", "AP", 1, _SHARE),
        Metric("covering_ods", "Covering ODS", 1, _SHARE),
        Metric("pri_ods", "PRI ODS", 1, _SHARE),
        Metric("vi_ods", "VI ODS", -1),
        Metric("boundary_f", "F", 1, _SHARE),
        Metric("covering", "Covering", 1, _SHARE),
        Metric("pri", "PRI", 1, _SHARE),
        Metric("vi", "VI", -1),
        Metric("pixel_accuracy", "Pixel accuracy", 1, _SHARE),
        Metric("bde", "BDE"),
        Metric("gce", "GCE", 0, _SHARE),
        Metric("lce", "LCE", 0, _SHARE),
        Metric("n_regions", "Regions", decimals=1),
        Metric("nmi", "NMI", 1, _SHARE),
        Metric("ari", "ARI", 1, (-0.5, 1)),
        Metric("accuracy", "Accuracy", 1, _SHARE),
        Metric("information_ratio", "I(C;M)/I(I;M)", 0, _SHARE),
        Metric("n_clusters", "Clusters", decimals=1),
        Metric("distortion", "Distortion", decimals=4),
        Metric("n_small_segments", "Small segments", decimals=1),
        Metric("seconds_annealing", "Seconds of annealing"),
        Metric("seconds", "Seconds", -1),
    )
}

_BEST_LEVEL = "boundary_f_ods boundary_f_ois boundary_ap covering_ods pri_ods vi_ods"
_PARTITION = "boundary_f covering pri vi pixel_accuracy bde gce lce n_regions"
_CLUSTERS = "nmi ari accuracy information_ratio n_clusters distortion"
VIEWS = {
    "segmentation": {
        "Best level": f"{_BEST_LEVEL} seconds".split(),
        "Default partition": f"{_PARTITION} seconds".split(),
    },
    "clustering": {
        "Clusters": f"{_CLUSTERS} seconds".split(),
        "Joint segments": _PARTITION.split(),
    },
}
"""The columns of each task's tables."""

HEADLINES = {
    "segmentation": ("boundary_f_ods", "n_regions"),
    "clustering": ("nmi", "information_ratio", "n_clusters"),
}
"""A leaderboard is ordered and plotted by the first of these that its runs have."""

TIME_TITLES = {"segmentation": "Seconds per image", "clustering": "Seconds for the collection"}


def metric_named(key: str) -> Metric:
    return METRICS.get(key) or Metric(key, key, limits=(-math.inf, math.inf))
