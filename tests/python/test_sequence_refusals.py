"""Sound models with state, loops or signals, each with one fault put in."""

import dataclasses

import numpy as np
import pytest

import recurrent_cases
import signal_cases
from modelkit.graph import Graph, Options
from modelkit.tensors import Quantization
from state_cases import assign, counted_loop, int32, read

GENERATORS = {**recurrent_cases.GENERATORS, **signal_cases.GENERATORS}
LSTM = "UNIDIRECTIONAL_SEQUENCE_LSTM"


def option(name, value=None):
    def change(graph, operator):
        operator.options.fields[name] = value
        if value is None:
            del operator.options.fields[name]

    return change


def operand(index, make):
    def change(graph, operator):
        operator.inputs[index] = make(graph, operator.inputs[index])

    return change


def constant(index, dtype, count):
    return operand(index, lambda graph, _: graph.constant(np.zeros(count, dtype)))


def variable(index, **fields):
    def make(graph, old):
        new = dataclasses.replace(old, **fields)
        return graph.variable(new.shape, new.dtype, new.quantization)

    return operand(index, make)


FAULTS = [
    (LSTM, "float32", operand(1, lambda *_: None), "no input gate"),
    (LSTM, "float32", constant(9, "float32", 4), "peepholes"),
    (LSTM, "float32", constant(16, "float32", 4), "a projection"),
    (LSTM, "float32", constant(20, "float32", 4), "layer normalisation"),
    (LSTM, "float32", option("fusedActivationFunction", "RELU"), "another activation than TANH"),
    (LSTM, "float32", constant(13, "float32", 999), "biases"),
    (LSTM, "float32", constant(6, "float32", (999, 2)), "weights"),
    (LSTM, "float32", variable(18, shape=(1, 999)), "hidden state"),
    (LSTM, "int8", variable(19, dtype="int8"), "cell state"),
    (LSTM, "int8", variable(19, quantization=Quantization(64.0)), "from 2^-30 to 4"),
    ("SVDF", "float32", option("rank", 0), "doesn't suit the rank 0"),
    ("SVDF", "int8", constant(3, "int32", 999), "bias"),
    ("SVDF", "int8", variable(4, shape=(1, 99999)), "state"),
    ("SignalWindow", "int16", option("shift"), "'shift' is missing"),
    ("SignalWindow", "int16", option("shift", 32), "must be from 0 to 31"),
    ("SignalWindow", "int16", option("shift", "12"), "must be an integer"),
    ("SignalWindow", "int16", constant(1, "int16", 997), "a window of 997"),
    ("SignalRfft", "int16", option("fft_length", 28), "its length is 28"),
    ("SignalRfft", "int16", option("fft_length", 2**17), "its length is 131072"),
    ("SignalIrfft", "int16", option("fft_length", 4096), "doesn't suit the length 4096"),
    ("SignalEnergy", "int16 to uint32", option("end_index", 999), "'end_index' is 999"),
    ("SignalFilterBank", "uint32 to uint64", constant(0, "uint32", 1), "a band reaches past"),
    ("SignalPCAN", "uint32", constant(2, "int16", 100), "needs 125"),
    ("SignalFramer", "int16", option("frame_step", 997), "steps of 997"),
    ("SignalDelay", "int16", option("delay_length", -1), "'delay_length' is -1"),
    ("SignalOverlapAdd", "int16", option("frame_step", 999), "'frame_step' is 999"),
]


@pytest.mark.parametrize(
    ("name", "types", "change", "cause"), FAULTS, ids=[f"{row[0]} {row[3]}" for row in FAULTS]
)
def test_a_faulty_operator(tarn, name, types, change, cause):
    case = GENERATORS[name, types](np.random.default_rng(0))
    change(case.graph, next(op for op in case.graph._operators if op.name == name))
    message = tarn.refusal(tarn.write("m.tflite", case.model()))
    assert name in message
    assert cause in message


def loop_whose_tensor_grows(graph, x):
    def grow(turn, _, y):
        return [turn.operator("CONCATENATION", [y, y], turn.tensor((4,), "float32"))]

    return counted_loop(graph, int32(graph, 2), [x], grow)[0]


def variable_of_two_sizes(graph, x):
    assign(graph, "v", x)
    return read(graph, "v", x, (3,))


def read_without_a_handle(graph, x):
    return graph.operator("READ_VARIABLE", [x], graph.tensor((2,), "float32"))


def branch_on(dtype, subgraph_of):
    def build(graph, x):
        branch = Graph()
        callee = subgraph_of(branch)
        options = Options("IfOptions", {"thenSubgraphIndex": callee, "elseSubgraphIndex": callee})
        inputs = [graph.input((), dtype), x]
        return graph.operator("IF", inputs, graph.tensor((2,), "float32"), options)

    return build


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (loop_whose_tensor_grows, "its type and size must stay the same"),
        (variable_of_two_sizes, "variable"),
        (read_without_a_handle, "must be a variable's handle"),
        (branch_on("int32", lambda g: g.giving(g.input((2,), "float32"))), "must be one bool"),
        (branch_on("bool", lambda g: g.giving(int32(g, 1))), "has 0 inputs and 1 outputs"),
        (branch_on("bool", lambda _: 7), "subgraph 7"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faulty_state_or_control_flow(tarn, build, cause):
    graph = Graph()
    model = graph.serialize(build(graph, graph.input((2,), "float32")))
    assert cause in tarn.refusal(tarn.write("m.tflite", model))
