import csv
import subprocess
import sys
import wave

import av
import numpy as np
import PIL.Image
import pytest

from seglab.datasets.generated_films import Take, write_film
from seglab.datasets.video import open_video
from seglab.experiments.cli import main


@pytest.fixture(scope="module")
def frames(photos):
    """Four shots of 25 frames. The third returns to the first."""
    takes = [Take(photos[i], 25, view=0.85, seed=seed) for seed, i in enumerate([0, 1, 0, 3])]
    return [frame for take in takes for frame in take.frames((160, 90))]


def shots(video, out, status=0):
    assert main(["shots", str(video), "--out", str(out)]) == status
    with (out / "shots.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {name: [float(row[name]) for row in rows] for name in rows[0]}


def refusal(video, capsys):
    out = video.parent / "out"
    assert main(["shots", str(video), "--out", str(out)]) == 1
    assert not out.exists()
    (line,) = capsys.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("http:1 %03d, é.MKV", "mpeg4"),
        ("a.avi", "mpeg4"),
        ("b.avi", "libx264"),
        ("a.ts", "mpeg2video"),
        ("a.h264", "libx264"),
    ],
)
def test_the_table_from_any_container(frames, tmp_path, monkeypatch, name, codec):
    write_film(tmp_path / name, frames, codec=codec)
    monkeypatch.chdir(tmp_path)
    assert shots(name, tmp_path / "out") == {
        "shot": [0, 1, 2, 3],
        "first_frame": [0, 25, 50, 75],
        "last_frame": [24, 49, 74, 99],
        "start_s": [0, 1, 2, 3],
        "end_s": [1, 2, 3, 4],
        "scene": [0, 1, 0, 2],
    }


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_variable_frame_rate(frames, tmp_path, name):
    times = np.cumsum([0] + [0.01] * 30 + [0.2] * 30 + [0.04] * 39)
    write_film(tmp_path / name, frames, times=times)
    assert shots(tmp_path / name, tmp_path / "out")["start_s"] == pytest.approx(times[::25])


def test_joined_recordings_keep_one_clock(frames, tmp_path):
    write_film(tmp_path / "a.ts", frames[:50], codec="mpeg2video")
    (tmp_path / "b.ts").write_bytes((tmp_path / "a.ts").read_bytes() * 2)
    with open_video(tmp_path / "b.ts") as video:
        list(video.pictures())
    assert list(video.times) == pytest.approx(np.arange(101) / 25)


def test_one_frame(frames, tmp_path):
    write_film(tmp_path / "a.mp4", frames[:1])
    table = shots(tmp_path / "a.mp4", tmp_path / "out")
    assert (table["last_frame"], table["end_s"]) == ([0], [0.04])


def remux(source, target, change):
    with av.open(source) as old, av.open(target, "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        extra = change(new, stream) or []
        for packet in old.demux():
            if packet.size:
                packet.stream = stream
                new.mux(packet)
        new.mux(extra)


def test_a_phone_held_upright(tmp_path):
    frame = np.zeros((90, 160, 3), np.uint8)
    frame[:, :40] = 255
    write_film(tmp_path / "a.mp4", [frame] * 3)
    remux(tmp_path / "a.mp4", tmp_path / "b.mp4", lambda _, s: s.set_display_rotation(-90))
    shots(tmp_path / "b.mp4", tmp_path / "out")
    key = np.asarray(PIL.Image.open(tmp_path / "out/key_frames/0000.jpg"))
    assert key.shape == (256, 144, 3)
    assert key[:50].min() > 200  # a clockwise turn takes the left side to the top


@pytest.mark.parametrize("name", ["b.mp4", "b.mkv"])
def test_sound_that_outlasts_the_picture_is_no_early_end(frames, tmp_path, name):
    def add_sound(container, _):
        stream = container.add_stream("aac", rate=8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 48000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        return stream.encode(silence) + stream.encode()

    write_film(tmp_path / "a.mp4", frames)
    remux(tmp_path / "a.mp4", tmp_path / name, add_sound)
    assert shots(tmp_path / name, tmp_path / "out")["first_frame"] == [0, 25, 50, 75]


def test_a_title_that_is_not_utf8(frames, tmp_path):
    path = tmp_path / "b.mp4"
    write_film(tmp_path / "a.mp4", frames[:5])
    remux(tmp_path / "a.mp4", path, lambda new, _: new.metadata.update(title="cafeteria"))
    path.write_bytes(path.read_bytes().replace(b"cafeteria", b"caf\xe9teria"))
    assert shots(path, tmp_path / "out")["last_frame"] == [4]


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})]
)
def test_a_file_that_ends_early_is_reported(frames, tmp_path, capsys, name, options):
    path = tmp_path / name
    write_film(path, frames, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    table = shots(path, tmp_path / "out", status=3)
    assert table["first_frame"][:2] == [0, 25]
    assert table["last_frame"][-1] < 90
    assert "of 4.00 s" in capsys.readouterr().err
    assert "ends early" in (tmp_path / "out/index.html").read_text()


def test_an_mp4_without_its_index_is_refused(frames, tmp_path, capsys):
    path = tmp_path / "a.mp4"
    write_film(path, frames)
    path.write_bytes(path.read_bytes()[:20000])
    assert "index is lost" in refusal(path, capsys)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.mp4", None, "No such file"),
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"not a film", "not a video"),
        ("a.txt", b"Some notes.\n" * 500, "no video"),
    ],
)
def test_other_files_are_refused(tmp_path, capsys, name, content, reason):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    assert reason in refusal(tmp_path / name, capsys)


def test_sound_alone_is_refused(tmp_path, capsys):
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    assert "sound but no video" in refusal(tmp_path / "a.wav", capsys)


def test_without_pyav_the_error_gives_the_install_command(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.delitem(sys.modules, "seglab.datasets.video")
    assert 'pip install ".[video]"' in refusal(tmp_path / "a.mp4", capsys)


def test_no_heavy_library_is_imported(frames, tmp_path):
    write_film(tmp_path / "a.mp4", frames[:5])
    script = (
        "import sys; from seglab.experiments.cli import main;"
        "assert main(['shots', 'a.mp4', '--out', 'out']) == 0;"
        "assert not {'mlflow', 'sklearn', 'matplotlib', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_the_trailer(real_data, tmp_path):
    table = shots(real_data / "video/big-buck-bunny_trailer.webm", tmp_path / "out")
    scene_at = dict(zip(table["first_frame"], table["scene"], strict=True))
    hard = {227, 280, 330, 347, 375, 400, 415, 623, 650, 749, 756}
    gradual = {*range(85, 111), *range(158, 179), *range(770, 781)}
    gradual |= {near + off for near in (472, 499, 521, 548, 572, 667) for off in range(-3, 4)}
    assert hard <= set(scene_at) <= {0} | hard | gradual
    assert scene_at[227] == scene_at[347] != scene_at[330] == scene_at[375]


@pytest.mark.parametrize("width", [1280, 375])
def test_the_page(frames, tmp_path, open_page, width):
    name = "<img src=x>.mp4"
    write_film(tmp_path / name, frames)
    shots(tmp_path / name, tmp_path / "out")
    page = open_page(tmp_path / "out/index.html", width)
    assert name in page.inner_text("h1")
    assert page.locator(".shots figure:visible").count() == 4
    page.wait_for_function("[...document.images].every(image => image.naturalWidth)")
    page.select_option("#scene", "0")
    assert page.locator(".shots figure:visible b").all_inner_texts() == ["Shot 0", "Shot 2"]
    page.locator(".timeline a").nth(3).click()
    assert page.locator("figure:target:visible b").inner_text() == "Shot 3"
    page.fill("#zoom", "1")
    assert page.locator(".timeline").bounding_box()["width"] > 2 * width
    assert page.evaluate("document.documentElement.scrollWidth") <= width
