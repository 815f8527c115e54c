"""Random LSTM and SVDF layers."""

import numpy as np

from modelkit.graph import Options
from modelkit.tensors import Quantization
from sequence_case import generator


def _weights(case, shape, form):
    """The tensor, its real values and its scale."""
    values = case.rng.normal(0, case.rng.uniform(0.3, 1.2) / np.sqrt(shape[1]), shape)
    if form == "float32":
        return case.graph.constant(values.astype(form)), values.astype(form), 1
    if form == "float16":
        stored = case.graph.constant(values.astype(form))
        widened = case.graph.operator("DEQUANTIZE", [stored], case.graph.tensor(shape, "float32"))
        return widened, values.astype(form), 1
    scale = np.float32(np.abs(values).max() / np.iinfo(form).max)
    stored = np.round(values / scale).astype(form)
    return case.graph.constant(stored, Quantization(scale)), stored * scale, scale


def _bias(case, count, dtype, scale):
    values = case.rng.normal(0, 0.5, count)
    if dtype == "float32":
        return case.graph.constant(values.astype(dtype)), values.astype(dtype)
    return case.graph.constant(np.round(values / scale).astype(dtype), Quantization(scale)), values


def _types(label):
    """Of the elements and of the weights."""
    dtype, _, weights = label.partition(" with ")
    return dtype, weights.split()[0] if weights else "float32" if dtype == "float32" else "int8"


def _real_lstm(sequences, matrices, biases, clip, time_major):
    def logistic(x):
        return 1 / (1 + np.exp(-x))

    results = []
    hidden = cell = np.zeros((1, len(biases[0])))
    for sequence in sequences:
        outputs = []
        for x in sequence if time_major else sequence.swapaxes(0, 1):
            i, f, g, o = (
                x @ matrices[k].T + hidden @ matrices[4 + k].T + biases[k] for k in range(4)
            )
            cell = np.clip(logistic(f) * cell + logistic(i) * np.tanh(g), -clip, clip)
            hidden = logistic(o) * np.tanh(cell)
            outputs.append(hidden)
        results.append(np.stack(outputs, axis=0 if time_major else 1))
    return np.stack(results).astype("float32")


def lstm(case, label):
    dtype, form = _types(label)
    batches, steps = case.pick(1, 1, 2, 3), case.pick(1, 2, 5, 19)
    depth, units = case.pick(1, 3, 8, 21, 40, 530), case.pick(1, 2, 7, 16, 33, 70)
    time_major, clip = case.chance(0.3), case.pick(0.0, 0.7, 10.0)
    leading = (steps, batches) if time_major else (batches, steps)
    x = case.random_input((*leading, depth), dtype)
    weights = [_weights(case, (units, size), form) for size in [depth] * 4 + [units] * 4]
    bias_type = {"float32": "float32", "int8": "int32", "int16": "int64"}[dtype]
    input_scale = x.quantization.scale if x.quantization else 1
    biases = [_bias(case, units, bias_type, input_scale * weights[k][2]) for k in range(4)]
    of_hidden = case.quantization(dtype, -0.8, 0.8)
    hidden = case.graph.variable((batches, units), dtype, of_hidden)
    if dtype == "float32":
        cells = case.graph.variable((batches, units), dtype)
    else:
        scale = Quantization(2.0 ** case.between(-15, -9))
        cells = case.graph.variable((batches, units), "int16", scale)
    inputs = [x, *(w[0] for w in weights), *[None] * 3, *(b[0] for b in biases), None, None]
    options = {"fusedActivationFunction": "TANH", "cellClip": clip, "timeMajor": time_major}
    if dtype == "float32":
        reals = [[each[1].astype("float64") for each in group] for group in (weights, biases)]
        case.expected = [_real_lstm(case.inputs[0], *reals, clip or np.inf, time_major)]
    return case.graph.operator(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        [*inputs, hidden, cells, *[None] * 4],
        case.graph.tensor((*leading, units), dtype, of_hidden),
        Options("UnidirectionalSequenceLSTMOptions", options),
    )


def svdf(case, label):
    dtype, _, state = label.partition(" with ")
    state_type = state.split()[0] if state else dtype
    is_float = dtype == "float32"
    batches, rank, units = case.pick(1, 1, 3), case.pick(1, 1, 2, 3), case.pick(1, 4, 9, 70)
    depth, taps = case.pick(1, 5, 16, 41), case.pick(1, 2, 4, 7, 8, 12, 33)
    x = case.random_input((batches, depth), dtype)
    features = _weights(case, (units * rank, depth), dtype)[0]
    time, _, time_scale = _weights(case, (units * rank, taps), state_type)
    # int16 history is given few bits, so that its sums fit 32.
    reach = 4 if state_type == "int8" else 400
    of_history = case.quantization(state_type, -reach, reach)
    history = case.graph.variable((batches, units * rank * taps), state_type, of_history)
    bias_scale = 1 if is_float else np.float32(of_history.scale) * time_scale
    bias = _bias(case, units, "float32" if is_float else "int32", bias_scale)[0]
    return case.graph.operator(
        "SVDF",
        [x, features, time, bias, history],
        case.graph.tensor((batches, units), dtype, case.quantization(dtype)),
        Options(
            "SVDFOptions", {"rank": rank, "fusedActivationFunction": case.pick("NONE", "RELU")}
        ),
    )


_LSTM_TYPES = (
    "float32",
    "int8",
    "int16",
    "float32 with int8 weights",
    "float32 with float16 weights",
)
GENERATORS = {
    **{("UNIDIRECTIONAL_SEQUENCE_LSTM", label): generator(lstm, label) for label in _LSTM_TYPES},
    **{
        ("SVDF", label): generator(svdf, label)
        for label in ("float32", "int8", "int8 with int16 state")
    },
}
