"""Split a film into shots, and group the shots that look alike into scenes.

Writes shots.csv, a key frame for each shot, and index.html with a timeline, under DIR.
If the file is damaged or ends early, what can be read is done, and the exit status is 3.

example:
  seglab shots film.mp4 --out shots
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from seglab.core.film.scenes import find_scenes
from seglab.core.film.shots import find_shots
from seglab.core.parallel import set_thread_limit
from seglab.datasets.output import output_folder
from seglab.experiments.folder_results import SOME_LEFT_OUT
from seglab.experiments.method_options import add_run_options
from seglab.experiments.progress import progress
from seglab.reports.pages import counted
from seglab.reports.shots_page import ShotRow, save_key_frame, write_shots_page
from seglab.reports.spreadsheets import write_csv


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("video", type=Path, metavar="VIDEO", help="any file that FFmpeg reads")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where to write")
    add_run_options(parser)


def main(arguments: Namespace) -> int:
    from seglab.datasets.video import open_video  # here, so that --help works without PyAV

    set_thread_limit(arguments.workers)
    path, planned = arguments.video, ["index.html", "shots.csv"]
    with (
        output_folder(arguments.out, "shots", planned=planned, inputs=[path]) as out,
        open_video(path) as video,
    ):
        spans, samples = [], []
        pictures = progress(video.pictures(), "Frames", video.expected_frames)
        for number, shot in enumerate(find_shots(pictures, arguments.seed)):
            save_key_frame(out, number, shot.key_picture)
            spans.append((shot.first_frame, shot.last_frame))
            samples.append(shot.samples)
        scenes = find_scenes(samples, arguments.seed).tolist()
        times = [round(time, 6) for time in video.times]
        rows = [
            ShotRow(number, first, last, times[first], times[last + 1], scenes[number])
            for number, (first, last) in enumerate(spans)
        ]
        write_csv(out / "shots.csv", ShotRow._fields, rows)
        write_shots_page(out, path.name, rows, shot.key_picture.shape[:2], video.fault)
    found = f"{counted(len(rows), 'shot')} in {counted(max(scenes) + 1, 'scene')}"
    print(f"Found {found}. Open {arguments.out / 'index.html'}", flush=True)
    if video.fault:
        print(f"{path}: {video.fault}", file=sys.stderr)
    return SOME_LEFT_OUT if video.fault else 0
