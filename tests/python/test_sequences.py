"""Operators with state, control flow, signals, detection and compression, over several steps."""

import zlib

import numpy as np
import pytest

import compression_cases
import detection_cases
import recurrent_cases
import signal_cases
import state_cases
from comparison import assert_same
from modelkit import tflm, wheels
from modelkit.graph import Options
from modelkit.tensors import Quantization, random_values
from sequence_case import STEPS, assert_sequence_gives, generator
from small_models import packed


def rng_for(key, seed):
    return np.random.default_rng([zlib.crc32(repr(key).encode()), seed])


def check(tarn, case):
    expected = case.expected or tflm.run_sequence(case.model(), case.inputs)
    assert_sequence_gives(tarn, case, expected)


def keys(*modules):
    pairs = [pair for module in modules for pair in module.GENERATORS.items()]
    return pytest.mark.parametrize(("key", "make"), pairs, ids=[" ".join(key) for key, _ in pairs])


@keys(recurrent_cases, signal_cases, detection_cases, compression_cases)
def test_random_cases(tarn, key, make, seed):
    check(tarn, make(rng_for(key, seed)))


@keys(state_cases)
def test_random_state(tarn, key, make):
    check(tarn, make(rng_for(key, 0)))


def test_custom_options_after_the_tables(tarn):
    case = generator(signal_cases.framer)(rng_for("large options", 0))
    model = wheels.schema().ModelT.InitFromPackedBuf(case.model(), 0)
    framer = model.subgraphs[0].operators[0]
    options, framer.customOptions = bytes(framer.customOptions), None
    framer.largeCustomOptionsOffset, framer.largeCustomOptionsSize = 9001, len(options)
    moved = packed(model).ljust(9001) + options

    expected = tarn.outputs(*tarn.write_case(case.model(), case.inputs), "--sequence", count=2)
    actual = tarn.outputs(*tarn.write_case(moved, case.inputs), "--sequence", count=2)
    np.testing.assert_equal(actual, expected)
    assert "past the end" in tarn("inspect", tarn.write("cut.tflite", moved[:-1])).stderr


def test_circular_buffers_and_their_strides(tarn, seed):
    check(tarn, generator(state_cases.circular_buffer)(rng_for("stride", seed)))


def test_the_oracle_for_detection_agrees_with_tflm():
    """TFLM needs floats, stored shapes and one class for a box, and leaves the rest unwritten."""
    compared = 0
    for seed in range(40):
        case = generator(detection_cases.detection, "float32")(rng_for("oracle", seed))
        if case.outputs[0].shape not in ((1, 1, 4), (1, 10, 4)):
            continue
        theirs = tflm.run_sequence(case.model(), case.inputs)
        if not np.array_equal(theirs[3], case.expected[3]):
            assert theirs[3].max() > case.expected[3].max()  # It counts each of a box's classes.
            continue
        for step, count in enumerate(theirs[3][:, 0].astype(int)):
            for ours, wanted in zip(case.expected[:3], theirs[:3], strict=True):
                assert_same(ours[step, :, :count], wanted[step, :, :count])
        compared += 1
    assert compared >= 10


def test_the_encoders_of_compressed_weights_agree_with_tflm(seed):
    case = generator(compression_cases.decode, "int8")(rng_for("encoders", seed))
    # The wheel reads the axis of look-up tables from their header alone.
    headers = list(case.graph._constants.values())[1::2]
    results = tflm.run_sequence(case.model(), case.inputs)
    for header, output, ours, theirs in zip(
        headers, case.outputs, case.expected, results, strict=True
    ):
        if (
            header[0] != compression_cases.LOOK_UP
            or header[5] >> 4
            or output.quantization.axis == 0
        ):
            assert_same(ours, theirs)


# At 60 degrees an integer twiddle is within an ulp of a tie, on either side by the length.
@pytest.mark.parametrize(
    "length", [6 * k for k in (1, 2, 3, 4, 5, 6, 9, 10, 15, 25, 27, 45, 81, 250)]
)
@pytest.mark.parametrize("name", ["SignalRfft", "SignalIrfft"])
def test_twiddles_that_nearly_tie(tarn, name, length):
    case = generator(signal_cases.fft, name, "int32", length)(rng_for(name, length))
    case.inputs[0] = random_values(case.rng, case.inputs[0].shape, "int32") >> 1
    files = tarn.write_case(case.model(), case.inputs)
    assert_same(
        tarn.outputs(*files, "--sequence")[0], tflm.run_sequence(case.model(), case.inputs)[0]
    )


def test_what_tflm_leaves_unwritten_is_zeros(tarn):
    def build(case):
        x = case.feed(np.arange(1, 1 + 4 * STEPS, dtype="int16").reshape(STEPS, 4))
        frame = [((1, 12), "int16"), ((), "bool")]
        options = {"frame_size": 12, "frame_step": 4, "prefill": False}
        return [
            case.custom("SignalFramer", [x], frame, **options)[0],
            *case.custom("SignalEnergy", [x], [((3,), "uint32")], start_index=1, end_index=2),
        ]

    case = generator(build)(rng_for("", 0))
    samples = case.inputs[0]
    frames = [
        samples[i - 2 : i + 1].ravel() if i >= 2 else np.zeros(12, "int16") for i in range(STEPS)
    ]
    energies = np.zeros((STEPS, 3), "uint32")
    energies[:, 1] = (samples[:, 2:] ** 2).sum(axis=1)
    assert_sequence_gives(tarn, case, [np.stack(frames)[:, None], energies])


@pytest.mark.parametrize(("dtype", "bias_type"), [("int8", "int32"), ("int16", "int64")])
def test_a_layer_gives_the_same_from_compressed_weights_and_biases(tarn, dtype, bias_type, seed):
    def build(case, compressed):
        x = case.random_input((2, 24), dtype)
        weights, *weight_pair = compression_cases.look_up(case, (5, 24), "int8", None)
        table = case.rng.integers(-3000, 3000, 5).astype(bias_type)
        header = compression_cases.with_header(compression_cases.PRUNED, 0, 0, table)
        scales = [
            Quantization(0.002),
            Quantization(np.float32(x.quantization.scale) * np.float32(0.002)),
        ]
        if compressed:
            tensors = [
                case.graph.tensor(a.shape, a.dtype.name, q)
                for a, q in zip((weights, table), scales, strict=True)
            ]
            compression_cases.decoded(case, [weight_pair, (np.uint8([255]), header)], tensors)
        else:
            tensors = [
                case.graph.constant(*pair) for pair in zip((weights, table), scales, strict=True)
            ]
        y = case.graph.tensor((2, 5), dtype, case.quantization(dtype))
        return case.graph.operator(
            "FULLY_CONNECTED", [x, *tensors], y, Options("FullyConnectedOptions")
        )

    plain, compressed = (generator(build, flag)(rng_for(dtype, seed)) for flag in (False, True))
    expected = tflm.run_sequence(plain.model(), plain.inputs)
    assert_sequence_gives(tarn, compressed, expected)
    files = tarn.write_case(compressed.model(), compressed.inputs)
    assert_same(
        tarn.outputs(*files, "--sequence", "--compiled", "--plan", "memory")[0], expected[0]
    )
