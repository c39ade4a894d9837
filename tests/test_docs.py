"""Runs the manual's commands and examples, page by page, in a scratch folder."""

import re
import shlex
import sys
from pathlib import Path

import av
import numpy as np
import PIL.Image
import pytest
from skimage import data

from seglab.experiments import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:^`([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    scenes = {"astronaut": data.astronaut(), "cat": data.chelsea(), "mug": data.coffee()}
    PIL.Image.fromarray(scenes["cat"][::2, ::2]).save("photo.jpg")
    for folder in ("photos", "predictions", "truth"):
        Path(folder).mkdir()
    for name, scene in scenes.items():
        for shift in range(0, 80, 20):
            PIL.Image.fromarray(scene[shift::2, shift::2][:96, :128]).save(
                f"photos/{name}{shift}.jpg"
            )
        for folder, border in [("truth", 30), ("predictions", 33)]:
            labels = np.tile(np.arange(64) > border, (48, 1)).astype(np.uint8) + 1
            PIL.Image.fromarray(labels).save(f"{folder}/{name}.png")
    with av.open("film.mp4", "w") as film:
        stream = film.add_stream("mpeg4", 25, width=128, height=96)
        for scene in scenes.values():
            for shift in range(20):
                pixels = np.ascontiguousarray(scene[::2, shift::2][:96, :128])
                film.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        film.mux(stream.encode())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, scratch, store):
    variables = {"__name__": "example"}
    for file_name, language, code in BLOCK.findall(page.read_text()):
        if file_name:
            Path(file_name).parent.mkdir(parents=True, exist_ok=True)
            Path(file_name).write_text(code)
        elif language == "python":
            exec(code, variables)
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                program, *words = shlex.split(line, comments=True)
                assert program == "seglab"
                assert cli.main(words) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_each_commands_help_has_an_example(command, capsys):
    try:
        status = cli.main([command, "--help"])
    except SystemExit as stop:
        status = stop.code
    assert status == 0
    assert re.search(rf"^ +seglab {command}\b", capsys.readouterr().out, re.MULTILINE)
