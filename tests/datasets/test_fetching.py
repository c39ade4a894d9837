import hashlib
import shutil
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from seglab.core import InputError
from seglab.datasets.fetching import DOWNLOADS, Download, fetch
from seglab.datasets.locations import data_home
from seglab.datasets.named import OutexUs
from seglab.datasets.output import new_file
from seglab.experiments.cli import main

FILES = {"a.jpg": b"first", "deep/b.jpg": b"second" * 999}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The loopback address at which `tmp_path` is served."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as http:
        Thread(target=http.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


@pytest.fixture
def toy(tmp_path, server):
    """Makes a `Download` of `FILES`, from archives that hold them under other names."""
    for number, content in enumerate([*FILES.values(), b"unwanted"]):
        new_file(tmp_path, f"content/mirror/{number}.dat").write_bytes(content)
    for kind in ("zip", "gztar", "tar"):
        shutil.make_archive(tmp_path / "toy", kind, tmp_path / "content")
    (tmp_path / "content/mirror/0.dat").write_bytes(b"altered")
    shutil.make_archive(tmp_path / "altered", "zip", tmp_path / "content")
    (tmp_path / "cut.tar.gz").write_bytes((tmp_path / "toy.tar.gz").read_bytes()[:-60])
    lines = [f"{hashlib.sha256(data).hexdigest()[:24]} {name}\n" for name, data in FILES.items()]
    (tmp_path / "toy.txt").write_text("".join(lines))
    return lambda *names: Download(
        "toy", "toy/data", tuple(f"{server}/{name}" for name in names), tmp_path / "toy.txt"
    )


def stored():
    files = (path for path in data_home().rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.as_posix().partition("toy/data/")[2]: path.read_bytes() for path in files}


@pytest.mark.parametrize("archive", ["toy.zip", "toy.tar.gz", "toy.tar"])
def test_the_wanted_files_are_found_by_content(toy, archive):
    assert fetch(toy(archive)) == 2
    assert stored() == FILES


@pytest.mark.parametrize(
    ("archive", "reason"),
    [
        ("gone.zip", "404"),
        ("altered.zip", r"they differ: a\.jpg"),
        ("cut.tar.gz", "not a sound"),
        ("toy.txt", "not a sound"),
    ],
)
def test_a_bad_download_leaves_nothing_and_a_mirror_is_tried(toy, archive, reason):
    with pytest.raises(InputError, match=reason):
        fetch(toy(archive))
    assert not stored()
    assert fetch(toy(archive, "toy.zip")) == 2


def test_gaps_are_filled_and_present_files_never_replaced(toy):
    fetch(toy("toy.zip"))
    assert fetch(toy("gone.zip")) == 0
    (data_home() / "toy/data/a.jpg").unlink()
    assert fetch(toy("toy.zip")) == 1
    (data_home() / "toy/data/a.jpg").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"differ from those of toy: a\.jpg"):
        fetch(toy("toy.zip"))
    assert stored() == FILES | {"a.jpg": b"mine"}


def test_the_command_fetches_a_real_set(real_data, tmp_path, server, monkeypatch, capsys):
    expected = [sample.digest() for sample in OutexUs().samples()]
    shutil.make_archive(tmp_path / "outex", "tar", real_data / "outex_us")
    monkeypatch.setenv("SEGLAB_DATA", str(tmp_path / "data"))
    assert main(["data", "fetch", "outex_us", "--from", f"{server}/outex.tar"]) == 0
    assert [sample.digest() for sample in OutexUs().samples()] == expected
    capsys.readouterr()
    main(["data", "list"])
    states = {line.split()[0]: line for line in capsys.readouterr().out.splitlines() if line}
    assert "ready" in states["outex_us"]
    assert "not fetched" in states["oliva8"]


@pytest.mark.parametrize("name", DOWNLOADS)
def test_the_checksums_are_those_of_the_real_sets(real_data, name):
    assert fetch(DOWNLOADS[name], ["no-such-archive"]) == 0


def test_an_unknown_name_lists_the_known(capsys):
    assert main(["data", "fetch", "bsds"]) == 1
    assert "bsds500, wang1000" in capsys.readouterr().err
