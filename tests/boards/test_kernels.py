"""Each board's own micro-kernels, tested inside firmware, and the builds that nothing can run."""

import os

import pytest
from board_checks import assert_loops_agree
from firmware import EMULATED, LINKED_ONLY, Firmware, needs


def test_tuned_loops_agree_with_portable(board):
    assert_loops_agree(board)


@needs("rv32v")
@pytest.mark.parametrize("bits", [256, 1024])
def test_risc_v_loops_suit_longer_vectors(bits):
    assert_loops_agree(Firmware("rv32v"), f"TARN_VLEN={bits}")


@needs("aarch64")
def test_neon_loops_agree_where_the_processor_has_dot_products():
    assert_loops_agree(Firmware("aarch64"), "QEMU=qemu-aarch64 -cpu cortex-a76")


def _without(*options):
    return "TARN_FIRMWARE_FLAGS=" + " ".join(f"-U__XCHAL_HAVE_{option}" for option in options)


# Cores and builds that take other paths through the micro-kernels than their board's own.
VARIANTS = {
    "m3": ("cortex-m0", "CPU=-mcpu=cortex-m3 -mfloat-abi=soft -mthumb -mno-unaligned-access"),
    "m0-debug": ("cortex-m0", "TARN_FIRMWARE_FLAGS=-Og -fno-omit-frame-pointer"),
    "neon-Ofast": ("aarch64", "TARN_FIRMWARE_FLAGS=-Ofast"),
    "only-mac16": ("esp32", _without("LOOPS", "MINMAX", "CLAMPS", "MUL32_HIGH")),
    "no-clamps": ("esp32", _without("CLAMPS")),
    "zbb": ("rv32", "TARN_FIRMWARE_FLAGS=-march=rv32imc_zbb"),
    "rv32-small": ("rv32", "TARN_FIRMWARE_FLAGS=-Os -DTARN_SMALL_CODE=1"),
    "s3-small": ("esp32s3", "TARN_FIRMWARE_FLAGS=-DTARN_SMALL_CODE=1"),
}


@pytest.mark.skipif(not os.environ.get("VARIANTS"), reason="only 'make test-variants' runs these")
@pytest.mark.parametrize("name", [name for name in VARIANTS if VARIANTS[name][0] in EMULATED])
def test_variants_agree_with_portable(name):
    target, *settings = VARIANTS[name]
    assert_loops_agree(Firmware(target, name, settings))


@needs("aarch64")
def test_xtensa_arithmetic_agrees_with_hardware_floats():
    board = Firmware("aarch64")
    assert "all agree" in board.output_of(board.probe("soft_arithmetic"))


@pytest.mark.parametrize("target", LINKED_ONLY)
@pytest.mark.parametrize("program", ["runner", "kernel_tests"])
def test_a_target_without_its_emulator_compiles_and_links(target, program):
    firmware = Firmware(target)
    firmware.build(program)
    assert (firmware.folder / f"{program}.elf").read_bytes().startswith(b"\x7fELF")
