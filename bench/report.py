"""Results as Markdown and as data for JSON."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from engines import TITLES
from ratios import ratios_among
from timing import Result


def number(value: float | None) -> str:
    """At least three significant digits, and no exponent."""
    if value is None:
        return "-"
    decimals = sum(value < limit for limit in (100, 10, 1, 0.1))
    return f"{value:,.{decimals}f}"


def microseconds(result: Result, engine: str) -> str:
    if engine in result.failures:
        return result.failures[engine].partition(":")[0]
    return number(result.nanoseconds[engine] / 1000)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Padded, so that it reads in a terminal too. The first column is text and the rest numbers."""
    lines = [header, *rows]
    first, *others = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in others)])
    padded = ([name.ljust(first), *map(str.rjust, cells, others)] for name, *cells in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)


def as_markdown(results: Sequence[Result], engines: Sequence[str]) -> str:
    ratios = ratios_among(engines)
    header = ["case", *(f"{TITLES[engine]} µs" for engine in engines), *(r.title for r in ratios)]
    rows = (
        [
            result.case,
            *(microseconds(result, engine) for engine in engines),
            *(number(ratio.of(result)) for ratio in ratios),
        ]
        for result in results
    )
    sections = [table(header, rows)]

    summaries = [
        [ratio.title, str(s.cases), number(s.geometric_mean), number(s.worst), s.worst_case]
        for ratio in ratios
        if (s := ratio.summarize(results))
    ]
    if summaries:
        sections.append(table(["ratio", "cases", "geometric mean", "worst", "in"], summaries))
    return "\n\n".join(sections)


def as_data(results: Sequence[Result], engines: Sequence[str]) -> dict[str, object]:
    ratios = ratios_among(engines)
    return {
        "cases": [
            asdict(result) | {"ratios": {ratio.title: ratio.of(result) for ratio in ratios}}
            for result in results
        ],
        "summary": {r.title: asdict(s) for r in ratios if (s := r.summarize(results))},
    }
