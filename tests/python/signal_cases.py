"""Random uses of the Signal operators. TFLM leaves some outputs unwritten, so those are masked."""

import numpy as np

from modelkit.tensors import random_values
from sequence_case import STEPS, generator

_TYPE_NUMBERS = {"float32": 0, "int32": 2, "int16": 7}
FFT_LENGTHS = (4, 6, 10, 12, 16, 24, 30, 36, 50, 64, 120, 128, 150, 162, 400, 480, 512, 960, 2048)


def _int16(case, values):
    return case.graph.constant(np.asarray(values, "int16"))


def _leading(case):
    return case.pick((), (1,), (3,), (2, 2))


def window(case):
    count = case.between(1, 70)
    x = case.spread_input((*_leading(case), count), "int16")
    weights = _int16(case, random_values(case.rng, (count,), "int16"))
    return case.custom(
        "SignalWindow", [x, weights], [(x.shape, "int16")], shift=case.between(0, 16)
    )


def auto_scale(case):
    x = case.spread_input((case.between(1, 70),), "int16")
    case.inputs[0][0] = 0
    case.inputs[0][1:4, case.between(0, x.shape[0] - 1)] = -32768
    return case.custom("SignalFftAutoScale", [x], [(x.shape, "int16"), ((), "int32")], unused=0)


def fft(case, name, dtype, length=None):
    length = length or case.pick(*FFT_LENGTHS)
    inverse = name == "SignalIrfft"
    leading = _leading(case)
    shape = (*leading, length + 2 if inverse else case.pick(length, case.between(1, length)))
    x = case.random_input(shape, dtype) if dtype == "float32" else case.spread_input(shape, dtype)
    output = ((*leading, length if inverse else length + 2), dtype)
    return case.custom(name, [x], [output], T=_TYPE_NUMBERS[dtype], fft_length=length)


def energy(case):
    bins = case.between(1, 70)
    x = case.spread_input((2 * bins,), "int16")
    return case.custom("SignalEnergy", [x], [((bins,), "uint32")], start_index=0, end_index=bins)


def filter_bank(case):
    bins, weight_count, channels = case.between(12, 70), case.between(12, 90), case.between(1, 20)
    lists = [
        *random_values(case.rng, (2, weight_count), "int16"),
        case.rng.integers(0, bins - 10, channels + 1),
        case.rng.integers(0, weight_count - 10, channels + 1),
        case.rng.integers(0, 11, channels + 1),
    ]
    inputs = [case.spread_input((bins,), "uint32"), *(_int16(case, each) for each in lists)]
    return case.custom("SignalFilterBank", inputs, [((channels,), "uint64")], num_channels=channels)


def square_root(case):
    x = case.spread_input((300,), "uint64")
    # Beside a square, beside where the rounding turns, and at the ends of the two widths.
    roots = case.inputs[0][:, :100] >> np.uint64(32)
    offsets = case.rng.integers(0, 3, roots.shape).astype("uint64")
    case.inputs[0][:, 100:200] = roots * roots + offsets - (roots > 0)
    case.inputs[0][:, 200:] = roots * roots + roots + offsets
    case.inputs[0][0, :5] = [0, 2**32 - 1, 2**32, 2**64 - 1, 2**64 - 2**32]
    bits = case.feed(
        case.rng.integers(0, 16, STEPS).astype("int32") * (np.arange(STEPS, dtype="int32") % 2)
    )
    return case.custom("SignalFilterBankSquareRoot", [x, bits], [(x.shape, "uint32")], unused=0)


def subtract_noise(case):
    x = case.spread_input((case.between(1, 45),), "uint32")
    even, odd = case.between(0, 2**14), case.between(0, 2**14)
    return case.custom(
        "SignalFilterBankSpectralSubtraction",
        [x],
        [(x.shape, "uint32")] * 2,
        num_channels=x.shape[0],
        smoothing=even,
        one_minus_smoothing=2**14 - even,
        alternate_smoothing=odd,
        alternate_one_minus_smoothing=2**14 - odd,
        min_signal_remaining=case.between(0, 2**12),
        smoothing_bits=case.between(0, 12),
        spectral_subtraction_bits=14,
        clamping=case.chance(0.5),
    )


def pcan(case):
    inputs = [case.spread_input((200,), "uint32") for _ in range(2)]
    inputs.append(_int16(case, random_values(case.rng, (125,), "int16") >> 1))
    return case.custom("SignalPCAN", inputs, [((200,), "uint32")], snr_shift=case.between(0, 24))


def logarithm(case):
    x = case.spread_input((1000,), "uint32")
    options = {
        "input_correction_bits": case.between(0, 4),
        "output_scale": case.pick(64, 1600, 2900),
    }
    return case.custom("SignalFilterBankLog", [x], [(x.shape, "int16")], **options)


def delay(case):
    x = case.spread_input((*_leading(case), case.between(1, 20)), "int16")
    return case.custom("SignalDelay", [x], [(x.shape, "int16")], delay_length=case.between(0, 50))


def _masked(case, frames, valid):
    zeros = _int16(case, np.zeros(frames.shape))
    shown = case.graph.tensor(frames.shape, "int16")
    return [case.graph.operator("SELECT_V2", [valid, frames, zeros], shown), valid]


def framer(case):
    step, frames, leading = case.between(1, 12), case.between(1, 3), _leading(case)
    size = case.between(step, 5 * step)
    x = case.spread_input((*leading, frames * step), "int16")
    outputs = [((*leading, frames, size), "int16"), ((), "bool")]
    options = {"frame_size": size, "frame_step": step, "prefill": case.chance(0.5)}
    return _masked(case, *case.custom("SignalFramer", [x], outputs, **options))


def stacker(case):
    channels, left, right = case.between(1, 12), case.between(0, 3), case.between(0, 3)
    outputs = case.custom(
        "SignalStacker",
        [case.spread_input((channels,), "int16")],
        [((channels * (left + right + 1),), "int16"), ((), "bool")],
        num_channels=channels,
        stacker_left_context=left,
        stacker_right_context=right,
        stacker_step=case.between(1, left + right + 1),
    )
    return _masked(case, *outputs)


def overlap_add(case, dtype):
    leading, frames, size = _leading(case), case.between(1, 3), case.between(1, 30)
    step = case.between(1, size)
    x = case.feed(random_values(case.rng, (STEPS, *leading, frames, size), dtype))
    output = ((*leading, frames * step), dtype)
    return case.custom("SignalOverlapAdd", [x], [output], T=_TYPE_NUMBERS[dtype], frame_step=step)


GENERATORS = {
    ("SignalWindow", "int16"): generator(window),
    ("SignalFftAutoScale", "int16"): generator(auto_scale),
    **{
        (name, dtype): generator(fft, name, dtype)
        for name in ("SignalRfft", "SignalIrfft")
        for dtype in _TYPE_NUMBERS
    },
    ("SignalEnergy", "int16 to uint32"): generator(energy),
    ("SignalFilterBank", "uint32 to uint64"): generator(filter_bank),
    ("SignalFilterBankSquareRoot", "uint64 to uint32"): generator(square_root),
    ("SignalFilterBankSpectralSubtraction", "uint32"): generator(subtract_noise),
    ("SignalPCAN", "uint32"): generator(pcan),
    ("SignalFilterBankLog", "uint32 to int16"): generator(logarithm),
    ("SignalDelay", "int16"): generator(delay),
    ("SignalFramer", "int16"): generator(framer),
    ("SignalStacker", "int16"): generator(stacker),
    **{("SignalOverlapAdd", t): generator(overlap_add, t) for t in ("float32", "int16")},
}
