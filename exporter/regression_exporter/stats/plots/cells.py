"""A scatter plot without single rows: neighbouring rows pooled into cells."""

import heapq
from itertools import count

import numpy as np

from ...data.rows import Floats, Integers


def split_into_cells(
    x: Floats, y: Floats, starts: list[Integers], most: int, fewest_rows: int
) -> list[Integers]:
    """Halve the widest cell again and again, so that cells cover the cloud evenly and its tails survive.

    No cell spans two of `starts`. One that begins with under `fewest_rows` is left out.
    """
    done: list[Integers] = []
    queue: list[tuple[float, int, Integers, Floats, float]] = []
    serial = count()
    plane = np.stack([x, y])

    def add(members: Integers) -> None:
        points = plane.take(members, axis=1)
        low = points.min(axis=1)
        spans = points.max(axis=1) - low
        axis = spans.argmax()
        span = float(spans[axis])
        if len(members) < 2 * fewest_rows or not span:
            done.append(members)
        else:
            # Weighted a little by rows, or a few wild values would take every cell.
            priority = span * len(members) ** 0.25
            heapq.heappush(queue, (-priority, next(serial), members, points[axis], low[axis] + span / 2))

    for members in starts:
        if len(members) >= fewest_rows:
            add(members)
    while queue and len(queue) + len(done) < most:
        _, _, members, values, middle = heapq.heappop(queue)
        cut = min(max(int(np.count_nonzero(values <= middle)), fewest_rows), len(members) - fewest_rows)
        order = np.argpartition(values, cut)
        add(members[order[:cut]])
        add(members[order[cut:]])
    return done + [members for _, _, members, _, _ in queue]
