"""The one reader of image files: pictures as a viewer shows them, label images as stored."""

import io
import stat
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL.ExifTags import Base as ExifTag
from PIL.Image import Image as Picture
from PIL.Image import Transpose
from PIL.ImageFile import ImageFile as OpenedPicture

from seglab.core.errors import InputError
from seglab.core.images import check_image
from seglab.core.types import Image, Labels

MAX_PIXELS = 300_000_000
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif"}
    | {".heic", ".heif", ".hif", ".avif", ".ppm", ".pgm", ".pbm"}
)
_PILLOW_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "AVIF")
_UPRIGHT = {
    2: Transpose.FLIP_LEFT_RIGHT,
    3: Transpose.ROTATE_180,
    4: Transpose.FLIP_TOP_BOTTOM,
    5: Transpose.TRANSPOSE,
    6: Transpose.ROTATE_270,
    7: Transpose.TRANSVERSE,
    8: Transpose.ROTATE_90,
}

# Pillow warns at this size and refuses at twice it, before decoding. Its default is below what
# some phones take.
PIL.Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)
# These are about damaged metadata and name no file. Damaged pixels raise an error.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")


class UnreadableFileError(InputError):
    """A file that cannot be decoded, and why."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path = path
        self.reason = reason

    def __str__(self) -> str:
        return f"Cannot read {self.path}: {self.reason}"


def read_image(path: Path, min_side: int | None = None) -> Image:
    """The upright picture, (H, W, 1 or 3), with any transparency laid over white.

    With `min_side` it is reduced by a whole factor that leaves the shorter side at least that long.
    A file of several frames gives its first.
    """
    with _opened(path) as opened:
        if min_side:
            opened.draft(None, (min_side, min_side))
        opened.load()
        picture = _as_shown(opened)
        if min_side and (factor := min(picture.size) // min_side) > 1:
            picture = picture.reduce(factor)
        pixels = np.array(_upright(picture, opened))
        return check_image(pixels.astype(np.uint16) if picture.mode == "I" else pixels)


def read_stored_values(path: Path) -> NDArray[Any]:
    """The numbers as stored, (H, W): grey values, palette indices or floats.

    A colour reads as 0xRRGGBB, unless the whole image is grey.
    """
    with _opened(path) as opened:
        if opened.format in ("JPEG", "MPO"):
            raise InputError("JPEG does not keep labels exactly; save them as PNG or TIFF")
        if getattr(opened, "n_frames", 1) > 1:
            raise InputError("it has several pages or frames; save each map in a file of its own")
        layout = str(opened.tile[0].args) if opened.tile else ""
        if len(opened.getbands()) > 1 and ";16" in layout:
            raise InputError("labels of 16 bits must be stored in one channel")
        opened.load()
        values = np.array(_upright(opened, opened))
        if values.ndim == 3:
            return _colour_codes(values)
        if values.dtype == np.bool_:
            return values.astype(np.uint8)
        for packed, stretch in (("L;2", 85), ("L;4", 17)):  # Pillow stretches these to 0–255
            if packed in layout:
                values //= stretch
        return values.astype(values.dtype.newbyteorder("="), copy=False)


def pixel_count(path: Path) -> int:
    """From the file's header alone."""
    with _opened(path) as opened:
        return opened.width * opened.height


def holds_floats(path: Path) -> bool:
    """From the file's header alone."""
    with _opened(path) as opened:
        return opened.mode == "F"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises on a damaged file into an `UnreadableFileError`."""
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("it is not a regular file, or a folder that can be listed")
        if status.st_size == 0:
            raise InputError("the file is empty")
        yield
    except PIL.Image.DecompressionBombError as error:
        reason = f"it has more than the limit of {MAX_PIXELS:,} pixels"
        raise UnreadableFileError(path, reason) from error
    except PIL.UnidentifiedImageError as error:
        raise UnreadableFileError(
            path, "it is not an image in a known format, or is cut short"
        ) from error
    except InputError as error:
        raise UnreadableFileError(path, str(error)) from error
    except Exception as error:  # decoders raise a dozen unrelated types
        detail = " ".join(str(error).split()) or repr(error)
        reason = getattr(error, "strerror", None) or f"it is damaged or unsupported: {detail}"
        raise UnreadableFileError(path, reason) from error


@contextmanager
def _opened(path: Path) -> Iterator[OpenedPicture]:
    with reading(path), _identified(path) as opened:
        yield opened


def _identified(path: Path) -> OpenedPicture:
    """The content decides the format, since exports often have the wrong suffix."""
    try:
        return PIL.Image.open(path, formats=_PILLOW_FORMATS)
    except PIL.UnidentifiedImageError:
        from pillow_heif import register_heif_opener  # slow to import, and seldom needed

        register_heif_opener()
        opened = PIL.Image.open(path, formats=["HEIF"])
    if _boxes_overrun(path):  # libheif would fill in the lost tiles without a word
        opened.close()
        raise InputError("image file is truncated")
    return opened


def _boxes_overrun(path: Path) -> bool:
    """Whether a HEIF file ends within its pixels. It is a row of boxes that state their sizes."""
    start, length = 0, path.stat().st_size
    with path.open("rb") as file:
        while len(header := file.read(16)) == 16:
            size, kind, long_size = struct.unpack(">I4sQ", header)
            size = long_size if size == 1 else size
            if size < 8 or start + size > length:
                return bool(size >= 8 and kind == b"mdat")
            start = file.seek(start + size)
    return False


def _upright(picture: Picture, opened: OpenedPicture) -> Picture:
    # `ImageOps.exif_transpose` also rewrites the metadata, and fails on some cameras' tags.
    try:
        turn = _UPRIGHT.get(opened.getexif().get(ExifTag.Orientation, 1))
    except SyntaxError, struct.error:  # damaged metadata, which viewers pass over too
        return picture
    return picture if turn is None else picture.transpose(turn)


def _as_shown(picture: Picture) -> Picture:
    """In mode L, RGB, or I for grey that needs 16 bits."""
    if picture.mode.startswith(("I", "F")):
        return _deep_grey(picture)
    if picture.mode == "CMYK" and (profile := picture.info.get("icc_profile")):
        from PIL import ImageCms

        inks, screen = io.BytesIO(profile), ImageCms.createProfile("sRGB")
        picture = ImageCms.profileToProfile(picture, inks, screen, outputMode="RGB") or picture
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    if picture.has_transparency_data:
        layer = picture.convert(mode + "A")
        picture = PIL.Image.new(mode, picture.size, "white")
        picture.paste(layer, mask=layer)
    return picture if picture.mode == mode else picture.convert(mode)


def _deep_grey(picture: Picture) -> Picture:
    """Pillow's own conversion would clip these to two levels."""
    values = np.array(picture)
    if values.dtype.kind != "f":
        if values.min() < 0 or values.max() > 65535:
            raise InputError("its values lie outside 0–65535, so their range is unclear")
        values = values.astype(np.uint16)
        if not (values & 255).any():  # 8 bits, widened by a shift
            values |= values >> 8
        if "transparency" in picture.info:
            values[np.array(picture) == picture.info["transparency"]] = 65535
    grey = check_image(values)[..., 0]
    return PIL.Image.fromarray(grey if grey.dtype == np.uint8 else grey.astype(np.int32))


def _colour_codes(channels: Image) -> Labels:
    first = np.ascontiguousarray(channels[..., 0])
    if channels.shape[2] < 3 or (channels[..., 1:3] == channels[..., :1]).all():
        return first
    codes: Labels = channels[..., :3] @ np.array([1 << 16, 1 << 8, 1], np.int32)
    return codes
