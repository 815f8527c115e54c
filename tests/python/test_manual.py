"""Runs the examples of the README, the manual and --help.

Every `tarn` command in a code block runs: here, or in tests/boards if it needs a board. In a
`console` block, what follows the command must be what it prints. A C++ block either quotes an
example's source line for line, or is compiled after manual_prelude.h, and must end with an ok
status.
"""

import re
import subprocess
from pathlib import Path

import pytest

from manual import (
    ROOT,
    TOPICS,
    blocks,
    commands_in,
    each,
    help_commands,
    needs_a_board,
    shell_among_examples,
)
from small_models import DEMO

VENDOR = ROOT / "examples/vendor_backend"


@pytest.fixture
def examples(tarn):
    return shell_among_examples(tarn)


@each("command", lambda page: [c for c in commands_in(page) if not needs_a_board(c)])
def test_command(examples, command):
    examples(command)


@each("session", lambda page: blocks(page, "console"))
def test_session(examples, session):
    for command, printed in re.findall(
        r"^\$ (?:build/bin/)?(.*)\n((?:[^$].*\n|\n)*)", session, re.M
    ):
        assert examples(command) == printed


@pytest.mark.parametrize("topic", TOPICS)
def test_help(tarn, examples, topic):
    for command in help_commands(tarn, topic):
        if not needs_a_board(command):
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
