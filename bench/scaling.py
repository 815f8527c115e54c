"""How time grows with the number of elements, and with the size of a window."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import cases
import report
from cases import Case
from engines import TITLES
from timing import Result

_MORE_ELEMENTS = "10x the elements"
_LARGER_WINDOW = "15x15 for 3x3"


@dataclass(frozen=True)
class Pair:
    change: str
    small: Case
    large: Case


@dataclass(frozen=True)
class Growth:
    change: str
    small: Result
    large: Result

    def factor(self, engine: str) -> float | None:
        small, large = (result.nanoseconds.get(engine) for result in (self.small, self.large))
        return large / small if small and large else None


def pairs() -> Iterator[Pair]:
    pools = ("MAX_POOL_2D", "AVERAGE_POOL_2D")
    for name in pools:
        for dtype, size, stride in (("int8", 2, 2), ("int8", 3, 1), ("float32", 3, 2)):
            small, large = (cases.pool(name, dtype, (h, 48, 16), size, stride) for h in (24, 240))
            yield Pair(_MORE_ELEMENTS, small, large)
    for name, dtype in (("MEAN", "int8"), ("REDUCE_MAX", "int8"), ("SUM", "float32")):
        for axis in range(3):
            small, large = (cases.reduction(name, dtype, (n, 24, 40), [axis]) for n in (20, 200))
            yield Pair(_MORE_ELEMENTS, small, large)
    for name in pools:
        for shape in ((96, 96, 1), (96, 96, 3), (48, 48, 8), (32, 32, 16), (20, 20, 64)):
            small, large = (cases.pool(name, "int8", shape, size, stride=1) for size in (3, 15))
            yield Pair(_LARGER_WINDOW, small, large)


def as_markdown(growths: Sequence[Growth], engines: Sequence[str]) -> str:
    header = ["smaller case", "change"]
    for engine in engines:
        header += [f"{TITLES[engine]} µs", "changed µs", "factor"]
    rows = []
    for growth in growths:
        row = [growth.small.case, growth.change]
        for engine in engines:
            row += [report.microseconds(result, engine) for result in (growth.small, growth.large)]
            row.append(report.number(growth.factor(engine)))
        rows.append(row)
    return report.table(header, rows)


def as_data(growths: Sequence[Growth], engines: Sequence[str]) -> dict[str, object]:
    return {
        "scaling": [
            asdict(growth) | {"factors": {engine: growth.factor(engine) for engine in engines}}
            for growth in growths
        ]
    }
