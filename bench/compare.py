#!/usr/bin/env python3
"""Times Tarn beside TFLM, LiteRT and a floor that only reads the input and writes the output.

Each time is the best of several interleaved rounds, by default on one thread. The peers' times
are net of what it costs to call them on a trivial model; nothing is subtracted from Tarn's.
"""

import argparse
import json
import platform
import re
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))

import cases
import chart
import engines
import report
import scaling
from harness import Harness
from modelkit import wheels
from timing import Result, Stopwatch

_DEFAULT_HARNESS = Path(__file__).resolve().parents[1] / "build/lib/libtarn_bench.so"


def _engine_list(text: str) -> list[str]:
    names = text.split(",")
    if not set(names) <= set(engines.TITLES):
        raise argparse.ArgumentTypeError(f"choose from {','.join(engines.TITLES)}")
    return [engine for engine in engines.TITLES if engine in names]


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, help="models or folders of them; default: generated cases")
    add("--match", type=_pattern, default="", metavar="REGEX", help="only cases with such a name")
    add("--only", type=_engine_list, metavar="ENGINES", help=f"some of {','.join(engines.TITLES)}")
    add("--rounds", type=int, default=30, help="default: %(default)s, of about 1 ms per engine")
    add(
        "--threads",
        type=int,
        default=1,
        choices=range(1, 17),
        metavar="N",
        help="for Tarn and LiteRT",
    )
    add("--scaling", action="store_true", help="measure how Tarn's time grows with size and window")
    add("--json", action="store_true", help="print JSON in place of Markdown")
    add("--chart", type=Path, metavar="FILE.svg", help="also draw the results")
    add("--harness", type=Path, default=_DEFAULT_HARNESS, help="the library built from harness.cc")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.scaling and (arguments.paths or arguments.chart):
        parser.error("--scaling makes its own cases and draws no chart")
    if arguments.chart and arguments.only and "tarn" not in arguments.only:
        parser.error("--chart shows times relative to Tarn's, so --only must include tarn")
    return arguments


def _installed(wanted: Sequence[str]) -> list[str]:
    usable = []
    for engine in wanted:
        try:
            engines.import_wheel(engine)
            usable.append(engine)
        except wheels.MissingWheelError as error:
            print(f"leaving out {engines.TITLES[engine]}: {error}", file=sys.stderr)
    return usable


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    found = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
    return found[1] if found else platform.machine()


def _measure(stopwatch: Stopwatch, *together: cases.Case) -> list[Result]:
    results = stopwatch.measure(*together)
    for result in results:
        for engine, failure in result.failures.items():
            print(f"{result.case}: {engines.TITLES[engine]} {failure[:200]}", file=sys.stderr)
    return results


def _compare(stopwatch: Stopwatch, arguments: argparse.Namespace) -> tuple[str, dict[str, object]]:
    found = cases.from_paths(arguments.paths) if arguments.paths else cases.generated()
    chosen = [case for case in found if arguments.match.search(case.name)]
    if not chosen:
        sys.exit("no models to time")
    results = [result for case in chosen for result in _measure(stopwatch, case)]
    if arguments.chart:
        arguments.chart.write_text(chart.as_svg(results), encoding="utf-8")
    names = stopwatch.engines
    return report.as_markdown(results, names), report.as_data(results, names)


def _scale(stopwatch: Stopwatch, arguments: argparse.Namespace) -> tuple[str, dict[str, object]]:
    growths = [
        scaling.Growth(pair.change, *_measure(stopwatch, pair.small, pair.large))
        for pair in scaling.pairs()
        if arguments.match.search(f"{pair.small.name} {pair.change}")
    ]
    if not growths:
        sys.exit("no models to time")
    names = stopwatch.engines
    return scaling.as_markdown(growths, names), scaling.as_data(growths, names)


def main() -> None:
    arguments = _parse_arguments()
    if not arguments.harness.is_file():
        sys.exit(f"{arguments.harness} is missing: build the project, or pass --harness")
    wanted = arguments.only or (["tarn"] if arguments.scaling else list(engines.TITLES))
    try:
        wheels.schema()  # Every engine needs it, to make its inputs.
        harness = Harness(arguments.harness, arguments.threads)
        stopwatch = Stopwatch(harness, _installed(wanted), arguments.rounds, arguments.threads > 1)
        markdown, data = (_scale if arguments.scaling else _compare)(stopwatch, arguments)
    except (OSError, wheels.MissingWheelError) as error:
        sys.exit(str(error))

    processor, backend = _processor(), stopwatch.harness.fastest_backend()
    if arguments.json:
        setting = {
            "processor": processor,
            "backend": backend,
            "rounds": arguments.rounds,
            "threads": arguments.threads,
        }
        print(json.dumps(setting | data, indent=2))
    else:
        threads = "one thread" if arguments.threads == 1 else f"{arguments.threads} threads"
        print(f"{processor}, {backend} back end, {threads}, best of {arguments.rounds} rounds.")
        print(f"\n{markdown}")


if __name__ == "__main__":
    main()
