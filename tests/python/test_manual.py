"""Runs the examples of the README, the manual and --help.

Every `tarn` command in a code block runs, in a folder with the files that `examples` lays out. In a
`console` block, what follows the command must be what it prints. A C++ block either quotes an
example's source line for line, or is compiled after manual_prelude.h, and must end with an ok
status.
"""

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
VENDOR = ROOT / "examples/vendor_backend"
# These need an installed Tarn or TFLM's sources, so their own tests run them.
ELSEWHERE = ("integration.md", "python.md", "tflm.md")
PAGES = [
    page
    for page in (ROOT / "README.md", DEMO_FOLDER / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if page.name not in ELSEWHERE
]

COMMAND = re.compile(r"^(?: {2,4}|\$ )?(?:build/bin/)?(tarn (?:[a-z]+ (?![ A-Z])|--).*)", re.M)
TOOLS = {
    "cortex-m": ("arm-none-eabi-gcc", "qemu-system-arm"),
    "rv32": ("riscv64-unknown-elf-gcc", "qemu-system-riscv32"),
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def commands_in(page):
    indented = re.findall(r"^    .*", page.read_text(), re.M)
    return COMMAND.findall("\n".join(blocks(page, "sh") + indented))


def each(name, find):
    """With one case for each thing that `find` gives of a page."""
    cases = [(f"{p.relative_to(ROOT)}-{i}", x) for p in PAGES for i, x in enumerate(find(p))]
    assert cases, f"the manual has no {name}"
    return pytest.mark.parametrize(name, [pytest.param(case, id=id) for id, case in cases])


@pytest.fixture
def examples(tarn):
    """Runs a line of shell among the files that the examples name."""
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
        for target, tools in TOOLS.items():
            needs_tools = f"--target {target}" in command and re.search(
                "run|bench|--flash", command
            )
            if needs_tools and not all(map(shutil.which, tools)):
                pytest.skip(f"it needs {' and '.join(tools)}")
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


@each("command", commands_in)
def test_command(examples, command):
    examples(command)


@each("session", lambda page: blocks(page, "console"))
def test_session(examples, session):
    for command, printed in re.findall(
        r"^\$ (?:build/bin/)?(.*)\n((?:[^$].*\n|\n)*)", session, re.M
    ):
        assert examples(command) == printed


@pytest.mark.parametrize("topic", ["", "inspect", "run", "compare", "bench", "export"])
def test_help(examples, topic):
    commands = COMMAND.findall(examples(f"tarn {topic} --help"))
    assert commands
    for command in commands:
        examples(command)


def is_quoted(code):
    lines = {line.strip() for line in code.splitlines()} - {"", "..."}
    sources = ROOT.glob("examples/*/*.cc")
    return any(lines <= {line.strip() for line in s.read_text().splitlines()} for s in sources)


@pytest.fixture(scope="module")
def compiler(binary, tmp_path_factory):
    """The words before and after an example's source."""
    library = binary.parents[1] / "lib/libtarn.a"
    if not library.exists():
        pytest.skip(f"there is no {library}")
    folder = tmp_path_factory.mktemp("vendor")
    words = ["c++", "-std=c++17", f"-I{ROOT / 'src'}", f"-I{VENDOR}", f"-I{Path(__file__).parent}"]
    words += [f"-I{ROOT / 'integrations' / name}" for name in ("tflm_api/src", "workers")]
    subprocess.run([*words, "-c", VENDOR / "acme_backend.cc"], cwd=folder, check=True)
    subprocess.run(["cc", "-c", VENDOR / "acme_nn.c"], cwd=folder, check=True)
    return words, [*folder.glob("*.o"), library.with_name("libtarn_tflm_api.a"), library]


@each("code", lambda page: [code for code in blocks(page, "cpp") if not is_quoted(code)])
def test_cpp(compiler, tmp_path, code):
    # Includes and definitions of functions can't stand among statements.
    outer = re.compile(r"^#include.*\n|^(?!if|for|while)\w[^=\n]*\) \{\n(?:.*\n)*?\}\n", re.M)
    source = tmp_path / "example.cc"
    source.write_text(
        f'#include "manual_prelude.h"\n{"".join(outer.findall(code))}\n'
        "int main(int, char** argv) {\n"
        "if (!set_up_example(argv[1])) return 2;\n"
        f"{outer.sub('', code)}\n"
        "if (!status.ok()) puts(status.message());\n"
        "return status.ok() ? 0 : 1;\n}\n"
    )
    before, after = compiler
    subprocess.run([*before, source, *after, "-o", tmp_path / "example"], check=True)
    subprocess.run([tmp_path / "example", DEMO], check=True, timeout=60)
