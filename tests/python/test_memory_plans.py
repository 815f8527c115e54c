"""The memory plan saves what it should on the graphs that people really bring."""

import numpy as np
import pytest

import real_graphs
from modelkit import tflm
from tarn_command import OPTION_SETS

ON_M4 = ("--target", "cortex-m4")
MEMORY = ("--plan", "memory")

GRAPHS = {
    "yolov8n": lambda: real_graphs.yolov8n(96),
    "yolov5n": lambda: real_graphs.yolov5n(96),
    "conv1d": real_graphs.conv1d,
    "row_tiles": real_graphs.row_tiles,
    "unrolled_cell": real_graphs.unrolled_cell,
}


def inspect(tarn, case, *options):
    return tarn.report("inspect", tarn.write("m.tflite", case[0]), *ON_M4, *options)


def named(report, name):
    operators = [op for op in report["operators"] if op["name"] == name]
    assert operators
    return operators


@pytest.mark.parametrize("name", GRAPHS)
def test_every_plan_gives_tflms_bytes(tarn, name):
    model, inputs = GRAPHS[name]()
    (expected,) = tflm.run(model, inputs)
    assert len(np.unique(expected)) > 3
    files = tarn.write_case(model, inputs)
    for options in (*OPTION_SETS, MEMORY, (*MEMORY, "--compiled", "--bind-outputs")):
        np.testing.assert_array_equal(tarn.outputs(*files, *options)[0], expected, str(options))


def test_a_conv1d_streams_whichever_axis_is_its_time(tarn):
    short, long = (
        inspect(tarn, real_graphs.conv1d(steps), *MEMORY, "--row-fed")["arena_bytes"]
        for steps in (1024, 8192)
    )
    assert max(short, long) < 6500


def test_strips_of_a_picture_are_read_where_they_lie(tarn):
    case = real_graphs.row_tiles()
    report = inspect(tarn, case, *MEMORY)
    assert {op["schedule"] for op in named(report, "STRIDED_SLICE")} == {"none"}
    assert report["activation_bytes"] < 1.25 * case[1][0].nbytes


def test_small_operators_take_little_room_each(tarn):
    report = inspect(tarn, real_graphs.unrolled_cell(), *MEMORY)
    assert report["arena_bytes"] < 145 * len(report["operators"])


def test_yolov8s_resize_streams_with_its_concatenation_and_convolution(tarn):
    operators = inspect(tarn, real_graphs.yolov8n(192), *MEMORY)["operators"]
    start = max(i for i, op in enumerate(operators) if op["name"] == "RESIZE_NEAREST_NEIGHBOR")
    end = next(i for i in range(start, len(operators)) if operators[i]["name"] == "CONV_2D")
    assert len({op["run"] for op in operators[start : end + 1]}) == 1


@pytest.mark.parametrize(("plan", "most"), [("memory", 1.25), ("speed", 1.9)])
def test_yolov5_never_holds_its_output_twice(tarn, plan, most):
    output_bytes = 3 * (40**2 + 20**2 + 10**2) * 85
    report = inspect(tarn, real_graphs.yolov5n(320), "--plan", plan)
    assert report["activation_bytes"] <= report["arena_bytes"] < most * output_bytes
