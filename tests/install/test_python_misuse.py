"""No call to tarn_ml crashes the process, or leaves an array dangling."""

import contextlib
import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tarn_ml
from installs import MODEL, run_python
from modelkit import layers
from modelkit.graph import Graph
from modelkit.tensors import random_values

PICTURE = np.zeros((1, 4, 4, 1), np.int8)
HUGE = np.broadcast_to(np.int8(0), (1, 2**20, 2**20, 1))


@pytest.fixture
def interpreter():
    return tarn_ml.Interpreter(MODEL)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({}, ValueError, "either"),
        ({"model_path": MODEL, "model_content": b"x"}, ValueError, "either"),
        ({"model_path": b"TFL3"}, TypeError, "model_content"),
        ({"model_path": "missing.tflite"}, FileNotFoundError, "missing.tflite"),
        ({"model_content": 10**12}, TypeError, "bytes"),
        ({"model_content": b""}, ValueError, "empty"),
        ({"model_content": b"<!DOCTYPE html><html></html>"}, ValueError, "web page"),
        ({"model_path": MODEL, "plan": "quick"}, ValueError, "speed, memory"),
        ({"model_path": MODEL, "backend": "gpu"}, ValueError, "no back end 'gpu'.*portable"),
    ],
)
def test_a_bad_load_names_the_cause(arguments, error, words):
    with pytest.raises(error, match=words):
        tarn_ml.Interpreter(**arguments)


def test_every_problem_is_listed_whatever_bytes_its_names_have():
    graph = Graph()
    x = graph.input((1,), "float32")
    for name in ("FirstOp", "Second??"):
        x = graph.operator(name, [x], graph.tensor((1,), "float32"))
    with pytest.raises(ValueError, match=r"FirstOp.*\n.*Second"):
        tarn_ml.Interpreter(model_content=graph.serialize(x).replace(b"??", b"\xff\xfe"))


def test_bad_calls_name_the_cause_and_change_nothing(interpreter, seven):
    (into,), (out,) = interpreter.inputs, interpreter.outputs
    interpreter.set_tensor(into.index, seven)
    for call, error, words in [
        (lambda: interpreter.run(), ValueError, "1 input"),
        (lambda: interpreter.run(seven, seven), ValueError, "1 input"),
        (lambda: interpreter.run(None), ValueError, "shape"),
        (lambda: interpreter.run(HUGE), ValueError, "shape"),
        (lambda: interpreter.run(seven.reshape(1, 20, 32, 1)), ValueError, r"\(1, 32, 20, 1\)"),
        (lambda: interpreter.run(seven.view(np.uint8)), ValueError, "int8, not uint8"),
        (lambda: interpreter.run(seven.astype(object)), ValueError, "not object"),
        (lambda: interpreter.set_tensor(into.index, seven / 2), ValueError, "quantize"),
        (lambda: interpreter.set_tensor(into.index, np.int8(1)), ValueError, "shape"),
        (lambda: interpreter.set_tensor(out.index, seven), ValueError, "no input"),
        (lambda: interpreter.get_tensor(-1), ValueError, "no input or output"),
        (lambda: interpreter.get_tensor(2**70), ValueError, "out of range"),
        (lambda: interpreter.tensor("0"), TypeError, "integer"),
        (lambda: interpreter.get_tensor(14), ValueError, "preserve_all_tensors"),
        (lambda: interpreter.get_tensor(0, 1), ValueError, "no subgraph"),
        (lambda: interpreter.get_signature_runner("x"), ValueError, "serving_default"),
        (lambda: interpreter.get_signature_runner()(x=seven), ValueError, "picture"),
        (lambda: interpreter.resize_tensor_input(into.index, [8, 32, 20, 1]), ValueError, "fixed"),
        (lambda: into.quantize([np.nan]), ValueError, "NaN"),
        (lambda: into.quantize(["1"]), ValueError, "real numbers"),
    ]:
        with pytest.raises(error, match=words):
            call()
    interpreter.resize_tensor_input(into.index, interpreter.get_input_details()[0]["shape"])
    interpreter.invoke()
    assert interpreter.get_tensor(out.index).argmax() == 7


def test_a_bad_value_at_run_time_leaves_the_model_usable():
    graph = Graph()
    x, axes = graph.input((2, 3), "float32"), graph.input((1,), "int32")
    model = graph.serialize(layers.reduce(graph, "SUM", x, [1], axes_tensor=axes))
    interpreter = tarn_ml.Interpreter(model_content=model)
    ones = np.ones((2, 3), np.float32)
    with pytest.raises(ValueError, match=r"operator 0.*ax[ie]s"):
        interpreter.run(ones, np.array([9], np.int32))
    assert interpreter.run(ones, np.array([1], np.int32))[0].tolist() == [3, 3]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: tarn_ml.pool("median", PICTURE, 2), ValueError, "average, max, l2"),
        (lambda: tarn_ml.pool("max", PICTURE[0], 2), ValueError, "batch|rank|dimensions"),
        (lambda: tarn_ml.pool("max", PICTURE, 2, 0), ValueError, "stride"),
        (lambda: tarn_ml.pool("max", PICTURE, (1, 2, 3)), ValueError, "height, width"),
        (lambda: tarn_ml.pool("max", PICTURE, 2.5), TypeError, "integer"),
        (lambda: tarn_ml.pool("max", PICTURE, 2**32 + 2), ValueError, "out of range"),
        (lambda: tarn_ml.pool("max", PICTURE, 2, quantization=(0, 0)), ValueError, "scale"),
        (lambda: tarn_ml.pool("max", PICTURE, 2, quantization=0.5), TypeError, "zero point"),
        (lambda: tarn_ml.pool("max", HUGE, 2), ValueError, "too large"),
        (lambda: tarn_ml.reduce("sum", [1.5]), ValueError, "float64"),
        (lambda: tarn_ml.reduce("sum", PICTURE, 4), ValueError, "axis"),
        (lambda: tarn_ml.reduce("all", PICTURE), ValueError, "bool|type"),
        (lambda: tarn_ml.reduce("sum", np.float32(1), quantization=(1, 0)), ValueError, "no quant"),
        (lambda: tarn_ml.reduce("sum", np.zeros([1] * 9, np.int8)), ValueError, "8 dimensions"),
        (lambda: tarn_ml.reduce("sum", np.empty((0, 2**32), np.int8), 0), ValueError, "too large"),
        (lambda: tarn_ml.argmax(np.empty((2, 0), np.int8), 1), ValueError, "empty|no elements"),
    ],
)
def test_a_bad_kernel_call_names_the_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_any_kernel_arguments_give_a_result_or_an_error():
    rng = np.random.default_rng(0)
    numbers = [-(2**31), -1, 0, *[1, 2, 3] * 4, 100, 2**16, 2**31 - 1]
    scales = [np.nan, np.inf, -1, 0, 1e-45, 1e-30, *[0.1, 1] * 4, 1e30, 1e300]
    results = 0
    for _ in range(4000):
        dtype = rng.choice(["float32", "int8", "uint8", "int16", "int32", "int64", "bool"])
        values = random_values(rng, tuple(rng.integers(0, 6, 4)), dtype)
        settings = {
            name: (rng.choice(scales), rng.choice(numbers))
            for name in ("quantization", "output_quantization")
            if rng.random() < 0.3
        }
        with contextlib.suppress(ValueError):
            kind, padding = rng.choice(["average", "max", "l2"]), rng.choice(["same", "valid"])
            tarn_ml.pool(kind, values, *rng.choice(numbers, (2, 2)), padding=padding, **settings)
            results += 1
        with contextlib.suppress(ValueError):
            kind = rng.choice(["mean", "sum", "max", "min", "prod", "all", "any"])
            tarn_ml.reduce(kind, values, rng.choice(numbers, rng.integers(3)), **settings)
            results += 1
    assert results > 1000


def test_damaged_models_run_or_are_refused():
    rng = np.random.default_rng(0)
    original = np.frombuffer(MODEL.read_bytes(), np.uint8)
    refused = 0
    for _ in range(300):
        model = original.copy()
        model[rng.integers(len(model), size=4)] = rng.integers(256, size=4)
        try:
            tarn_ml.Interpreter(model_content=model.data).invoke()
        except ValueError:
            refused += 1
    assert 0 < refused < 300


def test_arrays_outlive_the_interpreter_and_it_outlives_its_source(seven):
    source = bytearray(MODEL.read_bytes())
    interpreter = tarn_ml.Interpreter(model_content=source)
    source[:] = bytes(len(source))
    del source[:]
    into, out = interpreter.inputs[0].index, interpreter.outputs[0].index
    interpreter.set_tensor(into, seven)
    interpreter.invoke()
    view = interpreter.tensor(out)
    arrays = [interpreter.run(seven)[0], interpreter.get_tensor(out), view()]
    expected = arrays[0].tolist()

    interpreter.__init__(MODEL)
    del interpreter
    gc.collect()
    for other in [tarn_ml.Interpreter(MODEL) for _ in range(20)]:
        other.invoke()
    assert [array.tolist() for array in (*arrays, view())] == [expected] * 4
    assert arrays[0].argmax() == 7


def test_threads_share_one_interpreter(interpreter):
    rng = np.random.default_rng(0)
    pictures = [random_values(rng, (1, 32, 20, 1), "int8") for _ in range(50)]
    expected = [interpreter.run(picture)[0].tolist() for picture in pictures]

    def work(picture):
        # These race with each other, and must still do no harm.
        interpreter.set_tensor(interpreter.inputs[0].index, picture)
        interpreter.invoke()
        return interpreter.run(picture)[0].tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, pictures * 40)) == expected * 40


@pytest.mark.parametrize("name", ["run", "pool", "reduce", "argmax"])
def test_the_gil_is_released(name, interpreter, seven):
    call = {
        "run": lambda: interpreter.run(seven),
        "pool": lambda: tarn_ml.pool("max", seven, 2),
        "reduce": lambda: tarn_ml.reduce("max", seven),
        "argmax": lambda: tarn_ml.argmax(seven, 1),
    }[name]
    call()  # Any import is done with.
    others_ran = []
    go = threading.Event()
    other = threading.Thread(target=lambda: others_ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # So a thread runs only when another lets it.
    try:
        other.start()
        go.set()
        for _ in range(100_000):
            call()
            if others_ran:
                break
        assert others_ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_python_exits_cleanly_while_daemon_threads_infer():
    program = f"""
import threading, time, tarn_ml
shared = tarn_ml.Interpreter({str(MODEL)!r})
def work():
    while True:
        shared.invoke()
        tarn_ml.reduce("max", shared.tensor(shared.inputs[0].index)())
for _ in range(4):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
"""
    for _ in range(5):
        run_python(program)
