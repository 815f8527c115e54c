"""The flags and JSON fields of release 0.1.0 that need a board's tools.

These tests are frozen, like those in tests/released, whose README gives the rule.
"""

from pathlib import Path

import pytest
from firmware import EMULATED, Firmware

DATA = Path(__file__).resolve().parents[1] / "released/data"
DIGITS = DATA / "digit_reader.tflite"
SEVEN = DATA / "digit_7.png"
M4 = "--target", "cortex-m4"

pytestmark = pytest.mark.skipif("cortex-m4" not in EMULATED, reason="BOARDS leaves out cortex-m4")


@pytest.fixture(scope="module")
def runner():
    return Firmware("cortex-m4").runner()


def report_of(tarn, *words):
    return tarn.report(*words, timeout=1800)


def is_count(value):
    return type(value) is int and value > 0


@pytest.mark.usefixtures("runner")
def test_bench_counts(tarn):
    report = report_of(tarn, "bench", DIGITS, SEVEN, *M4, "--row-fed")
    for field in ("instructions", "load_instructions", "stack_bytes", "load_stack_bytes"):
        assert is_count(report[field]), field
    assert (report["target"], report["backend"]) == ("cortex-m4", "arm-dsp")
    assert report["bytes_moved"] == 0
    planned = report_of(tarn, "inspect", DIGITS, *M4, "--row-fed")
    assert report["arena_bytes"] == planned["arena_bytes"]

    profile = {op["index"]: op for op in report["profile"]}
    assert sorted(profile) == list(range(-1, 10))
    assert is_count(profile[0]["instructions"])
    for op in profile.values():
        assert type(op["instructions"]) is int
        assert all(isinstance(op[field], str) for field in ("name", "method", "backend", "reason"))


def test_the_firmwares_flags(tarn, runner):
    flags = "--firmware", runner, "--timeout", 100, "--firmware-arena"
    (scores,) = tarn.outputs(DIGITS, SEVEN, *M4, *flags, 1 << 16)
    assert scores.tolist() == [[-128] * 7 + [127] + [-128] * 2]
    assert tarn("run", DIGITS, SEVEN, *M4, *flags, 256).returncode == 1


def test_inspect_measures_flash(tarn):
    report = report_of(tarn, "inspect", DIGITS, *M4, "--flash", "--small")
    (target,) = (entry for entry in report["targets"] if entry["target"] == "cortex-m4")
    assert is_count(target["flash_bytes"] - report["model_bytes"])
