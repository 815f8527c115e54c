"""tarn_ml.Interpreter: its results, and LiteRT's interface."""

import copy
import multiprocessing
import pickle
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tarn_ml
from installs import INSTALLS, MODEL, ROOT, attempt, code_blocks, run_python
from modelkit import layers, tflm, wheels
from modelkit.graph import Graph
from modelkit.tensors import Quantization, random_values


def mixed_model():
    """Several inputs and outputs, of several types and ranks. One input is an output too."""
    graph = Graph()
    real = graph.input((2, 5), "float32")
    stored = graph.input((3, 4), "uint8", Quantization(0.5, 7))
    flags = graph.input((6,), "bool")
    return graph.serialize(
        layers.quantize(graph, real, "int16", Quantization(0.01)),
        layers.arg_extreme(graph, "ARG_MAX", stored, 1, "int64"),
        layers.reduce(graph, "REDUCE_ANY", flags, [0]),
        stored,
    )


def random_inputs(interpreter, seed=0):
    rng = np.random.default_rng(seed)
    return [random_values(rng, t.shape, t.dtype.name) for t in interpreter.inputs]


def evaluate(interpreter, inputs):
    """What a script for LiteRT does."""
    interpreter.allocate_tensors()
    for details, values in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], values)
    interpreter.invoke()
    return [interpreter.get_tensor(d["index"]) for d in interpreter.get_output_details()]


def assert_same(arrays, expected):
    for array, wanted in zip(arrays, expected, strict=True):
        np.testing.assert_array_equal(array, wanted, strict=True)


@pytest.mark.parametrize("plan", ["speed", "memory"])
@pytest.mark.parametrize("backend", tarn_ml.backends())
def test_gives_tflms_bytes(backend, plan):
    interpreter = tarn_ml.Interpreter(MODEL, plan=plan, backend=backend)
    assert interpreter.backend == backend
    inputs = random_inputs(interpreter)
    expected = tflm.run(MODEL.read_bytes(), inputs)
    assert_same(interpreter.run(*inputs), expected)
    assert_same(evaluate(interpreter, inputs), expected)


def test_the_memory_plan_is_smaller():
    sizes = [tarn_ml.Interpreter(MODEL, plan=plan).arena_bytes for plan in ("memory", "speed")]
    assert 0 < sizes[0] < sizes[1]


def test_a_model_that_needs_a_large_arena():
    graph = Graph()
    model = graph.serialize(
        layers.reduce(graph, "REDUCE_MAX", graph.input((900, 900), "int32"), [0])
    )
    interpreter = tarn_ml.Interpreter(model_content=model)
    (values,) = random_inputs(interpreter)
    assert_same(interpreter.run(values), [values.max(0)])


@pytest.mark.parametrize("make_model", [MODEL.read_bytes, mixed_model])
def test_details_are_litert_s(make_model):
    ours = tarn_ml.Interpreter(model_content=make_model(), num_threads=4)
    theirs = wheels.litert().Interpreter(model_content=make_model())
    for method in ("get_input_details", "get_output_details"):
        for mine, wanted in zip(getattr(ours, method)(), getattr(theirs, method)(), strict=True):
            wanted["shape_signature"] = wanted["shape"]
            np.testing.assert_equal(mine, wanted)
            assert mine["dtype"] is wanted["dtype"]


def thread_count():
    return len(list(Path("/proc/self/task").iterdir()))


def wide_model():
    """Large enough to repay threads."""
    graph = Graph()
    x = graph.input((1, 512, 512, 8), "float32")
    return graph.serialize(layers.pool(graph, "MAX_POOL_2D", x, layers.Window((3, 3))))


def test_threads_give_the_same_bytes_and_survive_a_fork():
    alone = tarn_ml.Interpreter(model_content=wide_model())
    inputs = random_inputs(alone)
    expected = alone.run(*inputs)
    threads_before = thread_count()
    shared = tarn_ml.Interpreter(model_content=wide_model(), num_threads=3)
    assert_same(shared.run(*inputs), expected)
    assert thread_count() >= threads_before + 2
    assert_same(pickle.loads(pickle.dumps(shared)).run(*inputs), expected)

    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_same(shared.run(*inputs), expected)
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_script_for_litert_gives_the_same():
    ours = tarn_ml.Interpreter(model_content=mixed_model())
    inputs = random_inputs(ours)
    theirs = wheels.litert().Interpreter(model_content=mixed_model())
    assert_same(evaluate(ours, inputs), evaluate(theirs, inputs))


def test_inputs_last_and_outputs_are_copies(seven):
    interpreter = tarn_ml.Interpreter(MODEL, plan="memory")
    (first,) = evaluate(interpreter, [seven])
    interpreter.run(~seven)
    interpreter.invoke()
    assert_same([interpreter.get_tensor(interpreter.inputs[0].index)], [seven])
    assert_same([interpreter.get_tensor(interpreter.outputs[0].index)], [first])
    evaluate(interpreter, [seven[:, ::-1]])
    assert first.argmax() == 7


def test_views_write_inputs_and_follow_outputs(seven):
    interpreter = tarn_ml.Interpreter(MODEL)
    scores = interpreter.tensor(interpreter.outputs[0].index)()
    interpreter.tensor(interpreter.inputs[0].index)()[0] = seven[0]
    interpreter.invoke()
    assert scores.argmax() == 7


def test_any_layout_of_an_array_will_do():
    interpreter = tarn_ml.Interpreter(model_content=mixed_model())
    real, *rest = random_inputs(interpreter)
    expected = interpreter.run(real, *rest)
    unaligned = np.frombuffer(b"x" + real.tobytes(), np.float32, offset=1).reshape(real.shape)
    strided = np.repeat(real, 2, axis=1)[:, ::2]
    for values in (np.asfortranarray(real), real.astype(">f4"), unaligned, strided):
        assert_same(interpreter.run(values, *rest), expected)
        assert_same(evaluate(interpreter, [values, *rest]), expected)


@pytest.mark.parametrize(("dtype", "zero_point"), [("int8", -3), ("int16", 0)])
def test_quantize_and_dequantize_are_tflms_operators(dtype, zero_point):
    graph = Graph()
    real = np.concatenate([np.arange(-300, 300) * 0.05, [-1e6, 1e6]]).astype(np.float32)
    quantization = Quantization(0.1, zero_point)
    stored = layers.quantize(graph, graph.input(real.shape, "float32"), dtype, quantization)
    model = graph.serialize(stored, layers.dequantize(graph, stored))
    tensor = tarn_ml.Interpreter(model_content=model).outputs[0]
    ours = tensor.quantize(real)
    assert_same([ours, tensor.dequantize(ours)], tflm.run(model, [real]))
    limits = np.iinfo(dtype)
    assert tensor.quantize([-np.inf, 1e300]).tolist() == [limits.min, limits.max]


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_has_the_settings_and_tensors_and_shares_nothing(clone, seven, tmp_path):
    path = tmp_path / "gone.tflite"
    path.write_bytes(MODEL.read_bytes())
    original = tarn_ml.Interpreter(path, plan="memory", backend="portable")
    path.unlink()
    original.set_tensor(original.inputs[0].index, seven)
    other = clone(original)
    evaluate(original, [np.zeros_like(seven)])
    other.invoke()
    assert other.get_tensor(other.outputs[0].index).argmax() == 7
    assert (other.backend, other.arena_bytes) == ("portable", original.arena_bytes)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_process_pools(start):
    interpreter = tarn_ml.Interpreter(MODEL)
    pictures = [random_inputs(interpreter, seed)[0] for seed in range(4)]
    with ProcessPoolExecutor(2, multiprocessing.get_context(start)) as pool:
        results = list(pool.map(interpreter.run, pictures))
    for picture, outputs in zip(pictures, results, strict=True):
        assert_same(outputs, interpreter.run(picture))


def test_the_manuals_examples():
    blocks = code_blocks("docs/python.md", "python") + code_blocks("README.md", "python")
    assert blocks
    run_python("\n".join(blocks), cwd=ROOT)


def test_a_type_checker_sees_the_types(tmp_path):
    (tmp_path / "use.py").write_text(
        "import tarn_ml\n"
        "name: str = tarn_ml.Interpreter('m.tflite').inputs[0].name\n"
        "tarn_ml.Interpreter('m.tflite', plan='quick')\n"
    )
    environment = "--python-executable", INSTALLS / "wheel/bin/python"
    done = attempt(sys.executable, "-m", "mypy", "--strict", *environment, "use.py", cwd=tmp_path)
    assert re.findall(r"^use.py:(\d+): error", done.stdout, re.M) == ["3"], done.stdout
