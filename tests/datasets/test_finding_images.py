import pytest

from seglab.core import InputError
from seglab.datasets.files import find_images
from seglab.datasets.output import new_file, output_folder


def make(folder, *names):
    for name in names:
        new_file(folder, name).write_text(name)


def names(*paths):
    return [image.name for image in find_images(paths)]


def test_a_name_is_the_path_below_the_folder_less_its_suffix(tmp_path):
    make(tmp_path, "a.JPG", "x/a.png", "x/y/v1.2 [é, '猫'].heic")
    assert names(tmp_path) == ["a", "x/a", "x/y/v1.2 [é, '猫']"]
    assert names(tmp_path / "x" / "a.png") == ["a"]


def test_colliding_names_keep_their_suffix(tmp_path):
    make(tmp_path, "a.jpg", "a.png", "a.jpg.png", "b.jpg")
    assert names(tmp_path) == ["a.jpg", "a.jpg.png", "a.png", "b"]


def test_equal_names_from_two_folders_take_on_their_folders(tmp_path):
    make(tmp_path, "x/in/a.jpg", "y/in/a.jpg", "y/in/b.jpg")
    assert names(tmp_path / "x/in", tmp_path / "y/in") == ["b", "x/in/a.jpg", "y/in/a.jpg"]


def test_a_file_given_twice_counts_once(tmp_path):
    make(tmp_path, "x/a.jpg")
    assert names(tmp_path, tmp_path / "x/../x/a.jpg") == ["x/a"]


def test_clutter_is_passed_over(tmp_path):
    make(tmp_path, "a.jpg", "Thumbs.db", ".DS_Store", "._a.jpg", "a.xmp", "a.jpg.json")
    make(tmp_path, "__MACOSX/a.jpg", "@eaDir/a.jpg/thumb.jpg", ".thumbnails/a.png")
    assert names(tmp_path) == ["a"]


@pytest.mark.parametrize("out", [".", "results"])
def test_our_output_is_passed_over_but_not_a_photo_beside_it(tmp_path, out):
    with output_folder(tmp_path / out, "segment") as staging:
        make(staging, "labels/a.png")
    make(tmp_path / out, "labels/mine.png")
    assert [image.path.name for image in find_images([tmp_path])] == ["mine.png"]


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    make(tmp_path, "elsewhere/a.jpg", "photos/b.jpg")
    (tmp_path / "photos/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "photos/loop").symlink_to(tmp_path / "photos")
    assert names(tmp_path / "photos") == ["b", "link/a"]


def test_missing_paths_and_empty_folders_are_errors(tmp_path):
    with pytest.raises(InputError, match="no images in"):
        names(tmp_path)
    with pytest.raises(InputError, match=r"no file or folder .*typo"):
        names(tmp_path / "typo")
