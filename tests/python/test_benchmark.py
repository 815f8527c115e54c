"""The benchmark's arithmetic and its handling of failures. No test depends on a real time."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import cases
import chart
import compare
import engines
import report
from timing import Result, Stopwatch

ENGINES = ["tarn", "tflm", "xnnpack", "litert", "floor"]
RESULTS = [
    Result("a", {"tarn": 100, "tflm": 5000, "xnnpack": 200, "litert": 900, "floor": 50}),
    Result(
        "b & c",
        {"tarn": 100, "xnnpack": 1000, "litert": 800, "floor": 20},
        failures={"tflm": "crashed: SIGABRT"},
    ),
]


def test_summary_takes_the_faster_litert_mode_and_skips_failures():
    summary = report.as_data(RESULTS, ENGINES)["summary"]
    assert summary["faster LiteRT / Tarn"] == {
        "geometric_mean": pytest.approx((2 * 8) ** 0.5),
        "worst": 2,
        "worst_case": "a",
        "cases": 2,
    }
    assert summary["TFLM / Tarn"]["cases"] == 1
    assert summary["Tarn / floor"]["worst_case"] == "b & c"


def test_table_shows_a_crash_in_the_engines_column():
    lines = report.as_markdown(RESULTS, ENGINES).splitlines()
    header, row = ([cell.strip() for cell in lines[i].split("|")] for i in (0, 3))
    assert row[header.index("TFLM µs")] == "crashed"


def test_chart_is_well_formed_and_names_every_case():
    assert {"a", "b & c"} <= set(ElementTree.fromstring(chart.as_svg(RESULTS)).itertext())


def test_overhead_is_subtracted_and_failing_engines_are_left_out(monkeypatch):
    def load(engine, case, harness):
        if engine == "tflm":
            os.abort()
        if engine == "litert":
            raise ValueError("no such operator")
        return engines.Runner(lambda count: 700.0 * count, lambda count: 200.0 * count)

    monkeypatch.setattr(engines, "load", load)
    stopwatch = Stopwatch(harness=None, engines=["tflm", "xnnpack", "litert"], rounds=2)
    (result,) = stopwatch.measure(cases.Case("a", b""))
    assert result.nanoseconds == {"xnnpack": 500}
    assert result.failures == {"tflm": "crashed: SIGABRT", "litert": "refused: no such operator"}


def test_command_runs_every_generated_case_on_tarn(binary):
    harness = binary.parents[1] / "lib/libtarn_bench.so"
    if not harness.exists():
        pytest.skip("the benchmark's harness is not built")
    if b"__asan_init" in harness.read_bytes():
        pytest.skip("Python can't load a harness that was built with AddressSanitizer")
    names = [case.name for case in cases.generated()]
    options = ["--only", "tarn,floor", "--rounds", "1", "--json", "--harness", harness]
    done = subprocess.run(
        [sys.executable, compare.__file__, *options], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    timed = {case["case"]: set(case["nanoseconds"]) for case in json.loads(done.stdout)["cases"]}
    assert timed == {name: {"tarn", "floor"} for name in names}, done.stderr
