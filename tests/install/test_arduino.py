"""Debian's arduino-builder, the oldest in use, builds what `tarn export --arduino` writes."""

import os
import shutil

import pytest

from installs import EXAMPLES, HERE, INSTALLS, MODEL, attempt, run

BOARD = EXAMPLES / "boards/cortex_m4"
TARN = INSTALLS / "cmake/bin/tarn"
BUILDER = "/usr/share/arduino-builder"
SLOW = pytest.mark.skipif("VARIANTS" not in os.environ, reason="it takes minutes: set VARIANTS=1")


def export(folder, *options):
    run(TARN, "export", MODEL, "--arduino", "--target", "cortex-m4", *options, "-o", folder)


@pytest.mark.parametrize("options", [["--compiled"], pytest.param([], marks=SLOW)], ids=str)
def test_the_sketch_passes_its_self_test(options, tmp_path):
    library, hardware, build = (tmp_path / name for name in ("libraries/digits", "hw", "build"))
    export(library, "--name", "digits", *options)
    shutil.copytree(HERE / "stand_ins/arduino_hardware", hardware)
    core = hardware / "tarn/emulated/cores/stand_in"
    core.mkdir(parents=True)
    shutil.copy(HERE / "stand_ins/Arduino.h", core)
    build.mkdir()
    run(
        *("arduino-builder", "-compile", "-fqbn", "tarn:emulated:m4", "-prefs", f"board={BOARD}"),
        *("-hardware", BUILDER, "-hardware", hardware, "-tools", BUILDER),
        *("-libraries", library.parent, "-build-path", build),
        library / "examples/SelfTest/SelfTest.ino",
    )
    assert run(BOARD / "emulate", build / "sketch.elf", timeout=60) == "self-test passed\n"


@pytest.mark.parametrize("options", [["--compiled"], []], ids=str)
def test_the_header_survives_a_cores_macros_and_names_an_older_standard(options, tmp_path):
    export(tmp_path, *options)
    assert not list(tmp_path.rglob("*.cc"))
    gcc = "arm-none-eabi-gcc", "-mcpu=cortex-m4", "-fsyntax-only", f"-I{tmp_path / 'src'}"
    sketch = "-include", HERE / "stand_ins/Arduino.h", "-x", "c++"
    sketch += (tmp_path / "examples/SelfTest/SelfTest.ino",)
    run(*gcc, "-std=gnu++17", *sketch)
    assert "Tarn needs C++17" in attempt(*gcc, "-std=gnu++11", *sketch).stderr.split("error:")[1]
