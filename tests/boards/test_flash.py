"""Builds that save flash: how small they are, and that they still run or refuse as they should."""

import struct

import numpy as np
import pytest
from board_cases import MODELS, report
from board_checks import assert_as_on_host, assert_loops_agree, assert_self_check_passes
from firmware import Firmware, needs
from networks import keyword_spotter, serialized

from modelkit import layers
from modelkit.layers import Window
from random_case import Case

pytestmark = needs("cortex-m4")

MOST_FLASH_BYTES = 36_000
MOST_EXTRA_INSTRUCTIONS = 1.6
UNSUPPORTED = 3  # tarn::Code::kUnsupported

OPERATORS = ("Conv2d", "DepthwiseConv2d", "AveragePool2d", "Reshape", "FullyConnected", "Softmax")
SPOTTER_OPTIONS = {
    "OPERATORS": ",".join(f"Builtin::k{name}" for name in OPERATORS),
    "TYPES": "Type::kInt8",
    "MESSAGES": 0,
    "GENERAL_KERNELS": 0,
    "STREAMING": 0,
    "FAST_MEMORY": 0,
    "PACKED_WEIGHTS": 0,
    "SMALL_CODE": 1,
}


def small_firmware(name, options):
    flags = " ".join(["-Os", *(f"-DTARN_{key}={value}" for key, value in options.items())])
    settings = (f"TARN_FIRMWARE_FLAGS={flags}", "LIBRARIES=--specs=nano.specs -lm")
    return Firmware("cortex-m4", name, settings)


@pytest.fixture(scope="module")
def trimmed():
    return small_firmware("spotter", SPOTTER_OPTIONS)


@pytest.fixture(scope="module")
def small():
    """Small code for every operator and type."""
    return small_firmware("small", {"SMALL_CODE": 1})


def one_operator(name, dtype, rescaled=False):
    case = Case(name, 0)
    x = case.random_input((1, 21, 19, 13), dtype)
    if name == "SOFTMAX":
        return serialized(case, layers.softmax(case.graph, x))
    window = Window((3, 5), (2, 1), "SAME")
    quantization = case.quantization(dtype, -2, 2) if rescaled else None
    return serialized(case, layers.pool(case.graph, name, x, window, quantization))


def run_alone(firmware, folder, model, values):
    """The status code and the output's bytes, from the program whose size is measured."""
    job = struct.pack("<2I", len(model), values.nbytes) + model + values.tobytes()
    (folder / "job").write_bytes(job)
    firmware.output_of(firmware.probe("one_inference"), folder)
    result = (folder / "result").read_bytes()
    return result[0], result[1:]


def test_a_keyword_spotter_fits_the_flash_bound(trimmed):
    used = trimmed.flash_bytes("one_inference")
    print(f"flash: {used} bytes")
    assert used <= MOST_FLASH_BYTES


@pytest.mark.parametrize(
    "case",
    [
        *map(keyword_spotter, range(3)),
        one_operator("AVERAGE_POOL_2D", "int8"),
        one_operator("AVERAGE_POOL_2D", "int8", rescaled=True),
    ],
)
def test_the_trimmed_build_gives_the_hosts_bytes(tarn, trimmed, case):
    model, inputs = case
    (expected,) = tarn.outputs(*tarn.write_case(model, inputs), "--backend", "portable")
    assert len(np.unique(expected)) > 3
    assert run_alone(trimmed, tarn.folder, model, *inputs) == (0, expected.tobytes())


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("MAX_POOL_2D", "int8"),
        ("AVERAGE_POOL_2D", "int16"),
        ("AVERAGE_POOL_2D", "float32"),
        ("SOFTMAX", "float32"),
    ],
)
def test_the_trimmed_build_refuses_what_it_lacks(tmp_path, trimmed, name, dtype):
    model, inputs = one_operator(name, dtype)
    assert run_alone(trimmed, tmp_path, model, *inputs) == (UNSUPPORTED, b"")


def test_trimming_costs_a_keyword_spotter_few_instructions(tarn, trimmed):
    options = (tarn.write("m.tflite", keyword_spotter(0)[0]), "--target", "cortex-m4")
    Firmware("cortex-m4").build("runner")
    full = report(tarn, "bench", *options)
    # The runner gets no more arena than the host planned for a full build.
    cut = report(tarn, "bench", *options, "--firmware", trimmed.runner())
    assert cut["instructions"] <= full["instructions"] * MOST_EXTRA_INSTRUCTIONS


def test_the_self_check_works_without_general_kernels(trimmed, tmp_path):
    assert_self_check_passes(trimmed, tmp_path, least_instructions=2_000_000)


def test_small_loops_agree_with_portable(small):
    assert_loops_agree(small)


@pytest.mark.parametrize("name", MODELS)
def test_small_code_gives_the_hosts_results_in_the_hosts_arena(tarn, small, name):
    options = "--target", "cortex-m4", "--firmware", small.runner(), "--plan"
    assert_as_on_host(tarn, *MODELS[name], (*options, "speed"), (*options, "memory"))
