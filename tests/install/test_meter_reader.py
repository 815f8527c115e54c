"""examples/meter_reader on an emulated Cortex-M4 and ESP32, built as its README says."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from installs import EXAMPLES, INSTALLS, MODEL, attempt, run, run_example
from modelkit import layers
from modelkit.graph import Graph

FOLDER = EXAMPLES / "meter_reader"
PICTURE = (FOLDER / "meter.pgm").read_bytes()

# In the order of the README's commands: each target's build folder, and what runs its firmware.
BOARDS = {
    "cortex-m4": ("build/meter_reader", "boards/cortex_m4/emulate"),
    "esp32": ("build/meter_reader_esp32", "boards/esp32/emulate"),
}


@pytest.fixture(scope="module", params=BOARDS)
def target(request):
    if request.param.startswith("esp32") and not shutil.which("clang-22"):
        pytest.skip(f"{request.param} needs clang-22, which is missing")
    return request.param


@pytest.fixture(scope="module")
def as_in_the_readme(target, tmp_path_factory):
    """The folder that the README's commands ran in, and what they printed."""
    folder = tmp_path_factory.mktemp("meter_reader")
    return folder, run_example("meter_reader", list(BOARDS).index(target), folder)


@pytest.fixture
def read_meter(target, as_in_the_readme, tmp_path):
    build, emulate = BOARDS[target]
    shutil.copy(as_in_the_readme[0] / build / "meter_reader", tmp_path)

    def read(model=None, picture=PICTURE):
        (tmp_path / "m.tflite").write_bytes(MODEL.read_bytes() if model is None else model)
        (tmp_path / "p.pgm").write_bytes(picture)
        command = EXAMPLES / emulate, "meter_reader", "m.tflite", "p.pgm"
        return attempt(*command, cwd=tmp_path, timeout=60)

    return read


def test_reads_the_meter_in_the_arena_that_the_host_states(target, as_in_the_readme):
    options = "--target", target, "--plan", "memory", "--row-fed", "--json"
    plan = json.loads(run(INSTALLS / "cmake/bin/tarn", "inspect", MODEL, *options))
    expected = f"back end {plan['backend']}, arena {plan['arena_bytes']} bytes\nreading 047259\n"
    assert as_in_the_readme[1].endswith(expected)


def test_another_reading_with_a_comment_in_its_header(read_meter):
    digits = np.hsplit(np.asarray(Image.open(FOLDER / "meter.pgm")), 6)
    pixels = np.hstack([digits[5], digits[2], digits[0]])
    done = read_meter(picture=b"P5\n# Saved by an editor\n60 32\n255\n" + pixels.tobytes())
    assert done.stdout.endswith("reading 970\n"), done.stderr


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"model": b""}, "empty"),
        ({"model": MODEL.read_bytes()[:9000]}, "cut short"),
        ({"model": bytes(200_000)}, "larger than the room"),
        ({"picture": PICTURE[:-200]}, "ended early"),
        ({"picture": b"\x89PNG"}, "PGM"),
        ({"picture": b"P5 30 32 255\n" + bytes(960)}, "a row of digits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_cause(read_meter, files, words):
    done = read_meter(**files)
    assert done.returncode == 1
    assert words in done.stderr


def test_a_model_for_another_job_is_refused(read_meter):
    graph = Graph()
    picture = graph.input((1, 32, 20, 1), "float32")
    done = read_meter(model=graph.serialize(layers.reduce(graph, "MEAN", picture, [1, 2])))
    assert done.returncode == 1
    assert "must take one grey int8 picture" in done.stderr
