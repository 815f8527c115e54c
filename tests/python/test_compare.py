"""What `tarn compare` says that quantising cost."""

import shutil

import numpy as np
import pytest

from modelkit import layers
from modelkit.graph import Graph
from modelkit.tensors import Quantization
from small_models import DEMO, DEMO_FOLDER, SEVEN, in_floats, with_first_tensor_named
from stateful_models import running_total

FINE = Quantization(1 / 64)  # It holds -2 to 2.
RAMP = np.linspace(-1, 1, 101, dtype="float32")[np.newaxis]


def compared(tarn, *arguments):
    return tarn.report("compare", *arguments)


def refusal(tarn, *arguments, status=1):
    done = tarn("compare", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    return done.stderr


def marked(report, mark):
    return [layer["index"] for layer in report["layers"] if layer.get(mark)]


def both(tarn, quantised):
    return tarn.write("float.tflite", in_floats(quantised)), tarn.write("int8.tflite", quantised)


def chain(*quantizations, shape=RAMP.shape):
    """Each layer only rounds to its own scale."""
    graph = Graph()
    x = graph.input(shape, "int8", FINE)
    for quantization in quantizations:
        x = layers.leaky_relu(graph, x, 1.0, quantization)
    return graph.serialize(x)


@pytest.fixture
def digits(tarn):
    return both(tarn, DEMO.read_bytes())


def test_each_layers_error_is_in_real_values(tarn, digits):
    for model, folder in zip(digits, ("floats", "stored"), strict=True):
        assert tarn("run", model, SEVEN, "--pixel-range", "0,1", "--dump", folder).returncode == 0
    operators = tarn.report("inspect", DEMO)["operators"]
    report = compared(tarn, *digits, SEVEN)
    assert [layer["index"] for layer in report["layers"]] == list(range(-1, 10))
    for layer, op in zip(report["layers"][1:], operators, strict=True):
        (tensor,) = op["outputs"]
        name = f"tensor_{tensor['tensor']}.npy"
        expected = np.load(tarn.folder / "floats" / name).astype(float)
        stored = np.load(tarn.folder / "stored" / name).astype(float)
        errors = (stored - tensor["zero_point"]) * tensor["scale"] - expected
        assert layer["signal"] == pytest.approx(np.sqrt(np.mean(expected**2)), rel=1e-3)
        assert layer["error"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-3)
        assert layer["largest_error"] == pytest.approx(np.abs(errors).max(), rel=1e-3)
    assert report["outputs"][0]["agreement"] == 1


def test_an_int64_input_keeps_digits_that_a_double_would_lose(tarn):
    graph = Graph()
    x, ids = graph.input(RAMP.shape, "int8", FINE), graph.input((1, 2), "int64")
    model = graph.serialize(
        layers.leaky_relu(graph, x, 1.0, FINE), layers.reshape(graph, ids, (2,))
    )
    inputs = tarn.write("x.npy", RAMP), tarn.write("ids.npy", np.int64([[2**60 + 1, -3]]))
    assert compared(tarn, *both(tarn, model), *inputs)["outputs"][1]["largest_error"] == 0


def test_a_sound_model_has_no_marks(tarn):
    files = *both(tarn, chain(FINE, FINE)), tarn.write("x.npy", RAMP)
    text = tarn("compare", *files).stdout
    assert "the error stays under 5% of the signal\nno layer saturates\n" in text
    assert "<-" not in text


def test_a_coarse_layer_is_where_the_error_grows(tarn):
    files = *both(tarn, chain(FINE, Quantization(0.5), FINE)), tarn.write("x.npy", RAMP)
    report = compared(tarn, *files)
    assert (marked(report, "grows"), marked(report, "saturates")) == ([1], [])
    assert "the error first grows at operator 1 (LEAKY_RELU)" in tarn("compare", *files).stdout


def test_other_weights_are_suspected(tarn):
    def scaled_by(factor):
        graph = Graph()
        x = graph.input(RAMP.shape, "float32")
        return graph.serialize(layers.binary(graph, "MUL", x, graph.constant(np.float32([factor]))))

    files = tarn.write("a.tflite", scaled_by(1)), tarn.write("b.tflite", scaled_by(-1))
    assert "the same weights" in tarn("compare", *files, tarn.write("x.npy", RAMP)).stdout


def test_a_sum_that_cancels_is_no_growth(tarn):
    graph = Graph()
    x = graph.input(RAMP.shape, "int8", FINE)
    mean = layers.reduce(graph, "MEAN", x, [1], Quantization(1e-6))
    files = *both(tarn, graph.serialize(mean)), tarn.write("x.npy", RAMP + np.float32(3e-7))
    report = compared(tarn, *files)
    assert report["layers"][1]["error"] > report["layers"][1]["signal"] / 2 > 0
    assert marked(report, "grows") == []


def test_a_narrow_layer_saturates(tarn):
    files = *both(tarn, chain(FINE, Quantization(1 / 256), FINE)), tarn.write("x.npy", RAMP)
    report = compared(tarn, *files)
    assert marked(report, "saturates") == [1]
    assert report["layers"][2]["clipped"] == pytest.approx(np.mean(np.abs(RAMP) > 0.51))
    assert (
        "operator 1 (LEAKY_RELU) is the first to saturate: it holds -0.5 to 0.496, "
        "and the float model reaches -1 to 1\n"
    ) in tarn("compare", *files).stdout


def test_an_input_that_was_prepared_in_another_way_saturates(tarn):
    report = compared(tarn, *both(tarn, chain(FINE)), tarn.write("x.npy", 255 * RAMP))
    assert marked(report, "saturates")[0] == -1


def branches(dtype, order, converts=False):
    """Two layers of one kind and shape, which only their inputs tell apart."""
    quantization = FINE if dtype == "int8" else None
    graph = Graph()
    x = graph.input(
        RAMP.shape, "float32" if converts else dtype, None if converts else quantization
    )
    x = layers.quantize(graph, x, dtype, FINE) if converts else x
    sources = {"once": x, "twice": layers.binary(graph, "ADD", x, x)}
    results = {name: layers.leaky_relu(graph, sources[name], 0.5) for name in order}
    y = layers.binary(graph, "MUL", results["once"], results["twice"])
    return graph.serialize(layers.dequantize(graph, y) if converts else y)


def test_layers_are_paired_by_their_wiring_through_conversions(tarn):
    report = compared(
        tarn,
        tarn.write("float.tflite", branches("float32", ("once", "twice"))),
        tarn.write("int8.tflite", branches("int8", ("twice", "once"), converts=True)),
        tarn.write("x.npy", RAMP),
    )
    assert [layer["float_tensor"] for layer in report["layers"]] == [0, 0, 1, 3, 2, 4, 4]
    assert max(layer["largest_error"] for layer in report["layers"]) < 0.05


def test_a_layer_that_the_float_model_lacks_says_so(tarn):
    files = (
        tarn.write("float.tflite", in_floats(chain(FINE))),
        tarn.write("int8.tflite", chain(FINE, FINE)),
        tarn.write("x.npy", RAMP),
    )
    assert ["error" in layer for layer in compared(tarn, *files)["layers"]] == [True, True, False]
    assert "not in the float model" in tarn("compare", *files).stdout


def test_agreement_and_accuracy_over_a_folder(tarn):
    # The coarse layer makes the scores of "close" equal, and the first of equals wins.
    samples = {"no/clear": [1, 0], "yes/clear": [0, 1], "yes/close": [0.4, 0.6], "yes/odd": [1, 0]}
    for name, scores in samples.items():
        (tarn.folder / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        tarn.write(f"set/{name}.npy", np.float32([scores]))
    files = *both(tarn, chain(Quantization(0.5), shape=(1, 2))), "set"
    (output,) = compared(tarn, *files)["outputs"]
    assert output["disagreements"] == [{"input": "yes/close.npy", "float": 1, "quantised": 0}]
    shares = [output[key] for key in ("agreement", "float_accuracy", "quantised_accuracy")]
    assert shares == [0.75, 0.75, 0.5]
    text = tarn("compare", *files).stdout
    assert "yes/close.npy  yes    no\n" in text
    assert "agreement on the top class: 75.00% (3 of 4)" in text


def test_a_bad_file_is_named_and_the_rest_still_count(tarn, digits):
    shutil.copytree(DEMO_FOLDER / "pictures", tarn.folder / "pictures")
    tarn.write("pictures/broken.png", b"\x89PNG")
    done = tarn("compare", *digits, "pictures", SEVEN)
    assert done.returncode == 1
    assert "broken.png" in done.stderr
    assert "1 of 8 files refused" in done.stderr
    assert "(7 of 7)" in done.stdout


@pytest.mark.parametrize("name", ["x.npy", "x.bin"])
def test_the_quantised_models_own_elements_are_taken_as_such(tarn, name):
    stored = np.arange(-50, 51, dtype="int8")[np.newaxis]
    tarn.write(name, stored if name == "x.npy" else stored.tobytes())
    first = compared(tarn, *both(tarn, chain(FINE)), name)["layers"][0]
    assert (first["error"], first["signal"]) == (0, pytest.approx(np.std(stored / 64)))


def test_a_sequence_carries_state(tarn):
    model = tarn.write("m.tflite", running_total())
    steps = tarn.write("x.npy", np.ones((3, 2), "float32"))
    report = compared(tarn, model, model, steps, "--sequence")
    (totals,) = tarn.outputs(model, steps, "--sequence")
    assert report["inferences"] == len(np.unique(totals[:, 0])) == 3
    assert report["outputs"][0]["signal"] == pytest.approx(np.sqrt(np.mean(totals**2)))


def test_models_that_dont_belong_together_are_refused(tarn, digits):
    other = tarn.write("other.tflite", chain(FINE))
    assert "give the float model first" in refusal(tarn, *reversed(digits), SEVEN)
    assert "input 0 is float32 [1, 32, 20, 1] in the first, and int8 [1, 101] in the second" in (
        refusal(tarn, digits[0], other, SEVEN)
    )
    assert "digit_7.png" in refusal(tarn, digits[0], SEVEN, SEVEN)
    assert "inputs" in refusal(tarn, *digits, status=2)


def test_names_stay_text(tarn):
    graph = Graph()
    model = graph.serialize(graph.input(RAMP.shape, "float32"))
    path = tarn.write("m.tflite", with_first_tensor_named(model, b"\x1b[2J\xff"))
    assert "output 0 '?[2J?'" in tarn("compare", path, path, tarn.write("x.npy", RAMP)).stdout
