"""Line charts as inline SVG."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gistnlp.display import escaped

_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222")  # Okabe and Ito's.
_WIDTH, _HEIGHT = 320, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 308, 8, 156


class Line(NamedTuple):
    """One run's values, by epoch."""

    name: str
    color: str
    points: Sequence[tuple[int, float]]


def color(index: int) -> str:
    """The colour of the run at `index`."""
    return _COLORS[index] if index < len(_COLORS) else f"hsl({index * 137 % 360} 55% 45%)"


def ticks(low: float, high: float, least_step: float = 0.0) -> list[float]:
    """A few round numbers, of which the first is at most `low` and the last at least `high`."""
    span = max(high - low or 1, 1e-3 * max(abs(low), abs(high)), 1e-6)
    unit = 10.0 ** math.floor(math.log10(span / 4))
    step = max(least_step, next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= span / 5))
    first = math.floor(low / step)
    return [number * step for number in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def line_chart(title: str, lines: Sequence[Line]) -> str:
    """A figure of the lines' finite points, or nothing if there is none."""
    lines = [line._replace(points=[point for point in line.points if math.isfinite(point[1])]) for line in lines]
    if not (points := [point for line in lines for point in line.points]):
        return ""
    epochs, values = zip(*points, strict=True)
    columns, rows = ticks(min(epochs), max(epochs), least_step=1), ticks(min(values), max(values))

    def x(epoch: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (epoch - columns[0]) / (columns[-1] - columns[0]), 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (value - rows[0]) / (rows[-1] - rows[0]), 1)

    parts = [f'<path class="grid" d="M{_LEFT} {y(row)}H{_RIGHT}"/>' for row in rows]
    parts += [f'<text x="{_LEFT - 6}" y="{y(row) + 4}" text-anchor="end">{row:.5g}</text>' for row in rows]
    parts += [f'<text x="{x(column)}" y="{_BOTTOM + 16}" text-anchor="middle">{column:g}</text>' for column in columns]
    parts.append(f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 3}" text-anchor="middle">epoch</text>')
    for line in (line for line in lines if line.points):
        path = " ".join(f"{x(epoch)},{y(value)}" for epoch, value in line.points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{line.color}" stroke-width="2"/>')
        parts += [
            f'<circle cx="{x(epoch)}" cy="{y(value)}" r="3" fill="{line.color}">'
            f"<title>{escaped(line.name)}, epoch {epoch}: {value:.5g}</title></circle>"
            for epoch, value in line.points
        ]
    svg = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escaped(title)}">{"".join(parts)}</svg>'
    return f"<figure><figcaption>{escaped(title)}</figcaption>{svg}</figure>"
