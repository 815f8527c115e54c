"""The folder that `tarn export --compiled` writes, compiled and run as a user would."""

import os
import re
import shutil
import subprocess

import pytest

from exported_folders import (
    M4,
    arena_of,
    call,
    compile_all,
    export,
    mixed_model,
)
from small_models import DEMO

TWO_MODELS_CMAKE = """
cmake_minimum_required(VERSION 3.13)
project(both LANGUAGES CXX)
add_subdirectory(digits)
add_subdirectory(sensor)
add_executable(both main.cc)
target_link_libraries(both PRIVATE digits sensor)
"""

TWO_MODELS_MAIN = """
#include <algorithm>
#include <cstdio>

#include "digits.h"
#include "sensor.h"

uint8_t arena[std::max(digits::kSharedArenaBytes, sensor::kSharedArenaBytes) + 1];
float gains[3];

int main() {
  tarn::Interpreter first;
  tarn::Interpreter second;
  const tarn::Memory odd{arena + 1, sizeof arena - 1};
  puts(digits::load(first, {arena, digits::kSharedArenaBytes - 1}).message());
  puts(sensor::load(second, odd, {}).message());
  tarn::Status status = digits::load(first, odd);
  if (status.ok()) status = sensor::load(second, odd);
  if (status.ok()) status = second.bind_input(1, gains, sizeof gains);
  for (int round = 0; round < 2; ++round) {
    if (status.ok()) status = digits::self_test(first);
    if (status.ok()) status = sensor::self_test(second);
  }
  printf("%s %zu\\n", status.ok() ? "passed" : status.message(), first.arena_bytes());
  return second.bytes_moved() > 0 ? 0 : 1;
}
"""


def export_two(tarn, *sensor_options):
    sensor = tarn.write("m.tflite", mixed_model())
    for name, model, options in (("digits", DEMO, ()), ("sensor", sensor, sensor_options)):
        done = tarn("export", model, "--compiled", "-o", name, "--name", name, *options)
        assert done.returncode == 0, done.stderr
    (tarn.folder / "CMakeLists.txt").write_text(TWO_MODELS_CMAKE)
    (tarn.folder / "main.cc").write_text(TWO_MODELS_MAIN)


def test_two_models_share_a_runtime_and_an_arena(tarn):
    export_two(
        tarn,
        "--row-fed",
        "--bind-inputs",
        "--fast-memory",
        1024,
        "--slow-memory-cycles",
        1000,
        "--cache-line",
        32,
    )
    build = tarn.folder / "build"
    call("cmake", "-S", tarn.folder, "-B", build, "-DCMAKE_CXX_FLAGS=-O0 -Wall -Wextra -Werror")
    call("cmake", "--build", build, "-j", str(os.cpu_count()))
    assert len(list(build.rglob("executor.cc.o"))) == 1

    arena = arena_of(tarn, DEMO, "--compiled", "--backend", "portable")
    assert call(build / "both").splitlines() == [
        f"the arena is too small: it has {arena - 1} bytes, and the compiled model needs {arena}",
        "a fast bank is smaller than the one that the model was compiled for, or misaligned",
        f"passed {arena}",
    ]


def test_models_for_different_runtimes_are_refused(tarn):
    export_two(tarn, "--small")
    done = subprocess.run(["cmake", "-S", ".", "-B", "b"], cwd=tarn.folder, capture_output=True)
    assert done.returncode != 0
    assert b"sensor can't share a runtime" in done.stderr

    # Without CMake, the linker misses the other runtime's function.
    sources = [tarn.folder / "sensor/sensor.cc", tarn.folder / "digits/tarn/runtime_id.cc"]
    symbols = call("nm", "-C", *compile_all(sources, "c++"))
    (needed,) = re.findall(r"U tarn::exported_with_runtime_(\w+)", symbols)
    (defined,) = re.findall(r"T tarn::exported_with_runtime_(\w+)", symbols)
    assert needed != defined


def test_it_holds_neither_the_compiler_nor_unused_kernels(tarn):
    folder = export(tarn, DEMO)
    export(tarn, DEMO, "--compiled", "--target", "cortex-m55")
    sources = {str(path.relative_to(folder / "tarn")) for path in folder.glob("tarn/**/*.cc")}
    assert {"runtime/executor.cc", "backends/helium/matmul.cc"} <= sources
    unwanted = "compiler/|load|arm_dsp|rvv|backend.cc|tile_pipeline|resize"
    assert [path for path in sources if re.search(unwanted, path)] == []
    assert b"TFL3".hex() not in "".join(
        re.findall("0x(..)", (folder / "model_data.cc").read_text())
    )


@pytest.mark.parametrize(
    ("options", "compiler", "words"),
    [
        (("--target", "cortex-m4"), ["c++"], "compiled for cortex-m4"),
        (("--target", "cortex-m55"), ["arm-none-eabi-gcc", *M4], "compiled for cortex-m55"),
        ((), ["arm-none-eabi-gcc", *M4], "compiled for a host"),
        (("--backend", "portable"), ["arm-none-eabi-gcc", *M4], None),
        ((), ["c++", "-DTARN_SMALL_CODE=1"], "with or without --small"),
        ((), ["c++", "-DTARN_TYPES=Type::kInt8"], "remove the TARN_ options"),
    ],
)
def test_it_refuses_to_compile_with_the_wrong_flags(tarn, options, compiler, words):
    if not shutil.which(compiler[0]):
        pytest.skip(f"there is no {compiler[0]}")
    source = export(tarn, DEMO, "--compiled", *options) / "model.cc"
    done = subprocess.run([*compiler, "-fsyntax-only", source], capture_output=True, text=True)
    assert (done.returncode != 0) == bool(words), done.stderr
    assert (words or "") in done.stderr


def test_a_back_end_that_the_host_lacks_is_wrong_usage(tarn):
    done = tarn("export", DEMO, "--compiled", "--target", "aarch64", "-o", "out")
    assert (done.returncode, list(tarn.folder.iterdir())) == (2, [])
    assert "--backend portable" in done.stderr
