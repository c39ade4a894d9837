"""`seglab shots` beside PySceneDetect, as whole commands, on films of 640×360.

The long film lasts an hour. For three minutes: python benchmarks/shots.py 3
"""

import csv
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from skimage import data
from timing import SEGLAB, measure_command, print_table

from seglab.datasets.generated_films import FRAME_RATE, Take, first_frames, write_film

PEER = """
import json, sys, scenedetect
scenes = scenedetect.detect(sys.argv[1], getattr(scenedetect, sys.argv[2])())
json.dump([start.frame_num for start, _ in scenes], open(sys.argv[3], "w"))
"""
MINUTE = 60 * FRAME_RATE


def minute_of_takes():
    """Thirty shots, from still to fast and shaky."""
    random = np.random.default_rng(0)
    photos = [data.astronaut(), data.coffee(), data.camera(), data.chelsea(), data.rocket()]
    lengths = 8 + random.multinomial(MINUTE - 8 * 30, random.dirichlet(np.full(30, 2.0)))
    return [
        Take(
            photos[index % len(photos)],
            length,
            pan=random.choice([0, 0.01, 0.03, 0.08]),
            zoom=random.choice([0, 0.02]),
            shake=random.choice([0, 0, 0.015]),
            seed=index,
        )
        for index, length in enumerate(lengths)
    ]


def repeat(source, target, times):
    """Join copies of a film without encoding it again."""
    with av.open(target, "w") as joined:
        for index in range(times):
            with av.open(source) as film:
                old = film.streams.video[0]
                if not index:
                    stream = joined.add_stream_from_template(old)
                for packet in film.demux():
                    if packet.size:
                        packet.pts += index * old.duration
                        packet.dts += index * old.duration
                        packet.stream = stream
                        joined.mux(packet)


def run_seglab(film, folder):
    cost = measure_command([*SEGLAB, "shots", film, "--out", folder / "out"])
    with (folder / "out" / "shots.csv").open() as file:
        return cost, {int(row["first_frame"]) for row in csv.DictReader(file)}


def run_peer(film, folder, detector):
    cost = measure_command([sys.executable, "-c", PEER, film, detector, folder / "cuts.json"])
    return cost, set(json.loads((folder / "cuts.json").read_text()))


def compare(film, minutes, starts, folder):
    cuts = {minute * MINUTE + start for minute in range(minutes) for start in starts} - {0}
    results = {"seglab shots": run_seglab(film, folder)}
    for detector in ("AdaptiveDetector", "ContentDetector"):
        results[f"PySceneDetect, {detector}"] = run_peer(film, folder, detector)
    for tool, ((seconds, megabytes), found) in results.items():
        yield {
            "film": f"{minutes} min",
            "tool": tool,
            "seconds": seconds,
            "over seglab": seconds / results["seglab shots"][0][0],
            "times real time": round(60 * minutes / seconds),
            "peak MB": round(megabytes),
            "exact cuts": f"{len(found & cuts)} of {len(cuts)}",
            "false cuts": len(found - cuts - {0}),
        }


def main(long_minutes=60):
    takes = minute_of_takes()
    with TemporaryDirectory() as name:
        folder = Path(name)
        short, long = folder / "short.mp4", folder / "long.mp4"
        write_film(short, (frame for take in takes for frame in take.frames((640, 360))))
        repeat(short, long, long_minutes)
        run_seglab(short, folder)  # compiles
        rows = [
            row
            for film, minutes in ((short, 1), (long, long_minutes))
            for row in compare(film, minutes, first_frames(takes), folder)
        ]
    print_table("Shots of generated films, 640×360", rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
