import os

import numpy as np
import pytest
from PIL import Image

from seglab.core import InputError
from seglab.datasets.folder import Folder
from seglab.datasets.output import new_file

LABELS = {"cats/José": "café", "cats/a": "001", "dogs/a": "NA", "dogs/b, c": "1.50"}
TABLE = 'image,label\ncats/José.png,café\ncats/a.png,001\ndogs/a.png,NA\n"dogs/b, c.png",1.50\n'


def draw(folder, *names, values=((0, 255),)):
    for name in names:
        Image.fromarray(np.uint8(values)).save(new_file(folder, name))


@pytest.fixture
def photos(tmp_path):
    draw(tmp_path / "photos", *(f"{name}.png" for name in LABELS))
    return tmp_path / "photos"


def labels(photos, table=None, encoding="utf-8"):
    path = photos.parent / "labels.csv"
    path.write_bytes((table or "").encode(encoding))
    dataset = Folder(path=str(photos), labels=None if table is None else str(path))
    return {sample.name: sample.label for sample in dataset.samples()}


def test_subfolders_are_classes_unless_an_image_is_in_none(photos, caplog):
    assert list(labels(photos).values()) == ["cats", "cats", "dogs", "dogs"]
    draw(photos, "loose.png")
    assert set(labels(photos).values()) == {None}
    assert "loose.png" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(photos, encoding):
    assert labels(photos, TABLE, encoding) == LABELS


@pytest.mark.parametrize("label", ["🐱€", "İ’", "قطة=1", "ñ—Ω", "猫"])
def test_utf_8_is_never_taken_for_another_encoding(photos, label):
    assert labels(photos, TABLE.replace("café", label))["cats/José"] == label


@pytest.mark.parametrize(
    "table",
    [
        TABLE.replace("g,", "g;").replace('",', '";').replace("e,", "e;").replace('"', ""),
        TABLE.replace("g,", "g\t").replace('",', '"\t').replace("e,", "e\t"),
        TABLE.replace("image,label", " File Name ,CLASS"),
        TABLE.replace("\n", "\r\n,\r\n\r\n"),
        TABLE.replace("\n", "\r"),
        "Image labels, by me\n\n" + TABLE,
        TABLE.replace("/", "\\"),
        TABLE.replace("cats/", "./cats/").replace("dogs/", "C:\\Users\\me\\photos\\dogs\\"),
        TABLE.replace(".png", ""),
        TABLE.replace(".png", ".PNG"),
        TABLE.replace("cats/José", "Jose\u0301"),
        TABLE + "cats/a.png,001\n",
    ],
)
def test_tables_as_people_save_them(photos, table):
    assert labels(photos, table) == LABELS


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            TABLE.replace("dogs/a", "dogs/z"),
            r"without an image: line 4 \('dogs/z.png'\).* without a row: dogs/a.png",
        ),
        (TABLE.replace("cats/a", "a"), "several images.*line 3"),
        (TABLE.replace("NA", ""), "without a label: line 4"),
        (TABLE + "cats/a.png,002\n", "second label: line 6"),
        (TABLE.replace("NA", "big, brown"), "line 4: it has more cells"),
        (TABLE.partition("\n")[2], "header row"),
        ("", "header row"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(photos, table, message):
    with pytest.raises(InputError, match=message):
        labels(photos, table)


def test_masks_inside_the_folder_from_one_or_several_people(tmp_path):
    draw(tmp_path, "a.jpg", "b.jpg", "masks/a.png", "masks/b/ann.png", "masks/b/bob.tif")
    a, b = Folder(path=str(tmp_path), masks=str(tmp_path / "masks"), ignore=255).samples()
    assert [truth.ignored.tolist() for truth in a.annotations()] == [[[False, True]]]
    assert len(b.annotations()) == 2


def test_masks_in_a_folder_for_each_person(tmp_path):
    draw(tmp_path, "photos/a.jpg", "masks/ann/a.png", "masks/bob/a.png")
    (sample,) = Folder(path=str(tmp_path / "photos"), masks=str(tmp_path / "masks")).samples()
    assert len(sample.annotations()) == 2


def test_masks_of_images_that_differ_only_in_their_suffix(tmp_path):
    draw(tmp_path, "photos/a.jpg", "photos/a.png", "masks/a.jpg.png", "masks/a.png")
    samples = Folder(path=str(tmp_path / "photos"), masks=str(tmp_path / "masks")).samples()
    assert [sample.truth[0].name for sample in samples] == ["a.jpg.png", "a.png"]


def test_a_name_with_stray_bytes_becomes_text(tmp_path):
    try:
        draw(tmp_path, os.fsdecode(b"caf\xe9.png"))
    except OSError:
        pytest.skip("this file system takes only Unicode names")
    (sample,) = Folder(path=str(tmp_path)).samples()
    assert (sample.name, sample.read().shape) == (r"caf\xe9", (1, 2, 1))


def test_unpaired_masks_and_images_are_named(tmp_path):
    draw(tmp_path, "photos/a.jpg", "masks/z.png")
    with pytest.raises(InputError, match=r"without a mask: a\. Masks without an image: z\.png"):
        Folder(path=str(tmp_path / "photos"), masks=str(tmp_path / "masks")).samples()


@pytest.mark.parametrize("edited", ["photos/a.bmp", "masks/a.bmp"])
def test_the_digest_follows_the_content_and_not_the_clock(tmp_path, edited):
    draw(tmp_path, "photos/a.bmp", "masks/a.bmp")
    (sample,) = Folder(path=str(tmp_path / "photos"), masks=str(tmp_path / "masks")).samples()
    os.utime(tmp_path / edited, (0, 0))
    before = sample.digest()
    for values, same in [([[0, 254]], False), ([[0, 255]], True)]:
        draw(tmp_path, edited, values=values)
        os.utime(tmp_path / edited, (0, 0))
        assert (sample.digest() == before) == same


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"path": "typo"}, "path"),
        ({"path": ".", "masks": "typo"}, "masks"),
        ({"path": ".", "ignore": 0}, "ignore"),
    ],
)
def test_a_bad_setting_names_its_key(settings, key):
    with pytest.raises(InputError, match=f"dataset.{key}: "):
        Folder(**settings).samples()
