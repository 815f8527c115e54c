"""What rests on a board's floats must be as on the host: NaN, and quantised transcendentals."""

import numpy as np

import elementwise_cases as cases
from elementwise_cases import BUILDERS, SPECIAL_FLOATS, ElementwiseCase
from modelkit.graph import Graph, Options
from modelkit.tensors import Quantization


def outputs_on_host_and_board(tarn, board, case):
    files = tarn.write_case(case.model(), case.inputs)
    count = len(case.outputs)
    on_board = tarn.outputs(*files, "--target", board.target, count=count)
    return zip(case.operators, tarn.outputs(*files, count=count), on_board, strict=True)


def test_nan_and_infinities(tarn, board):
    case = ElementwiseCase(np.random.default_rng(0))
    column, row = case.operand(SPECIAL_FLOATS[:, None]), case.operand(SPECIAL_FLOATS)
    for (name, label), builder in BUILDERS.items():
        if label == "float32" and builder is cases.binary:
            dtype = "bool" if name in cases.COMPARISONS else label
            case.finish(name, [column, row], np.zeros(row.shape * 2), dtype)
        elif label == "float32" and builder is cases.unary:
            case.finish(name, [row], np.zeros(row.shape), label)
        elif label.startswith("float32 to"):
            dtype = label.split()[-1]
            quantization = case.quantization(dtype) if name == "QUANTIZE" else None
            case.finish(name, [row], np.zeros(row.shape), dtype, quantization)
    for name, wanted, got in outputs_on_host_and_board(tarn, board, case):
        np.testing.assert_allclose(got, wanted, rtol=1e-5, atol=1e-37, err_msg=name)


def test_quantised_functions_give_the_hosts_bytes(tarn, board):
    case = ElementwiseCase(np.random.default_rng(0))
    for name in ("ELU", "GELU", "GELU", "HARD_SWISH", "EXP", "LOG", "SQRT", "RSQRT"):
        for dtype in ("int8", "int16", "int16"):
            cases.unary(case, name, dtype, exhaustive=dtype == "int8")
    for name, wanted, got in outputs_on_host_and_board(tarn, board, case):
        np.testing.assert_array_equal(got, wanted, err_msg=name)


def test_uint8_is_resized_to_the_hosts_bytes(tarn, board):
    graph = Graph()
    values = np.random.default_rng(0).integers(0, 256, (1, 7, 9, 16), np.uint8)
    inputs = [
        graph.input(values.shape, "uint8", Quantization(1)),
        graph.constant(np.int32([21, 30])),
    ]
    result = graph.tensor((1, 21, 30, 16), "uint8", Quantization(1))
    options = Options("ResizeBilinearOptions", {"halfPixelCenters": True})
    model = graph.serialize(graph.operator("RESIZE_BILINEAR", inputs, result, options))
    files = tarn.write_case(model, [values])
    np.testing.assert_array_equal(
        tarn.outputs(*files, "--target", board.target), tarn.outputs(*files)
    )
