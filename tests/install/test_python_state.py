"""State, signatures and loops from Python, and the stages of tarn_ml.audio."""

import copy
import sys

import numpy as np
import pytest

import tarn_ml
from installs import ROOT
from modelkit import tflm
from tarn_ml import audio

sys.path.append(str(ROOT / "tests/python"))

import signal_cases
from stateful_models import FIRST_TOTAL, counter, running_total

ONES = np.ones(2, "float32")


def totals(**options):
    return tarn_ml.Interpreter(model_content=running_total(), **options)


def step(interpreter):
    return interpreter.run(ONES)[0][0] - FIRST_TOTAL


def test_a_reset_gives_the_initial_values():
    interpreter = totals()
    assert [step(interpreter), step(interpreter)] == [1, 2]
    interpreter.reset_all_variables()
    assert step(interpreter) == 1


def test_saved_state_and_copies_carry_on_by_themselves():
    interpreter, other = totals(), totals(plan="memory")
    step(interpreter)
    other.restore_state(interpreter.save_state())
    assert [step(copy.copy(interpreter)), step(other), step(other), step(interpreter)] == [
        2,
        2,
        3,
        2,
    ]


def test_signatures_share_their_variables_through_saved_state():
    adding, doubling = totals(), totals(signature="double")
    doubling.restore_state(adding.save_state())
    doubling.run(ONES)
    adding.restore_state(doubling.save_state())
    assert step(adding) == FIRST_TOTAL + 1
    with pytest.raises(ValueError, match="'double'"):
        totals(signature="triple")


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (b"", "cut short"),
        (bytes(40), "not saved state"),
        (tarn_ml.Interpreter(model_content=running_total((3,))).save_state(), "another model"),
    ],
    ids=["empty", "zeros", "another model"],
)
def test_wrong_state_changes_nothing(state, words):
    interpreter = totals()
    with pytest.raises(ValueError, match=words):
        interpreter.restore_state(state)
    assert step(interpreter) == 1


def test_loops_have_a_limit():
    interpreter = tarn_ml.Interpreter(model_content=counter(), max_iterations=10)
    with pytest.raises((ValueError, RuntimeError), match="loop"):
        interpreter.run(np.int32(11))
    assert interpreter.run(np.int32(10)) == [30]


def subtract_noise(x, num_channels, **options):
    return audio.subtract_noise(x, np.zeros(num_channels, "uint32"), **options)


def filter_bank(x, *lists, num_channels):
    names = "weights", "unweights", "frequency_starts", "weight_starts", "widths"
    return audio.filter_bank(x, **dict(zip(names, lists, strict=True)))


def each_row(function):
    return lambda x, *rest, **options: np.apply_along_axis(function, -1, x, *rest, **options)


# Each takes its operator's inputs, and its options by name.
STAGES = {
    "SignalWindow": each_row(audio.window),
    "SignalFftAutoScale": lambda x, unused: audio.auto_scale(x),
    "SignalRfft": each_row(lambda x, **options: audio.rfft(x, options["fft_length"])),
    "SignalIrfft": each_row(lambda x, **options: audio.irfft(x, options["fft_length"])),
    "SignalEnergy": lambda x, **_: audio.energy(x),
    "SignalFilterBank": filter_bank,
    "SignalFilterBankSquareRoot": lambda x, bits, unused: audio.square_root(x, bits),
    "SignalFilterBankSpectralSubtraction": subtract_noise,
    "SignalPCAN": audio.pcan,
    "SignalFilterBankLog": audio.logarithm,
}


@pytest.mark.parametrize(
    "key", [k for k in signal_cases.GENERATORS if k[0] in STAGES], ids=" ".join
)
@pytest.mark.parametrize("seed", range(3))
def test_a_stage_gives_what_its_operator_gives_in_tflm(key, seed):
    case = signal_cases.GENERATORS[key](np.random.default_rng(seed))
    (operator,) = case.graph._operators
    inputs = [values[-1] for values in case.inputs]
    constants = case.graph._constants.values()
    results = STAGES[key[0]](*inputs, *constants, **operator.options.fields)
    results = results if isinstance(results, tuple) else (results,)
    for ours, theirs in zip(
        results, tflm.run(case.model(), list(map(np.array, inputs))), strict=True
    ):
        allowed = 1e-5 * np.abs(theirs).max() if theirs.dtype.kind == "f" else 0
        assert np.shape(ours) == theirs.shape
        assert np.array_equal(ours, theirs) or np.abs(ours - theirs).max() < allowed


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: audio.window([1, 2], [1], 0), "weights"),
        (lambda: audio.window([40000], [1], 0), "fit int16"),
        (lambda: audio.window([1], [1], 32), "bits"),
        (lambda: audio.rfft(np.zeros(28, "int16"), 28), "2, 3"),
        (lambda: audio.rfft(np.zeros(9, "int16"), 8), "at most its length"),
        (lambda: audio.rfft(np.zeros(8), 8), "float64"),
        (lambda: audio.energy([1, 2, 3]), "pairs"),
        (lambda: audio.pcan([1], [1], [1], 0), "125"),
        (
            lambda: filter_bank([1], [1], [1], [0, 0], [0, 0], [1, 2], num_channels=1),
            "reaches past",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_call_of_a_stage_names_the_cause(call, words):
    with pytest.raises(ValueError, match=words):
        call()
