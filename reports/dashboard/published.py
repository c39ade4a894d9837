"""Figures that others have published, for the data sets on which they were measured."""

from dataclasses import dataclass

from seglab.reports.stored import StoredRun


@dataclass(frozen=True)
class Published:
    name: str
    scores: dict[str, str]
    """As text, since no digit may be added to the source's."""
    source: str


def _bsds(name: str, scores: str, source: str) -> Published:
    keys = ("boundary_f_ods", "covering_ods", "pri_ods", "vi_ods")
    cited = {key: score for key, score in zip(keys, scores.split(), strict=True) if score != "-"}
    return Published(name, cited, source)


_W_NET = "W-Net (arXiv 1711.08506), table 2"
_CURVES_AND_W_NET = f"MCG-NKU/plot-edge-pr-curves on GitHub; {_W_NET}"
_BSDS500_TEST = (
    _bsds("Human", "0.80 0.72 0.88 1.17", _CURVES_AND_W_NET),
    _bsds("MCG (trained)", "0.747 - - -", "jponttuset/seism on GitHub"),
    _bsds("gPb-owt-ucm (trained)", "0.726 0.588 0.827 1.690", "BSDS500's ucm2/test_eval"),
    _bsds("W-Net", "- 0.57 0.81 1.76", _W_NET),
    _bsds("Felzenszwalb", "0.61 0.52 0.80 2.21", _CURVES_AND_W_NET),
    _bsds("Mean Shift", "0.60 0.54 0.79 1.85", _CURVES_AND_W_NET),
)
_OUTEX_US = (
    Published(
        "PCA-MS",
        {"pixel_accuracy": "0.893"},
        "the label maps of Mevenkamp and Berkels (2016), scored on these 50 mosaics",
    ),
)
_BY_DATA: dict[tuple[str | None, str | None, float | None], tuple[Published, ...]] = {
    ("bsds500", "test", 200): _BSDS500_TEST,
    ("outex_us", None, 50): _OUTEX_US,
}


def published_beside(run: StoredRun) -> tuple[Published, ...]:
    """None for a subset, on which they would mislead."""
    data = run.params.get("dataset"), run.params.get("dataset.split"), run.metrics.get("n_images")
    return _BY_DATA.get(data, ()) if run.task == "segmentation" else ()
