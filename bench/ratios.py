"""How Tarn's times compare with the others'."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from timing import Result


@dataclass(frozen=True)
class Summary:
    geometric_mean: float
    worst: float
    worst_case: str
    cases: int


@dataclass(frozen=True)
class Ratio:
    title: str
    rivals: tuple[str, ...]  # The fastest of those that ran the case counts.
    is_speedup: bool = True  # The rival's time over Tarn's. Otherwise the inverse.

    def of(self, result: Result) -> float | None:
        times = result.nanoseconds
        rival = min((times[engine] for engine in self.rivals if engine in times), default=None)
        if rival is None or "tarn" not in times:
            return None
        return rival / times["tarn"] if self.is_speedup else times["tarn"] / rival

    def summarize(self, results: Sequence[Result]) -> Summary | None:
        """Covers the cases that both sides ran. None if there are none."""
        values = [(value, result.case) for result in results if (value := self.of(result))]
        if not values:
            return None
        worst = min(values) if self.is_speedup else max(values)
        return Summary(statistics.geometric_mean(value for value, _ in values), *worst, len(values))


_RATIOS = (
    Ratio("TFLM / Tarn", ("tflm",)),
    Ratio("faster LiteRT / Tarn", ("xnnpack", "litert")),
    Ratio("XNNPACK / Tarn", ("xnnpack",)),
    Ratio("Tarn / floor", ("floor",), is_speedup=False),
)


def ratios_among(engines: Sequence[str]) -> list[Ratio]:
    return [ratio for ratio in _RATIOS if {"tarn", *ratio.rivals} <= set(engines)]
