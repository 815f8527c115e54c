"""A user's CMake project gets tarn::tarn in each of three ways."""

import os
import re

import pytest

from installs import EXAMPLES, HERE, INSTALLS, MODEL, ROOT, VECTOR_BACKENDS, code_blocks, run

FIND_INSTALLED = f"-DCMAKE_PREFIX_PATH={INSTALLS / 'cmake'}"


@pytest.mark.parametrize("way", ["find_package", "add_subdirectory", "FetchContent"])
def test_programs_in_c_and_cxx_read_digits(way, seven, tmp_path):
    copy, build = tmp_path / "tarn", tmp_path / "build"
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    if way == "add_subdirectory":
        run("git", "clone", ROOT, copy)
    settings = {"WAY": way, "COPY": copy, "URL": ROOT, "COMMIT": commit, "EXAMPLES": EXAMPLES}
    run(
        *("cmake", "-S", HERE / "consumer", "-B", build, "-G", "Unix Makefiles", FIND_INSTALLED),
        *(f"-D{name}={value}" for name, value in settings.items()),
        "-DCMAKE_BUILD_TYPE=Release",
        *os.environ.get("CMAKE_ARGS", "").split(),
    )
    cache = (build / "CMakeCache.txt").read_text()
    assert not re.findall(r"^(fmt|nlohmann|CLI11|STB|GTest|Python)\w*", cache, re.M)
    run("cmake", "--build", build)

    seven.tofile(tmp_path / "seven.bin")
    digit, backend = run(build / "from_cxx", MODEL, tmp_path / "seven.bin").split()
    assert digit == "7"
    assert backend in VECTOR_BACKENDS
    assert run(build / "from_tflm", MODEL, tmp_path / "seven.bin") == "7\n"
    printed = run(build / "from_c", MODEL, EXAMPLES / "meter_reader/meter.pgm")
    assert printed.startswith(f"back end {backend},")
    assert printed.endswith("reading 047259\n")

    run("cmake", "--install", build, "--prefix", tmp_path / "users")
    assert not (tmp_path / "users").exists(), "Tarn installed itself with the user's project"


def test_the_manuals_c_program_in_a_project_with_no_cxx(seven, tmp_path):
    (program,) = code_blocks("docs/integration.md", "c")
    (lines,) = (b for b in code_blocks("docs/integration.md", "cmake") if "find_package" in b)
    (tmp_path / "classify.c").write_text(program)
    (tmp_path / "main.c").write_text(f"""
#include <stddef.h>
#include <stdint.h>
int classify(const void* model, size_t model_bytes, const int8_t* pixels);
static const unsigned char model[] = {{{",".join(map(str, MODEL.read_bytes()))}}};
static const int8_t pixels[] = {{{",".join(map(str, seven.ravel()))}}};
int main(void) {{ return classify(model, sizeof model, pixels) != 7; }}
""")
    (tmp_path / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.21)
project(app C)
add_executable(app main.c classify.c)
target_compile_options(app PRIVATE -std=c99 -Wall -Wextra -Wpedantic -Werror)
{lines}
""")
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", FIND_INSTALLED)
    run("cmake", "--build", tmp_path / "build")
    run(tmp_path / "build/app")
