"""Broken files are refused with their cause, odd ones run, and limits are refused cheaply."""

import html
import re
import resource
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import broken_models
from broken_models import FAULTS, IMAGE_VALUES, ODDITIES, PAST_LIMITS, WEIGHTS, file_of
from modelkit import layers, tflm
from modelkit.graph import Graph
from modelkit.tensors import Quantization
from small_models import DEMO, identity
from tarn_command import OPTION_SETS


def case_of(tarn, change):
    return tarn.write_case(file_of(change), [IMAGE_VALUES])


@pytest.mark.parametrize("name", FAULTS)
def test_fault(tarn, name):
    cause, change = FAULTS[name]
    assert re.search(cause, tarn.refusal(*case_of(tarn, change)))


@pytest.mark.parametrize("name", [*FAULTS, *PAST_LIMITS])
def test_the_page_gives_the_cause_too(tarn, name):
    cause, change = (FAULTS | PAST_LIMITS)[name]
    done = tarn("inspect", tarn.write("m.tflite", file_of(change)), "--html")
    assert done.returncode == 1
    assert re.search(cause, html.unescape(done.stdout))


def test_a_name_cannot_steer_the_terminal(tarn):
    message = tarn.refusal(*case_of(tarn, lambda e: e.custom("a\x1b[2J\u009b\u202e\nb")))
    assert "'a?[2J???b'" in message


@pytest.mark.parametrize("name", ODDITIES)
def test_oddity(tarn, name):
    expected = tarn.outputs(*case_of(tarn, lambda e: e))
    np.testing.assert_array_equal(tarn.outputs(*case_of(tarn, ODDITIES[name])), expected)


def test_subgraphs_that_do_not_run_are_mentioned(tarn):
    assert "only the first" in tarn("run", *case_of(tarn, ODDITIES["a second subgraph"])).stderr
    assert tarn("run", *case_of(tarn, lambda e: e)).stderr == ""


@pytest.mark.parametrize("options", OPTION_SETS, ids=" ".join)
def test_a_channel_of_zeros_may_have_the_scale_0(tarn, options):
    def change(e):
        weights = np.arange(1, 25, dtype=np.int8).reshape(3, 8) * np.int8([[1], [0], [-1]])
        e.data(WEIGHTS, weights).quantization(WEIGHTS, scale=[0.01, 0, 0.02])
        return e.data(broken_models.BIAS, np.int32([5, 900, -5]))

    expected = tflm.run(file_of(change), [IMAGE_VALUES])
    np.testing.assert_array_equal(tarn.outputs(*case_of(tarn, change), *options), expected)


@pytest.mark.parametrize("fill", [0, 1])
def test_a_zero_state_may_have_the_scale_0(tarn, fill):
    """As the converter writes the first step of an unrolled recurrent layer in 16x8."""
    graph = Graph()
    x = graph.input((1, 3), "int16", Quantization(0.001))
    operands = [graph.constant(np.int32([1, 3])), graph.constant(np.int16(fill), Quantization(0))]
    state = graph.operator("FILL", operands, graph.tensor((1, 3), "int16", Quantization(0)))
    weights = graph.constant(np.ones((3, 3), np.int8), Quantization(0.1))
    y = layers.fully_connected(graph, state, (weights,), x.quantization)
    values = np.int16([[-7, 0, 3000]])
    case = tarn.write_case(graph.serialize(layers.binary(graph, "ADD", x, y)), [values])
    if fill == 0:
        np.testing.assert_array_equal(tarn.outputs(*case), [values])
    else:
        assert "scale" in tarn.refusal(*case)


def refusal_under_caps(tarn, *arguments):
    """With 256 MiB of address space, and a limit on processor time that only a hang reaches."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    done = tarn(*arguments, preexec_fn=cap)
    assert done.returncode == 1, done.stderr
    return done.stderr


class TestLimits:
    @pytest.mark.parametrize("plan", ["speed", "memory"])
    @pytest.mark.parametrize("name", PAST_LIMITS)
    def test_model(self, tarn, name, plan):
        cause, change = PAST_LIMITS[name]
        assert cause in refusal_under_caps(tarn, "run", *case_of(tarn, change), "--plan", plan)

    def test_file(self, tarn):
        with (tarn.folder / "m.tflite").open("wb") as file:
            file.truncate(3 << 30)
        assert "limit is 1 GiB" in refusal_under_caps(tarn, "inspect", "m.tflite")

    def test_picture(self, tarn):
        header = b"IHDR" + struct.pack(">IIBBBBB", 12_000, 12_000, 8, 0, 0, 0, 0)
        picture = b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header))
        name = tarn.write("x.png", picture + b"\0\0\0\0IDAT")
        assert "limit is 100000000 pixels" in refusal_under_caps(tarn, "run", DEMO, name)

    def test_a_picture_within_the_limit_that_the_machine_has_no_room_for(self, tarn):
        Image.new("1", (9000, 9000)).save(tarn.folder / "x.png")
        assert "not enough memory" in refusal_under_caps(tarn, "run", DEMO, "x.png")

    def test_array(self, tarn):
        header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (1000000, 1000000)}"
        name = tarn.write("x.npy", b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header)
        assert "cut short" in refusal_under_caps(tarn, "run", DEMO, name)

    def test_an_arena_within_the_limit_that_the_machine_lacks(self, tarn):
        graph = Graph()
        model = tarn.write("m.tflite", graph.serialize(graph.input((1 << 29,), "int8")))
        assert "not enough memory" in refusal_under_caps(tarn, "bench", model)

    def test_a_list_of_numbers_too_long_for_a_table(self, tarn):
        name = tarn.write("x.csv", b"1," * 4_100_000)
        assert "limit is 4000000 cells" in refusal_under_caps(
            tarn, "run", identity(tarn, (2,)), name
        )
