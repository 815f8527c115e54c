"""The command is honest about results that are awkward, or that an input prevents."""

import numpy as np
import pytest

from modelkit import layers
from modelkit.graph import Graph
from modelkit.tensors import Quantization
from small_models import DEMO, SEVEN, identity


def quotient(tarn):
    graph = Graph()
    x = graph.input((2,), "int32")
    inputs = [graph.constant(np.int32([6, 8])), x]
    y = graph.operator("DIV", inputs, graph.tensor((2,), "int32"))
    return tarn.write("m.tflite", graph.serialize(y))


def test_int64_keeps_every_digit(tarn):
    case = identity(tarn, (1,), "int64"), tarn.write("x.npy", np.int64([1234567890123456789]))
    assert "values: 1234567890123456789" in tarn("run", *case).stdout
    assert tarn("run", *case, "-o", "y.csv").returncode == 0
    assert (tarn.folder / "y.csv").read_text() == "1234567890123456789\n"


def test_an_unknown_extension_is_mentioned(tarn):
    assert "gets the .npy format" in tarn("run", DEMO, SEVEN, "-o", "y.txt").stderr


def test_weights_are_no_result(tarn):
    graph = Graph()
    weights = graph.constant(np.ones((2, 3), np.int8), Quantization((0.1, 0.2)))
    model = graph.serialize(
        layers.fully_connected(graph, graph.input((1, 3), "float32"), (weights,))
    )
    case = tarn.write_case(model, [np.ones((1, 3), np.float32)])
    assert "among its inputs and results" in tarn.refusal(*case, "--tensor", weights.index)


@pytest.mark.parametrize(
    ("model", "good", "bad", "cause"),
    [
        (lambda tarn: identity(tarn, (2,)), [1.0, 0], [np.nan, 0], "NaN"),
        (quotient, [1, 2], [1, 0], "divided by zero"),
    ],
)
def test_a_folder_goes_on_past_a_file_with_no_result(tarn, model, good, bad, cause):
    (tarn.folder / "files").mkdir()
    tarn.write("files/a.npy", np.array(bad))
    tarn.write("files/b.npy", np.array(good))
    done = tarn("run", model(tarn), "files")
    assert done.returncode == 1
    assert "a.npy" in done.stderr
    assert cause in done.stderr
    assert "b.npy" in done.stdout


@pytest.mark.parametrize("command", [("bench",), ("export", "-o", "out")], ids=lambda c: c[0])
def test_generated_input_takes_the_blame_and_files_replace_it(tarn, command):
    name, *options = command
    done = tarn(name, quotient(tarn), *options)
    assert done.returncode == 1
    assert "on generated input" in done.stderr
    assert tarn(name, "m.tflite", tarn.write("x.npy", np.int32([1, 2])), *options).returncode == 0


def test_bench_sets_the_inputs_that_an_inference_overwrites(tarn):
    graph = Graph()
    indices = graph.input((4,), "int32")
    table = graph.constant(np.int32([7, 8]))
    picked = graph.operator("GATHER", [table, indices], graph.tensor((4,), "int32"))
    model = graph.serialize(layers.reduce(graph, "SUM", picked, [0]))
    done = tarn("bench", tarn.write("m.tflite", model))
    assert done.returncode == 0, done.stderr
