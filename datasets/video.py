"""A video file's frames, upright and small, with the times at which they are shown."""

from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from seglab.core.errors import InputError
from seglab.core.parallel import thread_count
from seglab.core.types import Image
from seglab.datasets.images import UnreadableFileError, reading

try:
    import av
    from av.video.reformatter import VideoReformatter
except ModuleNotFoundError as error:
    raise InputError('Reading video needs PyAV. Install it: pip install ".[video]"') from error

_PICTURE_AREA = 256 * 144
_USUAL_RATE = 25  # frames a second, for a file that gives neither times nor a rate
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg would play these as ANSI art


@contextmanager
def open_video(path: Path) -> Iterator[Video]:
    with reading(path):
        try:
            # The name is never taken for an address, and a playlist cannot reach a network.
            container = av.open(f"file:{path}", options={"protocol_whitelist": "file"})
        except av.InvalidDataError:
            raise InputError("it is not a video in a known format, or its index is lost") from None
    with container:
        yield Video(path, container)


class Video:
    """The first video stream of an open file. `pictures` fills in `times` and `fault`."""

    def __init__(self, path: Path, container: av.container.InputContainer) -> None:
        cover = av.stream.Disposition.attached_pic
        streams = [stream for stream in container.streams.video if not stream.disposition & cover]
        if not streams or container.format.name in _TEXT_FORMATS:
            reason = "it holds sound but no video" if container.streams.audio else "it has no video"
            raise UnreadableFileError(path, reason)
        self.path, self._container, self._stream = path, container, streams[0]
        if self._stream.codec_context is None:
            raise UnreadableFileError(path, "there is no decoder for its video")
        self._origin = (container.start_time or 0) / av.time_base
        self._usual_duration = 1 / float(self._stream.guessed_rate or _USUAL_RATE)
        self._packets = self._damaged = 0
        self._read_until = 0.0
        self.times = array("d")
        """Seconds at which each frame appears, and then the one at which the last ends."""
        self.fault: str | None = None
        """What is wrong with a file of which only a part could be read."""

    @property
    def expected_frames(self) -> int | None:
        """A guess, for showing progress."""
        seconds = (self._container.duration or 0) / av.time_base
        return self._stream.frames or round(seconds / self._usual_duration) or None

    def pictures(self) -> Iterator[Image]:
        """Each frame as RGB bytes, of about 256×144 pixels in the shape that a player shows."""
        scaler, size, turns = VideoReformatter(), None, 0
        end = 0.0
        for frame in self._frames():
            if size is None:
                size, turns = self._picture_size(frame), round(frame.rotation / 90)
            time = self._time_of(frame, end)
            self.times.append(time)
            end = time + (float(frame.duration * (frame.time_base or 0)) or self._usual_duration)
            small = scaler.reformat(frame, *size, "rgb24", interpolation="AREA")
            yield np.ascontiguousarray(np.rot90(small.to_ndarray(), turns))
        if not self.times:
            raise UnreadableFileError(self.path, "none of its frames can be decoded")
        self.times.append(end)
        self.fault = self._fault()

    def _time_of(self, frame: av.VideoFrame, expected: float) -> float:
        container = self._container.format
        # AVI stores no presentation times, and those that FFmpeg guesses are out of order.
        is_avi = container.name == "avi"
        ticks = frame.dts if is_avi else frame.pts
        if ticks is None or not frame.time_base:
            return expected
        time = float(ticks * frame.time_base) - self._origin
        latest = self.times[-1] if self.times else 0.0
        restarts = time < latest and container.flags & av.format.Flags.ts_discont.value
        if restarts or (is_avi and not self.times):
            self._origin += time - expected
            return expected
        return max(time, latest)

    def _frames(self) -> Iterator[av.VideoFrame]:
        decoder = self._stream.codec_context
        decoder.thread_type, decoder.thread_count = "AUTO", min(thread_count(), 4)
        try:
            for packet in self._container.demux():
                if not packet.size:
                    continue
                if packet.pts is not None and packet.time_base:
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    self._read_until = max(self._read_until, end)
                if packet.stream_index == self._stream.index:
                    self._packets += 1
                    yield from self._decoded(packet)
        except av.FFmpegError:
            self._damaged += 1
        flush = av.Packet()
        flush.time_base = self._stream.time_base
        yield from self._decoded(flush)

    def _decoded(self, packet: av.Packet[Any]) -> list[av.VideoFrame]:
        try:
            frames = self._stream.codec_context.decode(packet)
        except av.FFmpegError:
            self._damaged += 1
            return []
        self._damaged += packet.is_corrupt or any(frame.is_corrupt for frame in frames)
        return frames

    def _picture_size(self, frame: av.VideoFrame) -> tuple[int, int]:
        aspect = frame.width / frame.height * float(self._stream.sample_aspect_ratio or 1)
        width = (_PICTURE_AREA * aspect) ** 0.5
        return max(2 * round(width / 2), 2), max(2 * round(width / aspect / 2), 2)

    def _fault(self) -> str | None:
        read = self.times[-1]
        if (promised := self._missed_duration()) is not None:
            return f"The file ends early, at {read:.2f} s of {promised:.2f} s."
        if self._damaged:
            return "The file is damaged or cut short: some of its frames are lost or spoilt."
        return None

    def _missed_duration(self) -> float | None:
        """The length that the header gives, if the file falls short of it."""
        stream = self._stream
        if stream.frames:
            # FFmpeg shortens the duration of a truncated AVI, but not its count of frames.
            ticks = stream.frames if self._container.format.name == "avi" else stream.duration
            promised = float((ticks or 0) * (stream.time_base or 0))
            is_short = self._packets < stream.frames and self.times[-1] < promised
            return promised if is_short else None
        # Here only the whole file has a length, and its sound may outlast its picture.
        promised = (self._container.duration or 0) / av.time_base
        slack = max(0.25, 2 * self._usual_duration)
        return promised if 0 < self._read_until < promised - slack else None
