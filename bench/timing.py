"""Times engines side by side.

All engines run in one process, in many short rounds that take turns, so a change in the machine's
speed meets them all alike. Other work only ever adds time, so each keeps its best round.
"""

import gc
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import engines
from cases import Case
from engines import Loop
from harness import Harness
from modelkit.isolation import IsolatedCallError, call_isolated

_ROUND_NANOSECONDS = 1e6
_WARMS_ITSELF_NANOSECONDS = 1e7  # Cold caches are lost in an inference this long.
# An engine's threads spin for a while after an inference, and would take a core from the next.
_SETTLING_SECONDS = 0.05
# Subtracting overhead leaves only noise below this share of it, and perhaps a negative time.
_RESOLUTION = 0.05


@dataclass
class Result:
    """One case. The keys are engines, and times are for one inference."""

    case: str
    nanoseconds: dict[str, float] = field(default_factory=dict)
    subtracted_nanoseconds: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # "refused: why" or "crashed: why"


def _repeats_per_round(loop: Loop) -> int:
    loop(1)  # The first call may allocate or repack.
    count = 1
    while (elapsed := loop(count)) < _ROUND_NANOSECONDS / 4:
        count *= 4
    return math.ceil(count * _ROUND_NANOSECONDS / elapsed)


def _best_times(loops: Iterable[Loop], rounds: int, pause: float) -> dict[Loop, float]:
    repeats = {loop: _repeats_per_round(loop) for loop in loops}
    best = dict.fromkeys(repeats, math.inf)
    for _ in range(rounds):
        for loop, count in repeats.items():
            if pause:
                time.sleep(pause)
            if pause or best[loop] < _WARMS_ITSELF_NANOSECONDS:
                loop(1)  # Brings back to the caches what the other engines pushed out.
            best[loop] = min(best[loop], loop(count) / count)
    return best


def _describe(error: IsolatedCallError) -> str:
    return f"{'crashed' if error.crashed else 'refused'}: {error}"


@dataclass(frozen=True)
class Stopwatch:
    harness: Harness
    engines: Sequence[str]
    rounds: int
    has_threads: bool = False

    def measure(self, *cases: Case) -> list[Result]:
        """Times the cases in the same rounds, in a child process so that a crash ends only that."""
        results = [Result(case.name, failures=self._failures(case)) for case in cases]
        try:
            return call_isolated(partial(self._time, cases, results))
        except IsolatedCallError as error:
            shared = dict.fromkeys(self.engines, f"{_describe(error)} (with all engines loaded)")
            return [Result(result.case, failures=shared | result.failures) for result in results]

    def _failures(self, case: Case) -> dict[str, str]:
        """Tries each engine in a process of its own, to learn which must be left out."""

        def try_out(engine: str) -> None:
            engines.load(engine, case, self.harness).inference(2)

        failures = {}
        for engine in self.engines:
            try:
                call_isolated(partial(try_out, engine))
            except IsolatedCallError as error:
                failures[engine] = _describe(error)
        return failures

    def _time(self, cases: Sequence[Case], results: list[Result]) -> list[Result]:
        gc.disable()
        entries = [
            (result, engine, engines.load(engine, case, self.harness))
            for case, result in zip(cases, results, strict=True)
            for engine in self.engines
            if engine not in result.failures
        ]
        loops = (loop for *_, run in entries for loop in (run.inference, run.overhead) if loop)
        best = _best_times(loops, self.rounds, _SETTLING_SECONDS if self.has_threads else 0)
        for result, engine, runner in entries:
            overhead = best[runner.overhead] if runner.overhead else 0.0
            net = best[runner.inference] - overhead
            result.nanoseconds[engine] = max(net, _RESOLUTION * overhead)
            result.subtracted_nanoseconds[engine] = overhead
        return results
