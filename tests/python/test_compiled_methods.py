"""What the compiler does ahead of time to save work changes no byte, and keeps to the budget."""

import numpy as np
import pytest

import tuned_cases
from comparison import assert_same
from modelkit import reading

PORTABLE = ("--backend", "portable")
AMPLE_FLASH = (*PORTABLE, "--flash-budget", 1_000_000)
WINOGRAD = "Winograd's transform"


def inspect(tarn, model, *options):
    return tarn.report("inspect", tarn.write("m.tflite", model), *options)


def methods(tarn, model, *options):
    return [operator["method"] for operator in inspect(tarn, model, *options)["operators"]]


def assert_compiled_matches_loaded(tarn, case, *options):
    files = tarn.write_case(*case)
    count = len(reading.outputs_of(case[0]))
    expected = tarn.outputs(*files, *PORTABLE, count=count)
    assert len(np.unique(expected[0])) > 3
    actual = tarn.outputs(*files, "--compiled", *options, count=count)
    for got, wanted in zip(actual, expected, strict=True):
        assert_same(got, wanted, str(options))


def test_winograds_transform_is_exact(tarn, seed):
    case = tuned_cases.three_by_three(seed)
    assert methods(tarn, case[0], "--compiled", *AMPLE_FLASH)[0] == WINOGRAD
    assert_compiled_matches_loaded(tarn, case, *AMPLE_FLASH)


def test_only_a_budget_with_room_buys_winograds_transform(tarn):
    model, _ = tuned_cases.three_by_three(0)
    options = ("--compiled", "--target", "cortex-m4")
    assert WINOGRAD not in methods(tarn, model, *options)
    assert WINOGRAD not in methods(tarn, model, *options, "--flash-budget", 2 * len(model))
    assert WINOGRAD in methods(tarn, model, *options, "--flash-budget", 1_000_000)


def test_a_budget_below_the_constants_is_refused(tarn):
    files = tarn.write_case(*tuned_cases.three_by_three(0))
    message = tarn.refusal(*files, "--compiled", "--flash-budget", 1000)
    assert "the flash budget of 1000 bytes is too small" in message


@pytest.mark.parametrize("plan", ["speed", "memory"])
def test_constant_channels_are_left_out(tarn, seed, plan):
    case = tuned_cases.constant_channels(seed)
    assert methods(tarn, case[0], "--compiled", "--plan", plan) == ["constant channels left out"]
    assert_compiled_matches_loaded(tarn, case, "--plan", plan)


def test_a_depthwise_layer_of_one_channel_is_a_product(tarn, seed):
    case = tuned_cases.depthwise_of_one_channel(seed)
    assert "im2col" in methods(tarn, case[0])[0]
    assert_compiled_matches_loaded(tarn, case)


@pytest.mark.parametrize("read_between", [False, True])
def test_a_chain_of_per_channel_operators_is_looked_up(tarn, seed, read_between):
    case = tuned_cases.channel_chain(seed, read_between)
    assert methods(tarn, case[0], "--compiled", *AMPLE_FLASH)[-1] == "a table for each channel"
    assert_compiled_matches_loaded(tarn, case, *AMPLE_FLASH)
    assert_compiled_matches_loaded(tarn, case, *AMPLE_FLASH, "--plan", "memory", "--row-fed")


def test_column_strips_give_the_bytes_of_single_rows(tarn, seed):
    files = tarn.write_case(*tuned_cases.tall_windows(seed))
    (by_rows,) = tarn.outputs(*files, *PORTABLE, "--plan", "memory", "--row-fed")
    assert len(np.unique(by_rows)) > 3
    for options in ((), PORTABLE):
        assert_same(tarn.outputs(*files, *options)[0], by_rows, str(options))


@pytest.mark.parametrize(
    "change",
    [{}, {"falling_channels": 1}, {"reshaped": True}, {"read_twice": True}],
    ids=str,
)
def test_a_max_pool_goes_first_only_where_that_is_exact(tarn, seed, change):
    case = tuned_cases.scaled_and_pooled(seed, **change)
    for plan in ("speed", "memory"):
        assert_compiled_matches_loaded(tarn, case, "--plan", plan)
    assert_compiled_matches_loaded(tarn, case, *AMPLE_FLASH)
