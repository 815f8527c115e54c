"""The emulators are as strict about alignment as silicon, and `run` needs no plug-in."""

import re
import subprocess

import numpy as np
import pytest
from board_cases import DEMO, MODELS
from firmware import Firmware, needs, on_boards

# How many kinds of access probes/unaligned_access.cc has for each.
UNALIGNED_KINDS = {
    "cortex-m0": 1,
    "cortex-m4": 4,
    "cortex-m55": 7,
    "rv32": 3,
    "rv32v": 4,
    "xtensa": 1,
}


@on_boards(*UNALIGNED_KINDS)
def test_an_unaligned_access_is_a_fault(board, tmp_path):
    board.skip_without_plugin("alignment")
    command = ["sh", board.folder / "emulate", board.probe("unaligned_access")]
    for kind in range(UNALIGNED_KINDS[board.target]):
        (tmp_path / "job").write_bytes(bytes([kind]))
        done = subprocess.run(
            command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
        assert done.returncode == 1, kind
        assert re.search(rb"fault: (unaligned access|bad address) at pc 0x", done.stderr), kind


@pytest.fixture(params=["emulator", "compiler"])
def lose_plugins(request, stand_in, monkeypatch):
    """Takes plug-ins away from a target, in one of two ways. Returns words of the cause."""
    boards = []

    def lose(board):
        boards.append(board)
        if request.param == "compiler":
            monkeypatch.setenv("CXX", "no-such-compiler")
            return "cannot find no-such-compiler"
        refusal = "echo \"unknown option 'plugin'\" >&2; exit 1"
        script = f'case "$*" in *-plugin*) {refusal};; esac\nexec "$real" "$@"'
        stand_in(board.variable("emulator"), script)
        return "unknown option 'plugin'"

    yield lose
    monkeypatch.undo()
    for board in boards:
        board.build("emulator")


@on_boards("cortex-m55", "rv32", "aarch64")
def test_run_needs_no_plugin(tarn, board, lose_plugins):
    lose_plugins(board)
    files = tarn.write_case(*MODELS["demo"])
    on_board = tarn.outputs(*files, "--target", board.target)
    np.testing.assert_array_equal(on_board, tarn.outputs(*files))
    assert not list(board.folder.glob("*_plugin.so"))


@needs("aarch64")
def test_bench_says_why_it_has_no_count(tarn, lose_plugins):
    board = Firmware("aarch64")
    board.build("runner")
    cause = lose_plugins(board)
    done = tarn("bench", DEMO, "--target", "aarch64")
    assert (done.returncode, done.stdout) == (1, "")
    assert "counted by a QEMU plug-in" in done.stderr
    assert cause in done.stderr
