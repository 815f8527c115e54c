"""Typed pools and reductions link little of a back end, and are still right and fast."""

import re
from statistics import geometric_mean

import pytest
from board_checks import assert_loops_agree
from firmware import Firmware, skip_unless_emulated

LEAST_GAIN_OVER_PORTABLE = 3


@pytest.fixture(scope="module")
def for_size():
    skip_unless_emulated("cortex-m4")
    return Firmware("cortex-m4", "for-size", ("TARN_FIRMWARE_FLAGS=-Os",))


def gain_over_portable(firmware):
    """The probe fails if any result differs."""
    counts = re.findall(
        r"typed (\d+) portable (\d+)", firmware.output_of(firmware.probe("typed_calls"))
    )
    return geometric_mean(int(portable) / int(typed) for typed, portable in counts)


def test_typed_calls_are_tuned(board):
    assert gain_over_portable(board) > 1


def test_typed_calls_are_tuned_where_size_comes_first(for_size):
    assert gain_over_portable(for_size) >= LEAST_GAIN_OVER_PORTABLE


@pytest.mark.parametrize(
    ("probe", "most_bytes"), [("int8_pools", 18_000), ("int8_pools_and_mean", 26_000)]
)
def test_typed_calls_take_little_flash(for_size, probe, most_bytes):
    used = for_size.flash_bytes(probe)
    print(f"flash: {used} bytes")
    assert used <= most_bytes


def test_micro_kernels_built_for_size_agree_with_portable(for_size):
    assert_loops_agree(for_size)
