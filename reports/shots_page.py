"""The page of `seglab shots`: a timeline, and each shot's key frame."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from seglab.core.types import Image
from seglab.reports.pages import write_page
from seglab.reports.pictures import picture, save_jpeg

_TICK_SECONDS = (0.01, 0.05, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MOST_TICKS = 7


class ShotRow(NamedTuple):
    """A row of shots.csv."""

    shot: int
    first_frame: int
    last_frame: int
    start_s: float
    end_s: float
    scene: int


def save_key_frame(folder: Path, shot: int, key_picture: Image) -> None:
    save_jpeg(picture(key_picture), folder / _key_frame_name(shot))


def write_shots_page(
    folder: Path, name: str, shots: Sequence[ShotRow], shape: Sequence[int], fault: str | None
) -> None:
    """`shape` is the key frames' height and width."""
    scenes = defaultdict(list)
    for shot in shots:
        scenes[shot.scene].append(shot)
    length = max(shots[-1].end_s, 1e-3)
    step = next((s for s in _TICK_SECONDS if length / s <= _MOST_TICKS), length / _MOST_TICKS)
    write_page(
        folder / "index.html",
        "shots.html.jinja",
        name=name,
        shots=shots,
        n_scenes=len(scenes),
        recurring={scene: members for scene, members in scenes.items() if len(members) > 1},
        length=length,
        ticks=[index * step for index in range(int(0.88 * length / step) + 1)],
        shape=shape,
        fault=fault,
        clock=_clock,
        key_frame=_key_frame_name,
    )


def _key_frame_name(shot: int) -> str:
    return f"key_frames/{shot:04}.jpg"


def _clock(seconds: float) -> str:
    """Such as 0:07.52, or 1:02:03.00 from an hour on."""
    minutes, hundredths = divmod(round(100 * seconds), 6000)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{start}:{hundredths / 100:05.2f}"
