"""A script for LiteRT needs only its import changed."""

import copy
import inspect
import sys

import numpy as np
import pytest

import tarn_ml
from installs import MODEL, ROOT
from modelkit import layers, wheels
from modelkit.graph import Graph

sys.path.append(str(ROOT / "tests/python"))
from state_cases import assign, read
from stateful_models import FIRST_TOTAL, running_total

LITERT = wheels.litert()


def both(**arguments):
    """LiteRT's reference kernels round as TFLM does."""
    arguments["experimental_op_resolver_type"] = LITERT.OpResolverType.BUILTIN_REF
    pair = tarn_ml.Interpreter(**arguments), LITERT.Interpreter(**arguments)
    pair[1].allocate_tensors()
    return pair


@pytest.mark.parametrize("name", ["Interpreter", "SignatureRunner"])
def test_every_method_takes_litert_s_arguments(name):
    def parameters(function):
        return [
            (p.name, p.kind, getattr(p.default, "name", p.default))
            for p in inspect.signature(function).parameters.values()
            if p.kind != p.KEYWORD_ONLY
        ]

    methods = inspect.getmembers(getattr(LITERT, name), inspect.isfunction)
    public = [(n, f) for n, f in methods if n[0] != "_" or n in ("__init__", "__call__")]
    assert len(public) >= 4
    for method, theirs in public:
        assert parameters(getattr(getattr(tarn_ml, name), method)) == parameters(theirs), method


def test_a_missing_file_raises_both_kinds_of_error():
    for kind in (FileNotFoundError, ValueError):
        with pytest.raises(kind, match=r"missing\.tflite"):
            tarn_ml.Interpreter("missing.tflite", None, None, 2)


def test_every_tensor_has_litert_s_details_and_values(seven):
    ours, theirs = both(model_path=str(MODEL), experimental_preserve_all_tensors=True)
    details = ours.get_tensor_details()
    # LiteRT goes on with scratch tensors of its own.
    np.testing.assert_equal(details, theirs.get_tensor_details()[: len(details)])
    assert ours.num_subgraphs() == theirs.num_subgraphs()
    assert not ours.get_tensor(ours.outputs[0].index).any()
    for interpreter in (ours, theirs):
        interpreter.set_tensor(0, seven)
        interpreter.invoke()
    ours.set_tensor(0, ~seven)
    for index in range(1, len(details)):
        mine, wanted = ours.get_tensor(index, 0), theirs.get_tensor(index, 0)
        assert (mine.dtype, mine.shape) == (wanted.dtype, wanted.shape)
        np.testing.assert_allclose(mine.astype(int), wanted, atol=2)


def test_a_signature_runner_goes_by_names(seven):
    ours, theirs = both(model_path=str(MODEL))
    assert ours.get_signature_list() == theirs.get_signature_list()
    runner, reference = ours.get_signature_runner(), theirs.get_signature_runner()
    np.testing.assert_equal(runner.get_input_details(), reference.get_input_details())
    np.testing.assert_equal(runner.get_output_details(), reference.get_output_details())
    assert runner(picture=seven)["output_0"].argmax() == 7


def sum_of_two():
    """The first axis of both inputs is free."""
    graph = Graph()
    graph.inputs += [graph.open_tensor((1, 3), "float32", (0,)) for _ in range(2)]
    total = layers.binary(graph, "ADD", *graph.inputs)
    return graph.serialize(total, signatures={"sum": graph.giving(total)})


def test_a_signature_runner_resizes_its_inputs():
    runner = tarn_ml.Interpreter(model_content=sum_of_two()).get_signature_runner()
    for rows in (5, 1):
        ones = np.ones((rows, 3), "float32")
        np.testing.assert_equal(runner(input_0=ones, input_1=2 * ones), {"output_0": 3 * ones})


def test_several_inputs_are_resized_one_by_one():
    interpreter = tarn_ml.Interpreter(model_content=sum_of_two())
    first, second = (tensor.index for tensor in interpreter.inputs)
    interpreter.resize_tensor_input(second, [2, 3])
    interpreter.resize_tensor_input(first, [5, 3])
    with pytest.raises(ValueError, match="ADD"):
        interpreter.allocate_tensors()
    interpreter.resize_tensor_input(second, [5, 3])
    interpreter.allocate_tensors()
    ones = np.ones((5, 3), "float32")
    np.testing.assert_array_equal(interpreter.run(ones, ones), [2 * ones])


def test_signature_runners_share_variables():
    ones = np.ones(2, "float32")

    def add(interpreter):
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], ones)
        interpreter.invoke()
        return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])[0]

    def double(interpreter):
        return interpreter.get_signature_runner("double")(input_0=ones)["output_0"][0]

    ours, theirs = both(model_content=running_total())
    for call in (add, double, add, double):
        assert call(ours) == call(theirs)
    twin = copy.copy(ours)
    ours.reset_all_variables()
    assert add(ours) == FIRST_TOTAL + 1
    assert double(twin) == double(theirs)


def test_signature_runners_need_have_no_variable_in_common():
    def adding_to(name):
        graph = Graph()
        x = graph.input((2,), "float32")
        total = layers.binary(graph, "ADD", read(graph, name, x) if name else x, x)
        if name:
            assign(graph, name, total)
        return graph, total

    (first, total), (second, other), (third, twice) = map(adding_to, ("a", "b", None))
    signatures = {"a": first.giving(total), "b": second.giving(other), "none": third.giving(twice)}
    interpreter = tarn_ml.Interpreter(model_content=first.serialize(total, signatures=signatures))
    for name, expected in (("a", 1), ("b", 1), ("none", 2), ("a", 2), ("a", 3), ("b", 2)):
        result = interpreter.get_signature_runner(name)(input_0=np.ones(2, "float32"))
        assert result["output_0"][0] == expected
