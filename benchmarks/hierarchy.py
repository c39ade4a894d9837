"""A whole hierarchy beside one partition by scikit-image and by OpenCV. Needs bsds500."""

import cv2
from skimage.segmentation import felzenszwalb
from timing import print_table, race

from seglab.core import segment_hierarchy
from seglab.core.parallel import limit_threads
from seglab.datasets.named import Bsds500

PEER = "scikit-image's felzenszwalb"


def on_one_core(images: list) -> None:
    with limit_threads(1):
        for image in images:
            segment_hierarchy(image)


if __name__ == "__main__":
    images = [sample.read() for sample in Bsds500(split="test", limit=12).samples()]
    graph_segmenter = cv2.ximgproc.segmentation.createGraphSegmentation(0.8, 300, 200)
    seconds = race(
        {
            "segment_hierarchy": lambda: [segment_hierarchy(image) for image in images],
            "segment_hierarchy, one core": lambda: on_one_core(images),
            PEER: lambda: [felzenszwalb(image, 300, 0.8, 200) for image in images],
            "OpenCV's graph segmentation": lambda: list(map(graph_segmenter.processImage, images)),
        }
    )
    rows = [
        {"481×321 photos": name, "ms": 1000 * total / len(images), "ratio": total / seconds[PEER]}
        for name, total in seconds.items()
    ]
    print_table("A hierarchy beside one partition", rows)
