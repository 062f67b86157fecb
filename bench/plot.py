"""An SVG of each ratio against its target."""

import math
from collections.abc import Iterable, Iterator
from html import escape

from bench.rows import Row

_LABELS, _DECADE, _LINE, _TOP = 480, 80, 20, 44
_TICKS = {-2: "1/100", -1: "1/10", 0: "target", 1: "10×", 2: "100×"}
_STYLE = """
text { font: 12px system-ui, sans-serif; fill: #1f2328 }
rect { fill: #fff } line { stroke: #d0d7de } .target { stroke: #1f2328 }
.met { fill: #0969da; stroke: #0969da } .MISSED { fill: #fff; stroke: #bc4c00; stroke-width: 2 }
"""


def plot(rows: Iterable[Row]) -> str:
    ratios = [row for row in rows if row.theirs and row.limit]
    width, height = _x(100) + 40, _TOP + _LINE * len(ratios) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img">',
        f"<title>Each ratio against its target</title><style>{_STYLE}</style>",
        f'<rect width="{width}" height="{height}"/>',
        f'<text x="{_x(1)}" y="16" text-anchor="middle">← met · missed →</text>',
    ]
    for power, label in _TICKS.items():
        x, kind = _x(10**power), "tick" if power else "target"
        parts.append(f'<line class="{kind}" x1="{x}" x2="{x}" y1="{_TOP - 4}" y2="{height - 10}"/>')
        parts.append(f'<text x="{x}" y="{_TOP - 10}" text-anchor="middle">{label}</text>')
    for number, row in enumerate(ratios):
        parts += _marks(row, _TOP + _LINE * number + _LINE // 2)
    return "\n".join([*parts, "</svg>\n"])


def _marks(row: Row, y: int) -> Iterator[str]:
    label = escape(row.work.replace("`", ""))
    yield f'<text x="{_LABELS - 12}" y="{y + 4}" text-anchor="end">{label}</text>'
    if row.spread:
        start, end = (_x(row.share_of_target(ratio)) for ratio in row.spread)
        yield f'<line class="{row.verdict}" x1="{start}" x2="{end}" y1="{y}" y2="{y}"/>'
    x = _x(row.share_of_target(row.value))
    yield f'<circle class="{row.verdict}" cx="{x}" cy="{y}" r="4"/>'


def _x(share: float) -> int:
    """What lies beyond the scale stands at its end."""
    return round(_LABELS + _DECADE * (2 + math.log10(min(max(share, 0.01), 100))))
