import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from seglab.datasets.annotations import read_annotations
from seglab.datasets.images import UnreadableFileError, read_image
from seglab.datasets.maps import read_label_map

NOISE = np.random.default_rng(0).integers(0, 256, (24, 40, 3), dtype=np.uint8)
RAMP = np.array(Image.fromarray(NOISE[:2, :3]).resize((60, 40), Image.Resampling.BILINEAR))


def saved(path, pixels, **options):
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(path, **options)
    return path


def png(width, height, depth, colour_type, rows):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    )


@pytest.mark.parametrize("suffix", [".PNG", ".tif", ".Bmp", ".webp", ".ppm"])
def test_lossless_formats_give_their_pixels(tmp_path, suffix):
    image = read_image(saved(tmp_path / f"a{suffix}", NOISE, lossless=True))
    np.testing.assert_array_equal(image, NOISE)


def test_the_content_decides_the_format(tmp_path):
    import pillow_heif

    pillow_heif.from_pillow(Image.fromarray(RAMP)).save(tmp_path / "export.jpg", quality=95)
    assert np.abs(read_image(tmp_path / "export.jpg") - RAMP.astype(int)).mean() < 3


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp", ".jpg"])
@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_exif_orientation_is_applied_once(tmp_path, suffix, orientation, mode):
    picture = Image.fromarray(RAMP).convert(mode)
    picture.getexif()[0x0112] = orientation
    path = saved(tmp_path / f"a{suffix}", picture, exif=picture.getexif(), lossless=True)
    upright = np.atleast_3d(ImageOps.exif_transpose(picture)).astype(int)
    assert np.abs(read_image(path) - upright).mean() < 3


def test_damaged_metadata_does_not_lose_the_picture(tmp_path):
    path = saved(tmp_path / "a.png", NOISE, exif=b"Exif\0\0not a directory")
    np.testing.assert_array_equal(read_image(path), NOISE)


@pytest.mark.parametrize("widening", [256, 257])
@pytest.mark.parametrize("original", [NOISE, NOISE[..., 0]], ids=["rgb", "grey"])
@pytest.mark.parametrize("order", "<>")
def test_a_16_bit_copy_reads_as_its_8_bit_original(tmp_path, widening, original, order):
    tifffile.imwrite(tmp_path / "16.tif", original.astype(np.uint16) * widening, byteorder=order)
    saved(tmp_path / "8.png", original)
    for min_side in (None, 8):
        copy, expected = (read_image(tmp_path / name, min_side) for name in ("16.tif", "8.png"))
        np.testing.assert_array_equal(copy, expected, strict=True)


def test_true_16_bit_grey_keeps_its_depth(tmp_path):
    values = np.array([[300, 302, 60000, 60002]] * 2, np.uint16)
    path = saved(tmp_path / "a.png", values)
    np.testing.assert_array_equal(read_image(path)[..., 0], values, strict=True)
    assert read_image(path, 1).tolist() == [[[301], [60001]]]


@pytest.mark.parametrize(
    ("pixels", "options", "expected"),
    [
        (np.uint8([[[9, 9, 9, 0], [0, 0, 255, 51]]]), {}, [[255, 255, 255], [204, 204, 255]]),
        (np.uint8([[[9, 0], [9, 255]]]), {}, [[255], [9]]),
        (np.uint8([[9, 10]]), {"transparency": 9}, [[255], [10]]),
        (np.uint16([[900, 901]]), {"transparency": 900}, [[65535], [901]]),
    ],
)
def test_transparency_lies_over_white(tmp_path, pixels, options, expected):
    assert read_image(saved(tmp_path / "a.png", pixels, **options))[0].tolist() == expected


def test_cmyk_and_palette_give_colours(tmp_path):
    red = saved(tmp_path / "a.tif", Image.new("CMYK", (1, 1), (0, 255, 255, 0)))
    assert read_image(red).tolist() == [[[255, 0, 0]]]
    palette = Image.fromarray(NOISE).quantize(16)
    shown = read_image(saved(tmp_path / "a.gif", palette))
    np.testing.assert_array_equal(shown, palette.convert("RGB"))


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("min_side", [10, 33, 64, 150, 300, 999])
def test_a_reduced_image_is_at_least_min_side_and_under_twice_it(tmp_path, suffix, min_side):
    path = saved(tmp_path / f"a{suffix}", Image.fromarray(RAMP).resize((451, 301)))
    assert min(min_side, 301) <= min(read_image(path, min_side).shape[:2]) <= 2 * min_side


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".bmp", ".gif", ".tif"])
@pytest.mark.parametrize("min_side", [None, 4])
def test_a_truncated_file_is_named(tmp_path, suffix, min_side):
    path = saved(tmp_path / f"cut{suffix}", NOISE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(UnreadableFileError, match=f"cut{suffix}: ."):
        read_image(path, min_side)


@pytest.mark.parametrize("min_side", [None, 200])
def test_a_phones_heic_that_lost_some_tiles_is_named(real_data, tmp_path, min_side):
    (tmp_path / "cut.heic").write_bytes(
        (real_data / "formats/heic/arrow.heic").read_bytes()[:400_000]
    )
    with pytest.raises(UnreadableFileError, match="truncated"):
        read_image(tmp_path / "cut.heic", min_side)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"<html>404</html>", "not an image"),
        (png(17_400, 17_400, 8, 0, []), "limit of 300,000,000 pixels"),
    ],
)
def test_other_unreadable_files_get_their_reason(tmp_path, content, reason):
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(UnreadableFileError, match=reason):
        read_image(tmp_path / "a.png")


def test_a_float_image_of_unclear_range_is_refused(tmp_path):
    with pytest.raises(UnreadableFileError, match="0–1"):
        read_image(saved(tmp_path / "a.tif", np.float32([[0, 700.5]])))


@pytest.mark.parametrize(
    ("suffix", "values"),
    [
        (".png", np.uint8([[0, 1, 255]])),
        (".png", np.uint16([[0, 256, 65280]])),
        (".tif", np.int32([[-1, 0, 100_000]])),
        (".tif", np.float32([[0, 3, 70_000]])),
    ],
)
def test_label_images_keep_their_values(tmp_path, suffix, values):
    assert read_label_map(saved(tmp_path / f"a{suffix}", values)).tolist() == values.tolist()


def test_palette_colour_and_packed_labels(tmp_path):
    palette = Image.fromarray(np.uint8([[0, 1, 2]]))
    palette.putpalette([7, 7, 7] * 3)
    assert read_label_map(saved(tmp_path / "p.png", palette)).tolist() == [[0, 1, 2]]
    colours = saved(tmp_path / "c.png", np.uint8([[[1, 0, 0], [0, 1, 0], [0, 0, 1]]]))
    assert read_label_map(colours).tolist() == [[65536, 256, 1]]
    (tmp_path / "two_bits.png").write_bytes(png(4, 1, 2, 0, [bytes([0b00_01_10_11])]))
    assert read_label_map(tmp_path / "two_bits.png").tolist() == [[0, 1, 2, 3]]


def test_labels_that_cannot_be_exact_are_refused(tmp_path):
    (tmp_path / "rgb16.png").write_bytes(png(1, 1, 16, 2, [bytes(6)]))
    saved(tmp_path / "a.jpg", NOISE)
    saved(tmp_path / "a.tif", np.float32([[0.5]]))
    for name, reason in [("rgb16.png", "one channel"), ("a.jpg", "JPEG"), ("a.tif", "fractions")]:
        with pytest.raises(UnreadableFileError, match=reason):
            read_label_map(tmp_path / name)


def test_a_negative_value_can_be_ignored(tmp_path):
    np.save(tmp_path / "a.npy", [[-1, 0, 5]])
    (annotation,) = read_annotations(tmp_path / "a.npy", ignore=-1)
    assert annotation.ignored.tolist() == [[True, False, False]]
    assert annotation.labels.tolist() == [[-1, 0, 5]]


def test_real_files_of_many_kinds(real_data):
    formats = real_data / "formats"
    upright = read_image(formats / "exif" / "Portrait_1.jpg", 200).astype(int)
    for turn in (3, 5, 6):
        turned = read_image(formats / "exif" / f"Portrait_{turn}.jpg", 200)
        assert np.abs(turned - upright).mean() < 2
    assert read_image(formats / "heic" / "arrow.heic").shape == (4032, 3024, 3)
    for path in (formats / "pngsuite").glob("basi*"):
        plain = path.with_name(path.name.replace("basi", "basn"))
        np.testing.assert_array_equal(read_image(path), read_image(plain))
    for path in (formats / "pngsuite").glob("tb*"):
        corner = read_image(path)[0, 0]
        assert (corner == np.iinfo(corner.dtype).max).all(), path
