"""Follows docs/guide.md, block by block, from a network that is trained here to an emulated board.

ENVIRONMENTS names a folder with a Python environment for each framework: see tools/check-guide.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
GUIDE = (ROOT / "docs/guide.md").read_text()
LABELS = ("across", "down")


def blocks(language):
    return re.findall(rf"^```{re.escape(language)}\n(.*?)^```", GUIDE, re.M | re.S)


def draw_stripes(count, rng):
    """Grey pictures of stripes, and which way they run."""
    classes = np.arange(count) % 2
    phases, periods = rng.uniform(0, 7, (count, 1, 1)), rng.uniform(4, 8, (count, 1, 1))
    places = np.indices((24, 24))[classes]
    waves = 128 + 127 * np.sin(2 * np.pi * places / periods + phases)
    return rng.normal(waves, 20).clip(0, 255).astype("uint8"), classes


def lay_out_files(folder):
    rng = np.random.default_rng(0)
    pixels, classes = draw_stripes(200, rng)
    np.save(folder / "samples.npy", pixels[..., np.newaxis].astype("float32") / 255)
    np.save(folder / "classes.npy", classes)
    (folder / "labels.txt").write_text("\n".join(LABELS))
    for index, (picture, number) in enumerate(zip(*draw_stripes(20, rng), strict=True)):
        (folder / "pictures" / LABELS[number]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(folder / "pictures" / LABELS[number] / f"{index}.png")
    shutil.copy(folder / "pictures/down/1.png", folder / "digit.png")
    shutil.copytree(ROOT / "examples/self_test", folder / "examples/self_test")
    shutil.copytree(ROOT / "examples/boards", folder / "examples/boards")


def with_a_caller(folder):
    """A main that gives the guide's own C++ a picture of the second class."""
    pixels = ", ".join(map(str, np.asarray(Image.open(folder / "digit.png")).ravel()))
    (code,) = blocks("c++")
    return f"""{code}
const uint8_t kPixels[] = {{{pixels}}};
int main() {{
  const int8_t* scores = start() ? classify(kPixels) : nullptr;
  return scores != nullptr && scores[1] > scores[0] ? 0 : 1;
}}
"""


@pytest.mark.parametrize("framework", ["keras", "torch"])
def test_the_guide(framework, tmp_path):
    python = Path(os.environ["ENVIRONMENTS"]) / framework / "bin/python"
    if not python.exists():
        pytest.skip(f"{framework} is not installed: run tools/check-guide with its name")
    tarn = Path(os.environ["TARN"])

    def run(*command):
        variables = {**os.environ, "PATH": f"{tarn.parent}:{os.environ['PATH']}"}
        done = subprocess.run(
            command, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=1800
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    lay_out_files(tmp_path)
    run(python, HERE / f"train_with_{framework}.py")
    (conversion,) = (code for code in blocks("python") if f"import {framework}\n" in code)
    run(python, "-c", conversion)

    compare, size, export, emulate = blocks("sh")
    comparison = run("sh", "-ec", compare)
    assert "not in the float model" not in comparison
    assert "accuracy: 100.00% (20 of 20) in floats, and 100.00% (20 of 20) quantised" in comparison
    assert "\nyes: it fits 256K of RAM and 1M of flash on cortex-m4\n" in run("sh", "-ec", size)
    run("sh", "-ec", export)
    assert "self-test passed on the arm-dsp back end" in run("sh", "-ec", emulate)

    (tmp_path / "firmware/model/self_test_main.cc").write_text(with_a_caller(tmp_path))
    assert "self-test" not in run("sh", "-ec", emulate)
