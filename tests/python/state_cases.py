"""Random models that keep state or steer the inference, and what NumPy says that they give."""

import numpy as np

from modelkit.graph import Graph, Options
from modelkit.tensors import Quantization, random_values
from random_case import ALL_TYPES
from sequence_case import STEPS, generator


def int32(graph, values):
    return graph.constant(np.array(values, "int32"))


def like(graph, tensor, shape=None):
    return graph.tensor(tensor.shape if shape is None else shape, tensor.dtype, tensor.quantization)


def input_like(graph, tensor):
    return graph.input(tensor.shape, tensor.dtype, tensor.quantization)


def read(graph, name, tensor, shape=None):
    return graph.operator("READ_VARIABLE", [graph.handle(name)], like(graph, tensor, shape))


def assign(graph, name, value):
    graph.operator_with_outputs("ASSIGN_VARIABLE", [graph.handle(name), value], [])


def call_once(graph, name, values, quantization=None):
    setting = Graph()
    assign(setting, name, setting.constant(values, quantization))
    options = Options("CallOnceOptions", {"initSubgraphIndex": setting.giving()})
    graph.operator_with_outputs("CALL_ONCE", [], [], options)


def reversed_rows(graph, x):
    return graph.operator("REVERSE_V2", [x, int32(graph, [0])], like(graph, x))


def counted_loop(graph, count, values, body):
    """Applies body(subgraph, turns left, *values) `count` times, and returns the values."""
    test, turn = Graph(), Graph()
    counters = [each.input((), "int32") for each in (test, turn)]
    parameters = [[input_like(each, value) for value in values] for each in (test, turn)]
    goes_on = test.operator("GREATER", [counters[0], int32(test, 0)], test.tensor((), "bool"))
    left = turn.operator("SUB", [counters[1], int32(turn, 1)], turn.tensor((), "int32"))
    subgraphs = {
        "condSubgraphIndex": test.giving(goes_on),
        "bodySubgraphIndex": turn.giving(left, *body(turn, left, *parameters[1])),
    }
    outputs = [like(graph, each) for each in (count, *values)]
    graph.operator_with_outputs(
        "WHILE", [count, *values], outputs, Options("WhileOptions", subgraphs)
    )
    return outputs[1:]


def history(case, dtype):
    """A window over the latest rows, as converters write it."""
    graph, new, old, width = case.graph, case.between(1, 3), case.between(1, 5), case.between(1, 9)
    x = case.random_input((new, width), dtype)
    rows = random_values(case.rng, (old, width), dtype)
    call_once(graph, "rows", rows, x.quantization)
    pieces = [read(graph, "rows", x, rows.shape), x]
    window = graph.operator("CONCATENATION", pieces, like(graph, x, (old + new, width)))
    bounds = [int32(graph, [new, 0]), int32(graph, [old, width])]
    assign(graph, "rows", graph.operator("SLICE", [window, *bounds], like(graph, x, rows.shape)))
    stream = np.vstack([rows, *case.inputs[0]])
    case.expected = [np.stack([stream[i * new :][: old + new][::-1] for i in range(STEPS)])]
    return reversed_rows(graph, window)


def branch(case, dtype):
    """One branch gives what the other last stored, through a handle that it is passed."""
    graph = case.graph
    x, flag = case.random_input(case.shape(2, 200), dtype), case.random_input((), "bool")
    stored = random_values(case.rng, x.shape, dtype)
    call_once(graph, "kept", stored, x.quantization)
    then, otherwise = Graph(), Graph()
    handles = [each.input((), "resource") for each in (then, otherwise)]
    arguments = [input_like(each, x) for each in (then, otherwise)]
    then.operator_with_outputs("ASSIGN_VARIABLE", [handles[0], arguments[0]], [])
    recalled = otherwise.operator("READ_VARIABLE", [handles[1]], like(otherwise, x))
    subgraphs = {
        "thenSubgraphIndex": then.giving(reversed_rows(then, arguments[0])),
        "elseSubgraphIndex": otherwise.giving(recalled),
    }
    results = []
    for values, stores in zip(*case.inputs, strict=True):
        stored = values if stores else stored
        results.append(values[::-1] if stores else stored)
    case.expected = [np.stack(results)]
    inputs = [flag, graph.handle("kept"), x]
    return graph.operator("IF", inputs, like(graph, x), Options("IfOptions", subgraphs))


def loop(case, dtype):
    """Each turn swaps two tensors, and reverses one of them."""
    a = case.random_input(case.shape(2, 200), dtype)
    b = case.feed(random_values(case.rng, (STEPS, *a.shape), dtype), a.quantization)
    count = case.feed(case.rng.integers(0, 6, STEPS).astype("int32"))
    results = []
    for first, second, turns in zip(*case.inputs, strict=True):
        pair = first, second
        for _ in range(turns):
            pair = pair[1][::-1], pair[0]
        results.append(pair)
    case.expected = [np.stack(each) for each in zip(*results, strict=True)]
    return counted_loop(case.graph, count, [a, b], lambda g, _, x, y: [reversed_rows(g, y), x])


def update_slice(case, dtype):
    x = case.random_input(case.shape(case.between(1, 4), 500), dtype)
    box = [case.between(1, size) for size in x.shape]
    update = case.feed(random_values(case.rng, (STEPS, *box), dtype), x.quantization)
    start = case.feed(
        case.rng.integers(-2, 9, (STEPS, len(box))).astype(case.pick("int32", "int64"))
    )
    case.expected = [case.inputs[0].copy(), case.inputs[0]]
    for result, values, wanted in zip(case.expected[0], *case.inputs[1:], strict=True):
        first = np.clip(wanted, 0, np.subtract(x.shape, box))
        result[tuple(map(slice, first, first + box))] = values
    return [case.graph.operator("DYNAMIC_UPDATE_SLICE", [x, update, start], like(case.graph, x)), x]


def circular_buffer(case):
    """With a stride, what follows it runs only now and then."""
    rows, width, channels = case.between(1, 6), case.between(1, 3), case.between(1, 9)
    quantization = Quantization(0.1)
    x = case.feed(random_values(case.rng, (STEPS, 1, 1, width, channels), "int8"), quantization)
    period = case.between(1, 3)
    window = case.graph.variable((1, rows, width, channels), "int8", quantization)
    case.graph.operator("CIRCULAR_BUFFER", [x], window, Options("custom", {"cycles_max": period}))
    stream = np.vstack([np.zeros((rows, width, channels), "int8"), case.inputs[0][:, 0, 0]])
    ends = [(step + 1) // period * period for step in range(STEPS)]
    case.expected = [np.stack([stream[None, end : end + rows] for end in ends])]
    return reversed_rows(case.graph, window)


_BUILDERS = {
    "VAR_HANDLE": history,
    "READ_VARIABLE": history,
    "ASSIGN_VARIABLE": branch,
    "CALL_ONCE": history,
    "IF": branch,
    "WHILE": loop,
    "DYNAMIC_UPDATE_SLICE": update_slice,
}
GENERATORS = {
    **{(name, t): generator(build, t) for name, build in _BUILDERS.items() for t in ALL_TYPES},
    ("CIRCULAR_BUFFER", "int8"): generator(circular_buffer),
}
