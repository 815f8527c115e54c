import os
import shutil
import sys
from pathlib import Path

import pytest

# The host's tests build the models.
sys.path.append(str(Path(__file__).resolve().parents[1] / "python"))
pytest.register_assert_rewrite("board_checks", "comparison", "tarn_command")

from firmware import BINARY, EMULATED, LINKED_ONLY, Firmware, skip_without_compiler  # noqa: E402

from tarn_command import Tarn  # noqa: E402


@pytest.fixture(scope="session", params=[*EMULATED, *LINKED_ONLY])
def board(request):
    """Built here, so that no command's time limit has to allow for it."""
    if request.param in LINKED_ONLY:
        pytest.skip(f"{request.param} is only linked: {LINKED_ONLY[request.param]} is not on PATH")
    firmware = Firmware(request.param)
    firmware.build("runner")
    return firmware


class TarnOnBoards(Tarn):
    def __call__(self, *arguments, **options):
        if "--target" in arguments:
            skip_without_compiler(arguments[arguments.index("--target") + 1])
        return super().__call__(*arguments, **options)


@pytest.fixture
def tarn(tmp_path):
    if not BINARY.is_file():
        pytest.exit(f"{BINARY} is missing: build it, or set TARN to the binary", returncode=1)
    return TarnOnBoards(BINARY, tmp_path)


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a shell script in front of a program. `$real` is the program itself."""

    def install(name, script):
        path = tmp_path / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\nreal='{shutil.which(name)}'\n{script}\n")
        path.chmod(0o755)
        monkeypatch.setenv("PATH", str(path.parent), prepend=os.pathsep)

    return install
