"""How CPU time grows with a text's size, on prose and on the most awkward shape."""

import json
from collections.abc import Iterator
from pathlib import Path

from bench.awkward import SHAPES
from bench.lab import Lab
from bench.processes import environment, program, timed
from bench.rows import Row

WORKS = ("parsing", "secret scan", "rendering", "diff", "merge", "indexing and rules")
NEAR_LINEAR = 20  # at ten times the size. Linear is 10, and quadratic 100


def measure(lab: Lab) -> Iterator[Row]:
    usual, shapes = lab.sizes.text_bytes, list(SHAPES)[: lab.sizes.text_shapes]
    variables = environment(lab.scratch("growth"), PYTHONPATH=str(Path(__file__).parents[2]))
    for work in WORKS:
        command = program("growth", work, f"{usual},{usual * 10}", *shapes)
        times = json.loads(timed(command, variables).output)
        steepest = max(times, key=lambda shape: times[shape][1] / times[shape][0])
        slowest = max(times, key=lambda shape: times[shape][1])
        small, large = times[steepest]
        yield Row(
            f"{work} of {usual * 10 / 1e3:g} KB, the steepest of {len(times)} shapes",
            [large],
            "s",
            f"at {usual / 1e3:g} KB",
            [small],
            NEAR_LINEAR,
            note=f"{steepest}; the slowest is {slowest}, with {times[slowest][1]:.2f} s",
        )
