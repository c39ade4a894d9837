"""The random walker's linear system, solved front by front.

The lattice is an electrical network with one more node for each class. Removing a node joins each
pair of its neighbours by w_i·w_j / Σw, and leaves the probabilities w_j / Σw of its next step.
Taking Σw from the row, as Grassmann, Taksar and Heyman do, means that nothing is ever subtracted:
weights may span hundreds of orders of magnitude, and a pixel that is cut off has Σw = 0 exactly.

A front is a dense upper triangle of weights, followed in each row by the weights to the classes.
Both parts are padded with zeros to whole `LANES`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.parallel import thread_map
from seglab.core.walk.dissection import Dissection, Indices, dissect
from seglab.core.walk.lanes import LANES, add_product, lane_sum, load, spread, store

type Doubles = NDArray[np.float64]

_ROWS = 4  # updated together, so that each load serves four products


class _Network(NamedTuple):
    """Flat arrays over the pixels."""

    down: Doubles
    right: Doubles
    markers: NDArray[np.int32]
    width: int
    classes: int


class _Memory(NamedTuple):
    fronts: Doubles
    front_at: Indices
    steps: Doubles
    """For each eliminated pixel, the probability of a step to each later pixel of its front."""
    steps_at: Indices
    meets_marker: NDArray[np.bool_]
    """Per box. Most small ones meet none, and skip the columns of the classes."""
    result: Doubles
    """At first the probability of a step straight to each class, and in the end the solution."""
    mask: Doubles
    """`LANES` zeros, then as many ones."""


def solve_lattice(down: Doubles, right: Doubles, markers: NDArray[np.int32]) -> Doubles:
    """(H, W, classes) for checked weights of at most 1, and markers from 1 to `classes`."""
    height, width = markers.shape
    classes = int(markers.max())
    boxes = dissect(height, width)
    network = _Network(down.ravel(), right.ravel(), markers.ravel(), width, classes)
    memory = _allocate(boxes, markers.size, classes)
    root = len(boxes.size) - 1
    middle = int(boxes.children[root, 0]) + 1
    halves = [(0, middle), (middle, root)]

    def eliminate(span: tuple[int, int]) -> None:
        _eliminate(boxes, network, memory, np.zeros(markers.size, np.uint32), *span)

    def substitute(span: tuple[int, int]) -> None:
        _substitute(boxes, memory, classes, *span)

    list(thread_map(eliminate, halves))
    eliminate((root, root + 1))
    substitute((root, root + 1))
    list(thread_map(substitute, halves))
    return memory.result.reshape(height, width, classes)


def _allocate(boxes: Dissection, pixels: int, classes: int) -> _Memory:
    side = np.zeros(boxes.shelf.max() + 1, np.int64)
    np.maximum.at(side, boxes.shelf, boxes.size)
    side += -side % LANES
    room = side * (side + classes + -classes % LANES)
    fronts = np.empty(room.sum() + LANES)
    # A row's last store may run over, hence the spare lanes after each box.
    steps = boxes.own * boxes.size - boxes.own * (boxes.own + 1) // 2 + LANES
    return _Memory(
        fronts[-fronts.ctypes.data // 8 % LANES :],  # starts on a cache line
        (room.cumsum() - room)[boxes.shelf],
        np.empty(steps.sum()),
        steps.cumsum() - steps,
        np.zeros(len(steps), np.bool_),
        np.empty(pixels * classes),
        np.repeat([0.0, 1.0], LANES),
    )


@kernel
def _padded(count: int) -> int:
    return (count + LANES - 1) & -LANES


@kernel
def _eliminate(
    boxes: Dissection,
    network: _Network,
    memory: _Memory,
    place_of: NDArray[np.uint32],
    first: int,
    stop: int,
) -> None:
    fronts, markers, width = memory.fronts, network.markers, network.width
    pixels, places, meets_marker = boxes.pixels, boxes.places, memory.meets_marker
    class_lanes = _padded(network.classes)
    for box in range(first, stop):
        at, start, size = memory.front_at[box], boxes.start[box], boxes.size[box]
        side = _padded(size)
        stride = side + class_lanes
        for i in range(side):
            for j in range(i & -LANES, stride, LANES):
                store(fronts, at + i * stride + j, spread(0.0))

        # The edges of the box's own pixels. An edge to a marker is an edge to its class.
        for i in range(size):
            place_of[pixels[start + i]] = i
        for i in range(boxes.own[box]):
            pixel, row = np.int64(pixels[start + i]), at + i * stride
            if markers[pixel]:
                fronts[row + side + markers[pixel] - 1] = 1.0
                meets_marker[box] = True
                continue
            y, x = divmod(pixel, width)
            for exists, other, is_down, edge in (
                (x > 0, pixel - 1, False, pixel - y - 1),
                (x < width - 1, pixel + 1, False, pixel - y),
                (y > 0, pixel - width, True, pixel - width),
                (pixel + width < len(markers), pixel + width, True, pixel),
            ):
                if not exists:
                    continue
                weight = network.down[edge] if is_down else network.right[edge]
                j = int(place_of[other])
                if markers[other]:
                    fronts[row + side + markers[other] - 1] += weight
                    meets_marker[box] = True
                elif i < j < size and pixels[start + j] == other:
                    fronts[row + j] = weight

        # What the children left on their rings.
        for which in range(2 if boxes.children[box, 0] >= 0 else 0):
            child = boxes.children[box, which]
            meets_marker[box] |= meets_marker[child]
            child_start, child_size = boxes.start[child], boxes.size[child]
            child_side = _padded(child_size)
            for i in range(boxes.own[child], child_size):
                source = memory.front_at[child] + i * (child_side + class_lanes)
                row = at + np.int64(places[child_start + i]) * stride
                for j in range(i + 1, child_size):
                    target = np.uint64(row) + places[np.uint64(child_start + j)]
                    fronts[target] += fronts[np.uint64(source + j)]
                for j in range(0, class_lanes if meets_marker[child] else 0, LANES):
                    left = load(fronts, source + child_side + j)
                    total = add_product(load(fronts, row + side + j), left, spread(1.0))
                    store(fronts, row + side + j, total)
        _reduce_front(boxes, memory, network.classes, box)


@kernel
def _reduce_front(boxes: Dissection, memory: _Memory, classes: int, box: int) -> None:
    """Remove the box's own pixels. Their rows become w / √Σw, whose products update later rows."""
    fronts, steps, result = memory.fronts, memory.steps, memory.result
    at, size, own = memory.front_at[box], boxes.size[box], boxes.own[box]
    side, steps_at = _padded(size), memory.steps_at[box]
    stride = side + _padded(classes)
    used = stride if memory.meets_marker[box] else side
    zero, one = spread(0.0), spread(1.0)
    for top in range(0, size, _ROWS):
        left = top & -LANES
        for j in range(left, used if top else 0, LANES):
            tile = at + top * stride + j
            a, b = load(fronts, tile), load(fronts, tile + stride)
            c, d = load(fronts, tile + 2 * stride), load(fronts, tile + 3 * stride)
            for k in range(min(top, own)):
                done = at + k * stride
                lanes = load(fronts, done + j)
                a = add_product(a, lanes, spread(fronts[np.uint64(done + top)]))
                b = add_product(b, lanes, spread(fronts[np.uint64(done + top + 1)]))
                c = add_product(c, lanes, spread(fronts[np.uint64(done + top + 2)]))
                d = add_product(d, lanes, spread(fronts[np.uint64(done + top + 3)]))
            store(fronts, tile, a)
            store(fronts, tile + stride, b)
            store(fronts, tile + 2 * stride, c)
            store(fronts, tile + 3 * stride, d)

        for i in range(top, min(top + _ROWS, size) if top < own else 0):
            row, sums = at + i * stride, zero
            keep = load(memory.mask, LANES - 1 - (i - left))  # only what follows the diagonal
            for j in range(left, used, LANES):
                lanes = load(fronts, row + j)
                for k in range(top, min(i, own)):
                    done = at + k * stride
                    weight = spread(fronts[np.uint64(done + i)])
                    lanes = add_product(lanes, load(fronts, done + j), weight)
                store(fronts, row + j, lanes)
                sums, keep = add_product(sums, lanes, keep), one
            if i >= own:
                continue
            total = lane_sum(sums)
            scale = 1 / np.sqrt(total) if total > 0 else 0.0
            for j in range(left, used, LANES):
                store(fronts, row + j, add_product(zero, load(fronts, row + j), spread(scale)))
            for j in range(i + 1, size, LANES):
                step = add_product(zero, load(fronts, row + j), spread(scale))
                store(steps, steps_at + j - i - 1, step)
            steps_at += size - i - 1
            # A pixel that is cut off hands equal shares to all that is joined to it.
            share = 0.0 if total > 0 else 1 / classes
            out = np.int64(boxes.pixels[boxes.start[box] + i]) * classes
            for j in range(classes):
                result[np.uint64(out + j)] = fronts[np.uint64(row + side + j)] * scale + share


@kernel
def _substitute(boxes: Dissection, memory: _Memory, classes: int, first: int, stop: int) -> None:
    """From parents to children: a pixel's answer is the mean of those of its next steps."""
    answers, steps, result = memory.fronts, memory.steps, memory.result
    stride = _padded(classes)
    zero, one = spread(0.0), spread(1.0)
    for box in range(stop - 1, first - 1, -1):
        at, start = memory.front_at[box], boxes.start[box]
        size, own = boxes.size[box], boxes.own[box]
        parent_at = memory.front_at[boxes.parent[box]]
        for i in range(own, size):
            source = parent_at + np.int64(boxes.places[start + i]) * stride
            for lane in range(0, stride, LANES):
                store(answers, at + i * stride + lane, load(answers, source + lane))
        for i in range(own - 1, -1, -1):
            row = at + i * stride
            step_at = memory.steps_at[box] + i * size - (i + 1) * (i + 2) // 2
            for lane in range(0, stride, LANES):
                odd = even = zero  # two sums, so that neither waits for the other
                for j in range(size - 1, i + 1, -2):
                    later, step = at + j * stride + lane, np.uint64(step_at + j)
                    odd = add_product(odd, load(answers, later), spread(steps[step]))
                    step = np.uint64(step_at + j - 1)
                    even = add_product(even, load(answers, later - stride), spread(steps[step]))
                if (size - i) % 2 == 0:
                    later, step = row + stride + lane, np.uint64(step_at + i + 1)
                    odd = add_product(odd, load(answers, later), spread(steps[step]))
                store(answers, row + lane, add_product(odd, even, one))
            out = np.int64(boxes.pixels[start + i]) * classes
            for j in range(classes):
                answer = result[np.uint64(out + j)] + answers[np.uint64(row + j)]
                result[np.uint64(out + j)] = answers[np.uint64(row + j)] = answer
