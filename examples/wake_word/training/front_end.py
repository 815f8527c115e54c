"""The feature model: 10 ms of sound in, and the loudness of 32 mel bands out."""

import numpy as np

from modelkit import layers
from modelkit.graph import Graph, Options
from modelkit.tensors import Array, Quantization, Tensor

RATE = 16_000
STEP = 160
CHANNELS = 32
# The real value is the natural logarithm of a band's loudness, over its noise.
QUANTIZATION = Quantization(11 / 255, -128)

_FRAME = 480
_FFT = 512
_BINS = _FFT // 2 + 1
_WEIGHT_BITS = 12
_FRACTION_BITS = 14
_NOISE_BITS = 10  # Estimates of the noise have this many more bits than the signal.
_LOST_BITS = 3  # The FFT divides by 2^9, and the root of the bands' weights gives 2^6 back.
_GAIN_BITS = 21
_LOG_SCALE = 64
_INT16 = 7  # The FFT's option T is a TfLiteType.


def _hann_window() -> Array:
    weights: Array = np.sin(np.pi * (np.arange(_FRAME) + 0.5) / _FRAME) ** 2
    return (weights * (1 << _WEIGHT_BITS)).round()


def _mel_bank() -> list[Array]:
    """The filter bank's five lists. A band is the bins from one channel's peak to the next."""
    mels = np.log1p(np.arange(_BINS) * RATE / _FFT / 700)
    peaks = np.linspace(np.log1p(125 / 700), np.log1p(7500 / 700), CHANNELS + 2)
    edges = np.searchsorted(mels, peaks)
    rising = np.interp(mels[edges[0] : edges[-1]], peaks, np.arange(CHANNELS + 2)) % 1
    unweights = np.rint(rising * 2**_WEIGHT_BITS)
    starts = edges[:-1]
    return [2**_WEIGHT_BITS - unweights, unweights, starts, starts - edges[0], np.diff(edges)]


def _gain_table() -> Array:
    """The gain falls as the noise rises: its values at 0 and 1, then a parabola for each octave."""

    def gain(noise: Array) -> Array:
        return np.asarray(2**_GAIN_BITS * (noise / 2 ** (_NOISE_BITS - _LOST_BITS) + 80) ** -0.95)

    along = np.array([0, 0.5, 1])
    parabolas = [np.polyfit(along, gain(2.0**n * (1 + along)), 2)[::-1] for n in range(1, 32)]
    rows = np.pad(parabolas, [(0, 0), (0, 1)])
    return np.concatenate([gain(np.arange(2)), rows.ravel()[:-1]]).round()


def build() -> bytes:
    graph = Graph()

    def stage(
        name: str, inputs: list[Tensor | Array], *outputs: Tensor, **options: int
    ) -> tuple[Tensor, ...]:
        tensors = [x if isinstance(x, Tensor) else graph.constant(x.astype("i2")) for x in inputs]
        graph.operator_with_outputs(f"Signal{name}", tensors, outputs, Options("custom", options))
        return outputs

    def bands(dtype: str = "uint32") -> Tensor:
        return graph.tensor((CHANNELS,), dtype)

    def fraction(value: float) -> int:
        return round(value * (1 << _FRACTION_BITS))

    x = graph.input((STEP,), "int16")
    frame, is_valid = graph.tensor((1, _FRAME), "int16"), graph.tensor((), "bool")
    stage("Framer", [x], frame, is_valid, frame_size=_FRAME, frame_step=STEP, prefill=True)
    x = layers.reshape(graph, frame, (_FRAME,))
    (x,) = stage("Window", [x, _hann_window()], graph.tensor(x.shape, "int16"), shift=_WEIGHT_BITS)
    x, bits = stage("FftAutoScale", [x], graph.tensor(x.shape, "int16"), graph.tensor((), "int32"))
    (x,) = stage("Rfft", [x], graph.tensor((2 * _BINS,), "int16"), T=_INT16, fft_length=_FFT)
    (x,) = stage("Energy", [x], graph.tensor((_BINS,), "uint32"), start_index=0, end_index=_BINS)
    (x,) = stage("FilterBank", [x, *_mel_bank()], bands("uint64"), num_channels=CHANNELS)
    (x,) = stage("FilterBankSquareRoot", [x, bits], bands())
    x, noise = stage(
        "FilterBankSpectralSubtraction",
        [x],
        bands(),
        bands(),
        num_channels=CHANNELS,
        smoothing=fraction(0.025),
        one_minus_smoothing=fraction(0.975),
        alternate_smoothing=fraction(0.06),
        alternate_one_minus_smoothing=fraction(0.94),
        min_signal_remaining=fraction(0.05),
        smoothing_bits=_NOISE_BITS,
        spectral_subtraction_bits=_FRACTION_BITS,
        clamping=False,
    )
    # The ratio of signal to noise must come out with 12 fraction bits.
    (x,) = stage("PCAN", [x, noise, _gain_table()], bands(), snr_shift=_GAIN_BITS - _LOST_BITS - 12)
    logs = graph.tensor((CHANNELS,), "int16", Quantization(1 / _LOG_SCALE))
    stage("FilterBankLog", [x], logs, input_correction_bits=_LOST_BITS, output_scale=_LOG_SCALE)
    return graph.serialize(layers.quantize(graph, logs, "int8", QUANTIZATION))
