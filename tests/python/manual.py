"""Finds the examples in the README, the manual and --help, and runs their commands."""

import os
import re
import shutil
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest

from modelkit import layers
from modelkit.graph import Graph
from small_models import DEMO, DEMO_FOLDER, SEVEN, in_floats
from stateful_models import FRONT_END, SPEECH, WAKE_WORD, running_total

ROOT = Path(__file__).resolve().parents[2]
# These need an installed Tarn or TFLM's sources, so their own tests run them.
ELSEWHERE = ("integration.md", "python.md", "tflm.md")
PAGES = [
    page
    for page in (ROOT / "README.md", DEMO_FOLDER / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if page.name not in ELSEWHERE
]

COMMAND = re.compile(r"^(?: {2,4}|\$ )?(?:build/bin/)?(tarn (?:[a-z]+ (?![ A-Z])|--).*)", re.M)
TOPICS = ("", "inspect", "run", "compare", "bench", "export")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def commands_in(page):
    indented = re.findall(r"^    .*", page.read_text(), re.M)
    return COMMAND.findall("\n".join(blocks(page, "sh") + indented))


def help_commands(tarn, topic):
    done = tarn(*topic.split(), "--help")
    assert done.returncode == 0, done.stderr
    commands = COMMAND.findall(done.stdout)
    assert commands
    return commands


def needs_a_board(command):
    return "--target" in command and re.search(r"^tarn (run|bench) |--flash", command) is not None


def each(name, find):
    """With one case for each thing that `find` gives of a page."""
    cases = [(f"{p.relative_to(ROOT)}-{i}", x) for p in PAGES for i, x in enumerate(find(p))]
    assert cases, f"the manual has no {name}"
    return pytest.mark.parametrize(name, [pytest.param(case, id=id) for id, case in cases])


def shell_among_examples(tarn):
    """Lays out the files that the examples name, and returns what runs a line of shell there."""
    folder = tarn.folder
    (folder / "examples").symlink_to(ROOT / "examples")
    shutil.copy(DEMO, folder / "model.tflite")
    shutil.copy(SEVEN, folder / "digit.png")
    shutil.copy(WAKE_WORD, folder / "wake_word.tflite")
    shutil.copy(FRONT_END, folder / "features.tflite")
    shutil.copy(SPEECH, folder / "speech.wav")
    tarn.write("float.tflite", in_floats(DEMO.read_bytes()))
    tarn.write("streaming.tflite", running_total())
    tarn.write("steps.npy", np.ones((5, 2), "float32"))
    tarn.write("input.npy", np.zeros((1, 32, 20, 1), "int8"))
    tarn.write(
        "labels.txt", b"zero one two three four five six seven eight nine".replace(b" ", b"\n")
    )
    for picture in (DEMO_FOLDER / "pictures").iterdir():
        (folder / "pictures" / picture.stem[-1]).mkdir(parents=True)
        shutil.copy(picture, folder / "pictures" / picture.stem[-1])
    for name, shape in (("gestures", (1, 128, 3)), ("words", (1, 16000))):
        graph = Graph()
        tarn.write(
            f"{name}.tflite", graph.serialize(layers.softmax(graph, graph.input(shape, "float32")))
        )
    tarn.write("log.csv", b"ms,x,y,z\n" + b"10,0.1,0.2,9.8\n" * 500)
    with wave.open(str(folder / "yes.wav"), "wb") as sound:
        sound.setparams((1, 2, 44100, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 44100))

    def run(command):
        variables = {**os.environ, "PATH": f"{tarn.binary.parent}:{os.environ['PATH']}"}
        done = subprocess.run(
            ["sh", "-c", f"exec 2>&1; {command}"],
            cwd=folder,
            env=variables,
            stdout=subprocess.PIPE,
            text=True,
            timeout=900,
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}"
        return done.stdout

    return run
