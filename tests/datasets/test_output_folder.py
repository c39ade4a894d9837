import json
import subprocess
import sys

import pytest

from seglab.core import InputError
from seglab.datasets.manifest import RECORD_FOLDER, manifest_path
from seglab.datasets.output import new_file, output_folder


def write(folder, files, command="segment", **options):
    with output_folder(folder, command, **options) as staging:
        for name, text in files.items():
            new_file(staging, name).write_text(text)


def contents(folder):
    files = (
        path for path in folder.rglob("*") if path.is_file() and RECORD_FOLDER not in path.parts
    )
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_new_result_replaces_the_old_and_users_files_survive(tmp_path):
    write(tmp_path, {"index.html": "1", "labels/a.png": "1", "ucm2/deep/a.mat": "1"})
    (tmp_path / "labels/notes.txt").write_text("mine")
    write(tmp_path, {"index.html": "2", "labels/b.png": "2"})
    assert contents(tmp_path) == {
        "index.html": "2",
        "labels/b.png": "2",
        "labels/notes.txt": "mine",
    }
    assert not (tmp_path / "ucm2").exists()


@pytest.mark.parametrize("mine", ["labels/a.png", "labels"])
def test_a_users_file_is_never_replaced(tmp_path, mine):
    new_file(tmp_path, mine).write_text("mine")
    with pytest.raises(InputError, match=f"did not write.*{mine}"):
        write(tmp_path, {"index.html": "1", "labels/a.png": "1"})
    assert contents(tmp_path) == {mine: "mine"}
    assert not (tmp_path / RECORD_FOLDER).exists()


def test_an_edited_result_belongs_to_the_user(tmp_path):
    write(tmp_path, {"clusters.csv": "a,0"})
    (tmp_path / "clusters.csv").write_text("a,1")
    with pytest.raises(InputError, match=r"edited since: clusters\.csv"):
        write(tmp_path, {"clusters.csv": "a,2"})
    write(tmp_path, {"index.html": "2"})
    assert contents(tmp_path) == {"clusters.csv": "a,1", "index.html": "2"}


def test_a_planned_clash_is_refused_before_the_work(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError), output_folder(tmp_path, "segment", planned=["index.html"]):
        pytest.fail("the work began")


def test_nothing_is_written_through_a_link(tmp_path):
    (tmp_path / "mine").mkdir()
    new_file(tmp_path, "out/labels").symlink_to(tmp_path / "mine")
    with pytest.raises(InputError, match="labels"):
        write(tmp_path / "out", {"labels/a.png": "1"})
    assert not contents(tmp_path / "mine")


def test_inputs_and_other_commands_results_are_not_cleared(tmp_path):
    write(tmp_path, {"labels/a.png": "1"})
    with pytest.raises(InputError, match="part of the earlier result"):
        write(tmp_path, {}, inputs=[tmp_path / "labels/a.png"])
    with pytest.raises(InputError, match="a result of `seglab segment`"):
        write(tmp_path, {}, command="cluster")
    assert contents(tmp_path) == {"labels/a.png": "1"}


def test_an_interrupted_run_leaves_things_as_they_were(tmp_path):
    write(tmp_path / "old", {"a": "1"})
    for folder in ("old", "new/deep"):
        with pytest.raises(KeyboardInterrupt), output_folder(tmp_path / folder, "segment") as out:
            (out / "a").write_text("2")
            raise KeyboardInterrupt
    assert contents(tmp_path) == {"old/a": "1"}
    assert not (tmp_path / "new").exists()


KILLED_RUN = """
import os, sys
from pathlib import Path
from seglab.datasets.output import output_folder

def die(event, arguments):
    if event == "os.rename" and Path(arguments[1]).name == "c":
        os._exit(9)

sys.addaudithook(die)
with output_folder(Path(sys.argv[1]), "segment") as out:
    for name in ("a", "b", "c", "index.html"):
        (out / name).write_text("2")
"""


def test_the_next_run_clears_up_after_a_kill_amid_the_move(tmp_path):
    write(tmp_path, {"a": "1", "index.html": "1"})
    assert subprocess.run([sys.executable, "-c", KILLED_RUN, tmp_path]).returncode == 9
    assert contents(tmp_path) == {"a": "2", "b": "2"}
    write(tmp_path, {"a": "3"})
    assert contents(tmp_path) == {"a": "3"}


def test_two_runs_cannot_share_a_folder(tmp_path):
    with output_folder(tmp_path, "segment") as staging:
        (staging / "a").write_text("1")
        with pytest.raises(InputError, match="Another seglab command"):
            write(tmp_path, {"a": "2"})
    assert contents(tmp_path) == {"a": "1"}


def test_a_folder_that_cannot_be_made_gives_one_line(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match=r"^Cannot write to .*file: Not a directory\.$"):
        write(tmp_path / "file", {})


@pytest.mark.parametrize("change", [{"format": 2}, {"files": [["../mine", ""]]}, {"files": 3}])
def test_a_manifest_that_is_not_understood_stops_the_run(tmp_path, change):
    write(tmp_path, {"a": "1"})
    path = manifest_path(tmp_path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match="cannot read"):
        write(tmp_path, {"a": "2"})
    assert contents(tmp_path) == {"a": "1"}
