"""The methods that only the Cortex-M's back ends have give the host's bytes, and save time."""

from collections import Counter

import pytest
from board_cases import report
from board_checks import assert_as_on_host
from firmware import needs, on_boards

import tuned_cases

BUDGET = ("--compiled", "--flash-budget", 1_000_000)


def cycles(tarn, case, *options):
    path = tarn.write("m.tflite", case[0])
    return report(tarn, "bench", path, "--target", "cortex-m4", *options)["cycles"]


@on_boards("cortex-m4", "cortex-m55")
def test_each_depthwise_method(tarn, board):
    target = ("--target", board.target)
    methods = Counter()
    for seed in range(24):
        case = tuned_cases.depthwise(seed)
        path = tarn.write("m.tflite", case[0])
        for plan in ("speed", "memory"):
            (operator,) = report(tarn, "inspect", path, *target, "--plan", plan)["operators"]
            methods[operator["method"]] += 1
        schedules = (), ("--plan", "memory", "--row-fed"), ("--fast-memory", 2048)
        assert_as_on_host(tarn, *case, *((*target, *options) for options in schedules))
    assert methods["by planes"] >= 16
    assert methods["3x3, by rows"] >= 4


def test_column_strips(tarn, board):
    target = ("--target", board.target)
    # The host can't compile for NEON.
    compiled = [] if board.target == "aarch64" else [(*target, "--compiled")]
    for seed in range(6):
        assert_as_on_host(tarn, *tuned_cases.tall_windows(seed), target, *compiled)


@needs("cortex-m4")
def test_a_chain_of_per_channel_operators_takes_one_look_up(tarn):
    case = tuned_cases.channel_chain(1)
    assert_as_on_host(tarn, *case, ("--target", "cortex-m4", *BUDGET))
    assert cycles(tarn, case, *BUDGET) < 0.25 * cycles(tarn, case)


@needs("cortex-m4")
@pytest.mark.parametrize("seed", range(4))
def test_winograds_transform(tarn, seed):
    case = tuned_cases.three_by_three(seed)
    assert_as_on_host(tarn, *case, ("--target", "cortex-m4", *BUDGET))
    assert cycles(tarn, case, *BUDGET) < 0.9 * cycles(tarn, case, "--compiled")


@needs("cortex-m4")
def test_pooling_before_scaling_saves_over_half_the_cycles(tarn):
    case = tuned_cases.scaled_and_pooled(0)
    assert cycles(tarn, case, "--compiled") < 0.5 * cycles(tarn, case)


@needs("cortex-m4")
def test_a_firmware_keeps_to_its_flash_budget(tarn):
    path = tarn.write("m.tflite", tuned_cases.three_by_three(0)[0])
    methods = set()
    for budget in (80_000, 160_000):
        options = ("--target", "cortex-m4", "--compiled", "--flash-budget", budget)
        result = report(tarn, "inspect", path, *options, "--flash")
        assert result["firmware_bytes"] <= budget
        methods.add(result["operators"][0]["method"])
    assert len(methods) == 2
