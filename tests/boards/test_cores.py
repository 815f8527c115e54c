"""Several cores give one core's bytes, and the count is of the longest path."""

import zlib

import numpy as np
import pytest
from board_cases import DEMO, MODELS, report
from firmware import on_boards, symbols_of

from modelkit import layers, reading
from modelkit.graph import Graph
from modelkit.merging import side_by_side
from operator_cases import STATELESS_GENERATORS

EVERY_SPLIT = ("--cores", "3", "--fork-cycles", "0")
WEIGHTED = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV", "BATCH_MATMUL")
OTHERS = ("AVERAGE_POOL_2D", "MAX_POOL_2D", "MEAN", "ADD", "MUL", "TANH", "SOFTMAX")


def assert_one_cores_bytes(tarn, board, model, inputs, *options):
    arguments = *tarn.write_case(model, inputs), "--target", board.target, *options
    count = len(reading.outputs_of(model))
    alone = tarn.outputs(*arguments, count=count)
    shared = tarn.outputs(*arguments, *EVERY_SPLIT, count=count)
    assert [i for i in range(count) if shared[i].tobytes() != alone[i].tobytes()] == []


@on_boards("cortex-m4", "cortex-m55", "esp32s3", "rv32v", "aarch64")
@pytest.mark.parametrize("name", [*WEIGHTED, *OTHERS])
def test_every_type_gives_one_cores_bytes(tarn, board, name):
    cases = [
        make(np.random.default_rng([zlib.crc32(str(key).encode()), seed]))
        for key, make in STATELESS_GENERATORS.items()
        if key[0] == name
        for seed in range(4 if "float" in key[1] else 1)
    ]
    model = side_by_side([case.model() for case in cases])
    assert_one_cores_bytes(tarn, board, model, [x for case in cases for x in case.inputs])


@on_boards("esp32", "rv32")
@pytest.mark.parametrize("name", ["demo", "network-int8-0", "network-float32-0"])
@pytest.mark.parametrize(
    "options",
    [("--plan", "memory", "--row-fed"), ("--fast-memory", "4096"), ("--compiled",)],
    ids=" ".join,
)
def test_models_give_one_cores_bytes(tarn, board, name, options):
    assert_one_cores_bytes(tarn, board, *MODELS[name], *options)


@on_boards("esp32", "rv32", "cortex-m0")
@pytest.mark.parametrize(("plan", "gain"), [("speed", 1.7), ("memory", 1.6)])
def test_two_cores_nearly_halve_the_longest_path(tarn, board, plan, gain):
    options = DEMO, "--target", board.target, "--plan", plan
    one, two = (report(tarn, "bench", *options, "--cores", cores) for cores in (1, 2))
    assert gain < one["instructions"] / two["instructions"] < 2
    assert two["arena_bytes"] == report(tarn, "inspect", *options, "--cores", 2)["arena_bytes"]
    assert one["arena_bytes"] < two["arena_bytes"] <= 1.25 * one["arena_bytes"]
    profiled = sum(entry["instructions"] for entry in two["profile"])
    assert profiled == pytest.approx(two["instructions"], rel=0.02)


@on_boards("rv32")
def test_a_model_too_small_to_split_takes_the_same_instructions(tarn, board):
    graph = Graph()
    x = graph.input((1, 4, 4, 8), "float32")
    model = graph.serialize(layers.pool(graph, "MAX_POOL_2D", x, layers.Window((2, 2))))
    options = tarn.write("m.tflite", model), "--target", board.target
    one, two = (report(tarn, "bench", *options, "--cores", cores) for cores in (1, 2))
    assert two["instructions"] == one["instructions"]


@on_boards("cortex-m4")
def test_firmware_with_no_workers_links_no_code_for_them(board):
    runner, plain = symbols_of(board.runner()), symbols_of(board.probe("one_inference"))
    for name in ("run_parts", "write_splits", "WorkerPlans"):
        assert name in runner
        assert name not in plain
