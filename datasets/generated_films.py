"""Films with known cuts, made by moving a camera over photos. Tests and benchmarks use them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from pathlib import Path

import numpy as np
import PIL.Image

from seglab.core.types import Image

FRAME_RATE = 25


@dataclass(frozen=True)
class Take:
    """A camera that swings to and fro over a photo."""

    photo: Image
    length: int
    """In frames."""
    pan: float = 0.01
    """The top speed, in frame widths a frame."""
    zoom: float = 0.0
    """The top rate at which the view grows or shrinks, a frame."""
    shake: float = 0.0
    """The deviation of a random jolt in each frame, in frame widths."""
    view: float = 0.6
    """The frame's width, as a share of the widest that fits the photo."""
    seed: int = 0

    def frames(self, size: tuple[int, int] = (256, 144)) -> Iterator[Image]:
        random = np.random.default_rng(self.seed)
        photo = PIL.Image.fromarray(self.photo).convert("RGB")
        whole = np.array(photo.size)
        usual = self.view * np.array(size) * (whole / size).min()
        phases, heading = random.uniform(0, 2 * np.pi, 3), random.uniform(0, np.pi / 2)
        speeds = self.pan * usual[0] * np.array([np.cos(heading), np.sin(heading)])
        reach = min(0.4, -np.log(self.view) / 2) + 1e-9
        for time in range(self.length):
            extent = usual * np.exp(reach * np.sin(phases[2] + time * self.zoom / reach))
            swing = np.sin(phases[:2] + time * speeds / ((whole - usual) / 2 + 1))
            room = (whole - extent - 1e-3).clip(0)
            jolt = random.normal(0, self.shake * extent[0], 2)
            corner = (room * (1 + 0.95 * swing) / 2 + jolt).clip(0, room)
            box = (*corner, *np.minimum(corner + extent, whole))
            yield np.asarray(photo.resize(size, PIL.Image.Resampling.BILINEAR, box))


def first_frames(takes: Sequence[Take]) -> list[int]:
    """Where each take starts when they are joined."""
    return list(accumulate((take.length for take in takes[:-1]), initial=0))


def write_film(
    path: Path,
    frames: Iterable[Image],
    *,
    times: Sequence[float] | None = None,
    codec: str = "mpeg4",
    **container_options: str,
) -> None:
    """Encode RGB frames, at `times` in seconds or else at `FRAME_RATE`. Needs PyAV."""
    import av

    with av.open(str(path), "w", container_options=container_options) as container:
        stream = container.add_stream(codec, rate=FRAME_RATE)
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        if times is not None:
            encoder.time_base = Fraction(1, 1000)
        for index, pixels in enumerate(frames):
            if not index:
                encoder.height, encoder.width = pixels.shape[:2]
                encoder.bit_rate = 2 * pixels.size
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts = index if times is None else round(1000 * times[index])
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
