"""What the two talks claim, and whether the stored runs bear it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from seglab.core.errors import InputError
from seglab.reports.dashboard.cells import interval_text
from seglab.reports.dashboard.estimates import Estimate, difference, estimate
from seglab.reports.dashboard.metrics import metric_named
from seglab.reports.dashboard.rows import Row, find_row
from seglab.reports.dashboard.tables import markdown_table
from seglab.reports.dashboard.tuning import data_name, was_tuned_here


@dataclass(frozen=True)
class Claim:
    text: str
    study: str
    metric: str
    subject: str
    """Params that pick a row, as `key=value key=value`."""
    rival: str | None
    """The params in which the row to subtract differs. `None`: compare with zero."""
    sign: int = 1
    """Of the difference, if the claim holds. 0: it lies within `NEGLIGIBLE`."""


NEGLIGIBLE = 0.03
NOT_MEASURED = "not measured"
_WALK, _JOINT = "method=wta_walk", "method=joint_sib"
_WANG, _OLIVA = f"{_JOINT} dataset=wang1000", f"{_JOINT} dataset=oliva8"

# fmt: off
CLAIMS = {
    "Hashing and random walks": (
        Claim("It segments with no training and no given number of classes",
              "segmenters", "boundary_f", _WALK, "method=grid"),
        Claim("It segments texture mosaics too (implied)",
              "textures", "covering", f"{_WALK} dataset=brodatz", "method=grid"),
        Claim("It improves on Taylor and Cowley's hashing (implied)",
              "segmenters", "boundary_f", _WALK, "method=taylor_cowley"),
        Claim("It is fast enough for pre-processing: faster than the usual choice",
              "segmenters", "seconds", _WALK, "method=felzenszwalb", -1),
        Claim("Comparing hash codes serves better than comparing features (implied)",
              "walk_ablation", "boundary_f", _WALK, "method.distance=euclidean"),
        Claim("A larger α opens more classes",
              "walk_ablation", "n_regions", f"{_WALK} method.markers.alpha=100.0",
              "method.markers.alpha=0.01"),
        Claim("The Dirichlet prior alone picks the classes as well as one with a likelihood",
              "walk_ablation", "boundary_f", f"{_WALK} method.markers=PriorMarkers",
              "method.markers=PosteriorMarkers", 0),
        Claim("Repeating the walk with new markers helps (implied)",
              "walk_ablation", "boundary_f", _WALK, "method.max_rounds=1"),
    ),
    "Joint segmentation": (
        Claim("The clusters follow the images' content", "clusterers", "ari", _OLIVA, None),
        Claim("Even a division into two follows the content",
              "divisions", "ari", f"{_JOINT} k=2", None),
        Claim("It beats one model per image, on Oliva",
              "clusterers", "nmi", _OLIVA, "method=one_model"),
        Claim("It beats one model per image, on Wang",
              "clusterers", "nmi", _WANG, "method=one_model"),
        Claim("Annealing avoids the local minima of EM",
              "joint_ablation", "distortion", _JOINT, "method.annealing.search=random_starts", -1),
        Claim("The forced hierarchy is faster than plain annealing",
              "joint_ablation", "seconds_annealing", _JOINT, "method.annealing.search=plain", -1),
        Claim("JS splits lower the distortion more than largest-first",
              "joint_ablation", "distortion", _JOINT, "method.annealing.split=largest", -1),
        Claim("JS splits leave fewer small segments than largest-first",
              "joint_ablation", "n_small_segments", _JOINT, "method.annealing.split=largest", -1),
        Claim("Overlapping windows make the segments coherent",
              "coherence", "covering", _JOINT, "method.windows.overlap=1"),
        Claim("The shifted grid makes the segments coherent",
              "coherence", "covering", _JOINT, "method.windows.shifted_grid=false"),
        Claim("Colour can stand in for wavelets",
              "joint_ablation", "ari", f"{_JOINT} method.windows=ColourWindows", None),
        Claim("The filter does not matter",
              "joint_ablation", "nmi", _JOINT, "method.windows.wavelet=db4", 0),
        Claim("The overlap does not matter to the clusters",
              "joint_ablation", "nmi", _JOINT, "method.windows.overlap=1", 0),
        Claim("Some 20 to 25 segments are needed: 24 do better than 8",
              "joint_ablation", "nmi", f"{_JOINT} method.annealing.n_segments=24",
              "method.annealing.n_segments=8"),
        Claim("Colour and richer statistics, as in joint_multicue, do better (future work)",
              "clusterers", "nmi", "method=joint_multicue dataset=wang1000", _JOINT),
    ),
}
# fmt: on


def claims_markdown(rows_by_study: Mapping[str, Sequence[Row]]) -> str:
    """A table for each talk, of the claims whose studies are given."""
    parts = []
    for talk, claims in CLAIMS.items():
        lines = [_line(c, rows_by_study[c.study]) for c in claims if c.study in rows_by_study]
        if lines:
            header = ["Claim", "Verdict", "Study", "Data", "Measure", "Result", "95% interval"]
            parts += [f"### {talk}", markdown_table([header, *lines], n_text_columns=5)]
    return "\n\n".join(parts)


def verdict(found: Estimate, sign: int) -> str:
    if found.interval is None:
        return "undecided"
    low, high = found.interval
    if sign:
        return {sign: "holds", -sign: "does not hold", 0: "undecided"}[found.sign]
    if low >= -NEGLIGIBLE and high <= NEGLIGIBLE:
        return "holds"
    return "does not hold" if low > NEGLIGIBLE or high < -NEGLIGIBLE else "undecided"


def _line(claim: Claim, rows: Sequence[Row]) -> list[str]:
    metric, subject = metric_named(claim.metric), _params(claim.subject)
    try:
        row = find_row(rows, subject)
        if claim.rival is None:
            found, measure = estimate(row, claim.metric), f"{metric.title}, against chance (0)"
        else:
            rival = find_row(rows, subject | _params(claim.rival))
            found = difference(row, rival, claim.metric)
            measure = f"{metric.title}, minus that of {claim.rival.removeprefix('method.')}"
    except InputError as error:  # one of its jobs failed
        return [claim.text, "undecided", claim.study, "", str(error), NOT_MEASURED, ""]
    data = data_name(row) + " (tuned on)" * was_tuned_here(row)
    result = [metric.text(found.mean, "+"), interval_text(metric, found, "+")]
    return [claim.text, verdict(found, claim.sign), claim.study, data, measure, *result]


def _params(text: str) -> dict[str, str]:
    return dict(word.split("=") for word in text.split())
