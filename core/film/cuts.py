"""Where one shot ends and the next begins: hard cuts, fades and dissolves.

A cut is the index of the new shot's first frame. No decision looks further than `CONTEXT` frames.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seglab.core.film.reel import Reel
from seglab.core.types import Floats, Mask

CONTEXT = 64

_LEAST_CHANGE = 0.12
_OVER_DRIFT = 1.5  # a cut exceeds this multiple of the drift around it, by _LEAST_CHANGE
_MOST_JUDDER = 0.35
_LONGEST_FLASH = 2  # frames

_BLANK_CONTRAST = 6.0  # levels
_BLANK_MARGIN = 24.0  # levels from black or white
_FADE_FRAMES = 30
_MOST_PEAKING = 1.7  # how far a fade may raise a picture's extremes, relative to its contrast

_HALF_LENGTHS = (1, 2, 4, 6, 9, 13, 18, 25)
_CLOSE_BLEND, _ROUGH_BLEND = 0.2, 0.35  # residuals, over the distance between the ends
_SOFTER = 0.85
_LEAST_DISSOLVE = 0.3
_MOST_DETOUR = 3.0  # the steps of a dissolve, over the difference between its ends


def find_cuts(reel: Reel, opens_film: bool) -> list[int]:
    blanks = _blank_runs(reel)
    fading = np.zeros(len(reel), bool)
    for run in blanks:
        fading[_ramp_end(reel, run.start, -1) + 1 : _ramp_end(reel, run.stop - 1, 1) + 1] = True
    # A fade's last step loses the whole picture, but is no larger than the steps before it.
    is_abrupt = reel.steps > 2 * _sustained(reel.steps)
    cuts = [cut for cut in _hard_cuts(reel) if is_abrupt[cut] or not fading[cut]]
    for run in blanks:
        is_inside = run.stop < len(reel) and not (run.start == 0 and opens_film)
        is_marked = any(run.start - 2 <= cut <= run.stop + 2 for cut in cuts)
        if is_inside and not is_marked and _is_fade(reel, run, is_abrupt):
            cuts.append(run.stop - min((len(run) + 1) // 2, _FADE_FRAMES))
    return sorted(cuts + _dissolves(reel, cuts, fading))


def _hard_cuts(reel: Reel) -> list[int]:
    """Lasting changes that stand out from the mixture's drift around them."""
    drift = np.array([_lasting(reel.distance, frame, len(reel)) for frame in range(len(reel))])
    # Shaking, or repeated frames, make only some steps large. So does rapid cutting: hence the cap.
    around = np.delete(sliding_window_view(np.pad(drift, 4), 9), 4, axis=1)
    judder = np.sort(around)[:, -2].clip(max=_MOST_JUDDER)
    needed = _LEAST_CHANGE + _OVER_DRIFT * np.maximum(_sustained(drift), judder)
    cuts: list[int] = []
    # A single frame is no shot, at the ends of the film or between two others.
    for frame in np.flatnonzero(drift >= needed).tolist():
        if 1 < frame < len(reel) - 1 and _lasting(reel.change, frame, len(reel)) >= needed[frame]:
            if not cuts or frame > cuts[-1] + 1:
                cuts.append(frame)
            elif reel.change(frame - 1, frame) > reel.change(frame - 2, frame - 1):
                cuts[-1] = frame
    return cuts


def _lasting(measure: Callable[[int, int], float], frame: int, count: int) -> float:
    """The least of a measure over the short gaps that hold the step into `frame`. After a flash
    the picture comes back, so one of them shows nothing."""
    gaps = [(a, a + gap) for gap in range(1, _LONGEST_FLASH + 2) for a in range(frame - gap, frame)]
    return min((measure(a, b) for a, b in gaps if a >= 0 and b < count), default=0.0)


def _sustained(values: Floats) -> Floats:
    """The level kept up over the two frames before each, or the two after, whichever is higher."""
    around = sliding_window_view(np.pad(values, 2), 5)
    return np.asarray(np.maximum(around[:, :2].min(axis=1), around[:, 3:].min(axis=1)))


def _blank_runs(reel: Reel) -> list[range]:
    """Runs of nearly even black or white, beside a picture of far more contrast."""
    level = reel.lightness.mean(axis=(1, 2))
    blank = (reel.contrast < _BLANK_CONTRAST) & (np.minimum(level, 255 - level) < _BLANK_MARGIN)
    edges = np.flatnonzero(np.diff(blank, prepend=False, append=False))
    return [
        range(start, stop)
        for start, stop in edges.reshape(-1, 2).tolist()
        if 4 * reel.contrast[start:stop].min()
        < reel.contrast[max(start - _FADE_FRAMES, 0) : stop + _FADE_FRAMES].max()
    ]


def _ramp_end(reel: Reel, frame: int, direction: int) -> int:
    """The frame up to which the contrast keeps rising, away from a blank frame."""
    for _ in range(_FADE_FRAMES):
        ahead = frame + direction
        if not 0 <= ahead < len(reel) or reel.contrast[ahead] < 1.01 * reel.contrast[frame]:
            break
        frame = ahead
    return frame


def _is_fade(reel: Reel, run: range, is_abrupt: Mask) -> bool:
    """Whether a blank run is reached or left by degrees, unlike a flash, and not by a pan."""
    if not (_dims_evenly(reel, run.start, -1) or _dims_evenly(reel, run.stop - 1, 1)):
        return False
    if len(run) > _LONGEST_FLASH:
        return not (is_abrupt[run.start] and is_abrupt[run.stop])
    sides = reel.contrast[: run.start][::-1][:4], reel.contrast[run.stop :][:4]
    return any(side[0] < 0.7 * side.max() for side in sides if len(side))


def _dims_evenly(reel: Reel, blank: int, direction: int) -> bool:
    """A fade dims the whole picture. A pan into the dark leaves a sliver at full strength."""
    frames = [max(blank + direction, 0), _ramp_end(reel, blank, direction)]
    extremes = np.abs(reel.lightness[frames] - reel.lightness[blank].mean()).max(axis=(1, 2))
    near, far = extremes / (reel.contrast[frames] + 1)
    return bool(near <= _MOST_PEAKING * far)


def _dissolves(reel: Reel, cuts: list[int], fading: Mask) -> list[int]:
    """The middles of spans in which one picture is blended into a different one."""
    found: list[int] = []
    taken = fading | (reel.contrast < _BLANK_CONTRAST)
    for cut in cuts:
        taken[cut - 1 : cut + 1] = True
    for _, middle, half in sorted(_blends(reel.lightness)):
        first, last = middle - half, middle + half
        if not taken[first : last + 1].any() and _leads_elsewhere(reel, first, last):
            found.append(middle)
            taken[max(first - half, 0) : last + half + 1] = True
    return found


def _leads_elsewhere(reel: Reel, first: int, last: int) -> bool:
    """Whether a span goes straight to another picture. A pan can get there too, as one thing
    leaves the frame and another enters, but its steps add up to far more."""
    direct = np.abs(reel.lightness[last] - reel.lightness[first]).mean()
    is_straight = reel.steps[first + 1 : last + 1].sum() <= _MOST_DETOUR * direct
    return bool(is_straight) and reel.change(first, last) >= _LEAST_DISSOLVE


def _blends(lightness: Floats) -> Iterator[tuple[float, int, int]]:
    """The residual, middle and half-length of each span whose middle lies halfway between its ends.

    If things move it does so only roughly, and must also be less sharp than both, as a blend is.
    """
    count, height, width = lightness.shape
    down, across = (_lengths(np.diff(lightness, axis=a).reshape(count, -1)) for a in (1, 2))
    sharpness = down**2 + across**2
    coarse = lightness.reshape(count, height // 4, 4, width).sum(axis=2).reshape(count, -1, 4)
    coarse = coarse @ np.ones(4, np.float32)
    coarse -= coarse.mean(axis=1, keepdims=True)
    for half in (half for half in _HALF_LENGTHS if 2 * half < count):
        first, middle, last = np.s_[: -2 * half], np.s_[half:-half], np.s_[2 * half :]
        residual = _lengths(coarse[middle] - (coarse[first] + coarse[last]) / 2)
        residual /= _lengths(coarse[first] - coarse[last]) + 1
        is_softer = sharpness[middle] < _SOFTER * np.minimum(sharpness[first], sharpness[last])
        limit = np.where(is_softer, _ROUGH_BLEND, _CLOSE_BLEND)
        dips = sharpness[middle] < _SOFTER * (sharpness[first] + sharpness[last]) / 2
        for start in np.flatnonzero((residual < limit) & dips).tolist():
            yield float(residual[start]), start + half, half


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors)))
