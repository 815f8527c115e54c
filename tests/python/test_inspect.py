"""What `tarn inspect` says, as text, JSON and a page."""

import re
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest

from modelkit import layers
from modelkit.graph import Graph, Options
from modelkit.layers import Window
from modelkit.tensors import Quantization
from small_models import DEMO, with_first_tensor_named
from targets import BACKENDS

MARKUP = "</title><script>alert('&lt;')</script>\"@GRAPH@{} 温度"
CONTROLS = b"\x1b[2J\n\xc2\x9b\xe2\x80\xae\xff"
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"


def residual_model(name=b"x"):
    graph = Graph()
    x = graph.input((1, 16, 16, 4), "int8", Quantization(0.5, -3))
    y = layers.pool(graph, "MAX_POOL_2D", x, Window((3, 3), padding="SAME"))
    y = layers.reshape(
        graph, layers.binary(graph, "ADD", x, y, quantization=Quantization(1.0)), (1, -1)
    )
    return with_first_tensor_named(graph.serialize(y), name)


def inspected(tarn, model, *options):
    return tarn.report("inspect", model, *options)


class Page(HTMLParser):
    def __init__(self, tarn, model, *options, status=0):
        super().__init__()
        done = tarn("inspect", model, "--html", "page.html", *options)
        assert done.returncode == status, done.stderr
        self.elements = []
        self.text = ""
        self.feed((tarn.folder / "page.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data + "\n"

    def with_class(self, tag, *names):
        return [a for t, a in self.elements if t == tag and a.get("class", "-").split()[0] in names]


def test_operators_tensors_and_arithmetic(tarn):
    graph = Graph()
    x = graph.input((2, 5), "float32")
    y = layers.fully_connected(graph, x, (graph.constant(np.ones((7, 5), "float32")),))
    model = tarn.write("m.tflite", graph.serialize(y))
    report = inspected(tarn, model)
    (op,) = report["operators"]
    shapes = [(t["tensor"], t["shape"], t["constant"]) for t in op["inputs"] + op["outputs"]]
    assert shapes == [(0, [2, 5], False), (1, [7, 5], True), (2, [2, 7], False)]
    assert op["multiply_accumulates"] == report["multiply_accumulates"] == 70
    assert report["model_bytes"] == (tarn.folder / model).stat().st_size
    assert re.search(r"\[2, 5\] +float32 \[2, 7\] +2 +70 ", tarn("inspect", model).stdout)


def test_quantisation_is_shown(tarn):
    text = tarn("inspect", tarn.write("m.tflite", residual_model())).stdout
    assert "input 0 'x': int8 [1, 16, 16, 4], scale 0.5, zero point -3\n" in text


def test_each_target_and_plan_has_the_arena_that_it_would_get(tarn):
    targets = inspected(tarn, DEMO)["targets"]
    text = tarn("inspect", DEMO).stdout
    assert [costs["target"] for costs in targets] == ["host", *sorted(BACKENDS)]
    for costs in targets:
        arenas = [
            inspected(tarn, DEMO, "--target", costs["target"], "--plan", plan)["arena_bytes"]
            for plan in ("speed", "memory")
        ]
        assert [costs["speed_arena_bytes"], costs["memory_arena_bytes"]] == arenas
        assert re.search(
            rf"{costs['target']} +{costs['backend']} +{arenas[0]} +{arenas[1]}\n", text
        )


def test_fallbacks_are_grouped_by_their_reason(tarn):
    graph = Graph()
    x = graph.input((1, 8), "int8", Quantization(1 / 256, -128))
    for index in range(40):
        is_softmax = index < 4 or index % 2 == 1
        x = layers.softmax(graph, x) if is_softmax else layers.reshape(graph, x, x.shape)
    text = tarn("inspect", tarn.write("m.tflite", graph.serialize(x)), "--target", "rv32").stdout
    (line,) = (line for line in text.splitlines() if " back: " in line)
    assert line.startswith("operators 0 to 3, 5, 7, 9, 11, 13 and 13 more (SOFTMAX) fall back: ")


def windowed_model():
    graph = Graph()
    x = graph.input((1, 40, 60, 2), "float32")
    for name, channels, window in (
        ("CONV_2D", 2, Window((2, 3), (1, 2), dilation=(3, 1))),
        ("DEPTHWISE_CONV_2D", 1, Window((3, 1), (2, 1), dilation=(1, 4))),
    ):
        weights = graph.constant(np.ones((channels, *window.size, 2), "float32"))
        x = layers.convolution(graph, name, x, (weights,), window)
    x = layers.pool(graph, "MAX_POOL_2D", x, Window((4, 5), (3, 2)))
    return graph.serialize(layers.pool(graph, "AVERAGE_POOL_2D", x, Window((2, 2))))


def test_windows_and_strides_are_shown(tarn):
    model = tarn.write("m.tflite", windowed_model())
    assert [op["window"] for op in inspected(tarn, model)["operators"]] == [
        {"size": [2, 3], "stride": [1, 2], "dilation": [3, 1]},
        {"size": [3, 1], "stride": [2, 1], "dilation": [1, 4]},
        {"size": [4, 5], "stride": [3, 2]},
        {"size": [2, 2], "stride": [1, 1]},
    ]
    assert "2x3, stride 1x2, dilation 3x1" in tarn("inspect", model).stdout
    assert "2 MAX_POOL_2D 4x5, stride 3x2\n" in Page(tarn, model).text


def test_page_gives_the_answer_first_and_the_graph_last(tarn):
    page = Page(tarn, DEMO, "--arena", "1M")
    parts = ["Yes: it fits 1M of RAM", "Peak RAM", "Where the time goes", "Point at a box"]
    places = [page.text.index(part) for part in parts]
    assert places == sorted(places)
    assert [a["id"] for tag, a in page.elements if tag == "h2"][-1] == "graph"


def test_page_shows_the_choice_that_fits(tarn):
    limit = inspected(tarn, DEMO, "--plan", "memory")["arena_bytes"] - 1
    page = Page(tarn, DEMO, "--arena", limit, status=1)
    assert "Yes, with --compiled" in page.text
    assert "compiled ahead of time:" in page.text


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_page_for_a_model_that_does_not_fit_shows_its_smallest_plan(tarn, options):
    page = Page(tarn, DEMO, "--arena", "1K", *options, status=1)
    assert "No: it doesn't fit 1K of RAM" in page.text
    assert f"{inspected(tarn, DEMO, '--plan', 'memory')['arena_bytes']:,}" in page.text
    assert page.with_class("rect", "peak")


def test_page_for_a_refused_model_lists_its_problems_and_operators(tarn):
    graph = Graph()
    x = layers.pool(graph, "MAX_POOL_2D", graph.input((1, 4, 4, 1), "float32"), Window((2, 2)))
    for name in ("<b>Mine", "Other"):
        x = graph.operator(name, [x], graph.tensor(x.shape, "float32"), Options("custom"))
    page = Page(tarn, tarn.write("m.tflite", graph.serialize(x)), status=1)
    assert "It is refused, for 2 problems." in page.text
    assert "operator 1 (CUSTOM '<b>Mine')" in page.text
    assert "MAX_POOL_2D\n2x2\n" in page.text
    assert len(page.with_class("tr", "bad")) == 2


def test_page_for_a_file_that_is_no_model_says_what_it_is(tarn):
    assert "Git LFS" in Page(tarn, tarn.write("m.tflite", LFS_POINTER), status=1).text


def test_page_has_the_graph_the_arena_and_the_profile(tarn):
    model = tarn.write("m.tflite", residual_model())
    page, report = Page(tarn, model), inspected(tarn, model)
    assert len(page.with_class("g", "box")) == 5
    heights = [float(bar["height"]) for bar in page.with_class("rect", "live", "peak")]
    live = [op["live_bytes"] for op in report["operators"] if "live_bytes" in op]
    np.testing.assert_allclose(np.divide(heights, heights[0]), np.divide(live, live[0]), rtol=0.01)
    assert len(page.with_class("td", "bar")) == 3
    assert "nanoseconds in all" in page.text
    assert f"{report['arena_bytes']:,}" in page.text


def test_page_needs_no_other_file(tarn):
    page = Page(tarn, DEMO)
    links = [v for _, a in page.elements for k, v in a.items() if k in ("src", "href")]
    assert links
    assert all(link.startswith("#") for link in links)
    assert not re.search(r"url\(|@import", page.text)


def test_page_without_a_file_goes_to_the_standard_output(tarn):
    assert re.fullmatch(r"<!DOCTYPE html>.*</html>\n", tarn("inspect", DEMO, "--html").stdout, re.S)


def test_page_for_a_board_without_its_tools_says_what_it_shows(tarn, monkeypatch):
    monkeypatch.setenv("PATH", str(tarn.folder))
    assert "Nothing was measured" in Page(tarn, DEMO, "--target", "cortex-m4").text


def test_names_stay_text(tarn):
    plain = Page(tarn, tarn.write("m.tflite", residual_model()))
    model = tarn.write("<i>.tflite", residual_model(MARKUP.encode() + CONTROLS))
    shown = MARKUP + "?[2J????"
    page = Page(tarn, model)
    assert [tag for tag, _ in page.elements] == [tag for tag, _ in plain.elements]
    assert shown in page.text
    assert f"input 0 '{shown}': int8" in tarn("inspect", model).stdout
    assert inspected(tarn, model)["inputs"][0]["name"] == MARKUP + CONTROLS.decode(errors="replace")


@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="no Arm compiler")
def test_flash_is_measured(tarn):
    report = tarn.report(
        "inspect", DEMO, "--flash", "--small", "--target", "cortex-m4", timeout=900
    )
    (measured,) = (costs for costs in report["targets"] if "flash_bytes" in costs)
    assert measured["target"] == "cortex-m4"
    # The whole library is several times this, so the model's own operators must have been chosen.
    assert 10_000 < measured["flash_bytes"] - report["model_bytes"] < 80_000
