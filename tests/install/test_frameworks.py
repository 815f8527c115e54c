"""The examples for Arduino, PlatformIO, ESP-IDF, Zephyr and the Pico SDK, on an emulated Cortex-M4.

The frameworks themselves aren't here: stand_ins/ has the little that Tarn uses of them.
"""

import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from installs import EXAMPLES, HERE, MODEL, ROOT, attempt, run

BOARD = EXAMPLES / "boards/cortex_m4"
CPU = ("-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard", "-mthumb")
GCC = ("arm-none-eabi-gcc", *CPU, f"-I{ROOT / 'src'}")
SOURCES = sorted((ROOT / "src").rglob("*.cc"))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Every file under src/, with none of Tarn's flags: not optimised, and with exceptions on."""
    folder = tmp_path_factory.mktemp("library")
    objects = [folder / f"{i}.o" for i in range(len(SOURCES))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda source, out: run(*GCC, "-c", source, "-o", out), SOURCES, objects))
    return objects


@pytest.fixture
def run_firmware(library, tmp_path):
    def build_and_run(*arguments):
        board = BOARD / "startup.c", "-T", BOARD / "memory.ld", "--specs=rdimon.specs"
        strict = "-Wall", "-Wextra", "-Werror", f"-I{HERE / 'stand_ins'}"
        run(*GCC, *strict, "-c", *arguments, "-o", "example.o", cwd=tmp_path)
        objects = *tmp_path.glob("*.o"), *library
        libraries = "-lm", "-lstdc++"  # The library is only for what exceptions bring.
        run(*GCC, *board, *objects, *libraries, "-Wl,--gc-sections", "-o", "elf", cwd=tmp_path)
        return run(BOARD / "emulate", "elf", cwd=tmp_path, timeout=60)

    return build_and_run


def test_the_sketch_for_arduino_and_platformio(run_firmware):
    sketch = EXAMPLES / "arduino/ReadDigit/ReadDigit.ino"
    assert run_firmware("-include", "Arduino.h", "-x", "c++", sketch) == "digit 7\n"


def test_a_program_that_never_calls_the_self_check_links_none_of_it(library, tmp_path):
    def links_it(function):
        (tmp_path / "main.c").write_text("int main(void) {}")
        roots = "main.c", "-Wl,--gc-sections", f"-Wl,--require-defined={function}"
        run(*GCC, *library, *roots, "--specs=nosys.specs", "-lm", "-lstdc++", cwd=tmp_path)
        return "tarn::check::" in run("arm-none-eabi-nm", "-C", tmp_path / "a.out")

    assert links_it("tarn_self_check")
    assert not links_it("tarn_load")


def test_the_sketch_holds_the_demo_model():
    header = (EXAMPLES / "arduino/ReadDigit/digit_model.h").read_text()
    assert bytes(map(int, re.findall(r"\d+", header.split("{")[1]))) == MODEL.read_bytes()


def test_a_core_with_an_older_standard_is_told_so():
    done = attempt(*GCC, "-std=gnu++14", "-fsyntax-only", "-x", "c++", ROOT / "src/Tarn.h")
    assert 'error: #error "Tarn needs C++17' in done.stderr


def test_helium_compiles_with_a_bare_gcc(tmp_path):
    # The boards' tests build it with Clang, whose intrinsics aren't macros.
    sources = [path for path in SOURCES if path.parent.name == "helium"]
    assert sources
    gcc = "arm-none-eabi-gcc", "-mcpu=cortex-m55", "-mfloat-abi=hard", f"-I{ROOT / 'src'}"
    run(*gcc, "-c", *sources, cwd=tmp_path)


def test_the_esp_idf_example(run_firmware, tmp_path):
    shutil.copy(MODEL, tmp_path)
    run("arm-none-eabi-ld", "-r", "-b", "binary", MODEL.name, "-o", "model.o", cwd=tmp_path)
    (tmp_path / "start.c").write_text("void app_main(void); int main(void) { app_main(); }")
    run(*GCC, "-c", "start.c", cwd=tmp_path)
    assert run_firmware(EXAMPLES / "esp_idf/main/main.c") == "the self-check passed\ndigit 7\n"


def test_the_zephyr_example(run_firmware, tmp_path):
    (tmp_path / "digit_reader.inc").write_text(",".join(map(str, MODEL.read_bytes())))
    assert run_firmware("-I.", EXAMPLES / "zephyr/src/main.cc") == "digit 7\n"


def test_the_pico_example(run_firmware):
    main = EXAMPLES / "pico/main.cc"
    assert run_firmware(f"-I{EXAMPLES / 'arduino/ReadDigit'}", main) == "digit 7\n"


@pytest.mark.parametrize("framework", ["zephyr", "esp-idf"])
@pytest.mark.parametrize("tflm_api", ["", "y"])
def test_the_framework_is_given_every_source(framework, tflm_api, tmp_path):
    settings = f"-DFRAMEWORK={framework}", f"-DCONFIG_TARN_TFLM_API={tflm_api}"
    run("cmake", "-S", HERE / "stand_ins", "-B", tmp_path, *settings)
    commands = json.loads((tmp_path / "compile_commands.json").read_text())
    layer = ROOT / "integrations/tflm_api/src"
    sources = [*SOURCES, *layer.rglob("*.cc")] if tflm_api else SOURCES
    assert sorted(entry["file"] for entry in commands) == sorted(map(str, sources))
    assert all((f"-I{layer} " in entry["command"]) == bool(tflm_api) for entry in commands)
    assert all(f"-I{ROOT / 'src'} " in entry["command"] for entry in commands)
