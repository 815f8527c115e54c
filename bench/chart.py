"""A small SVG chart: a row for each case, and a mark for each engine's time relative to Tarn's."""

import math
from collections.abc import Sequence
from html import escape

from engines import TITLES
from timing import Result

# The shapes differ too, for readers who can't tell the colours apart. Paths start at the centre.
_MARKS = {
    "floor": ("#777777", "m-1-5h2v10h-2z"),
    "portable": ("#56b4e9", "m0 4l4-8h-8z"),
    "xnnpack": ("#d55e00", "m0-5l5 5l-5 5l-5-5z"),
    "litert": ("#e69f00", "m0-4l4 8h-8z"),
    "tflm": ("#009e73", "m-3.5-3.5h7v7h-7z"),
}
_TARN_COLOUR = "#0072b2"
_PLOT_WIDTH, _ROW_HEIGHT, _TOP, _MARGIN = 540, 16, 66, 24
_CHARACTER_WIDTH = 6.2


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def _mark(x: float, y: float, engine: str) -> str:
    colour, outline = _MARKS[engine]
    return f'<path d="M{x:.0f} {y:.0f}{outline}" fill="{colour}"/>'


def _decades_from_tarn(result: Result) -> dict[str, float]:
    times = result.nanoseconds
    marks = {name: math.log10(times[name] / times["tarn"]) for name in _MARKS if name in times}
    # A whole network's floor is so far off that it would squeeze all other marks together.
    return {name: decade for name, decade in marks.items() if name != "floor" or decade > -2}


def as_svg(results: Sequence[Result]) -> str:
    rows = [(r.case, _decades_from_tarn(r)) for r in results if "tarn" in r.nanoseconds]
    decades = [value for _, marks in rows for value in marks.values()]
    lowest, highest = math.floor(min([0, *decades])), math.ceil(max([1, *decades]))
    left = round(_MARGIN + _CHARACTER_WIDTH * max((len(name) for name, _ in rows), default=0))
    width, bottom = left + _PLOT_WIDTH + _MARGIN, _TOP + _ROW_HEIGHT * len(rows)

    def x_of(decade: float) -> float:
        return left + _PLOT_WIDTH * (decade - lowest) / (highest - lowest)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 8}" '
        f'width="{width}" font-family="sans-serif" font-size="11" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        _text(left, 12, "Time as a multiple of Tarn's: marks right of the blue line are slower"),
    ]
    legend_x = left + 5.0
    for engine in (name for name in _MARKS if any(name in marks for _, marks in rows)):
        parts += [_mark(legend_x, 32, engine), _text(legend_x + 9, 32, TITLES[engine])]
        legend_x += 32 + _CHARACTER_WIDTH * len(TITLES[engine])
    for decade in range(lowest, highest + 1):
        colour, label = ("#ddd", f"{10.0**decade:g}x") if decade else (_TARN_COLOUR, "Tarn")
        parts.append(f'<path d="M{x_of(decade):.0f} {_TOP - 4}V{bottom}" stroke="{colour}"/>')
        parts.append(_text(x_of(decade), _TOP - 13, label, "middle"))
    for index, (name, marks) in enumerate(rows):
        y = _TOP + _ROW_HEIGHT * (index + 0.5)
        parts.append(_text(left - 10, y, name, "end"))
        parts.append(f'<path d="M{left} {y:.0f}h{_PLOT_WIDTH}" stroke="#eee"/>')
        parts += [_mark(x_of(decade), y, engine) for engine, decade in marks.items()]
    return "\n".join([*parts, "</svg>\n"])
