"""Each way of installing runs the demo model on a vector back end, and has all that it needs."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

from installs import EXAMPLES, INSTALLS, MODEL, PICTURES, ROOT, VECTOR_BACKENDS, run, run_python

each_way = pytest.mark.parametrize("way", ["cmake", "wheel", "git"])
each_pip_way = pytest.mark.parametrize("way", ["wheel", "git"])


@each_way
def test_the_command_reads_the_digit(way, tmp_path):
    tarn = INSTALLS / way / "bin/tarn"
    run(tarn, "run", MODEL, PICTURES / "digit_7.png", "-o", tmp_path / "scores.npy")
    assert np.load(tmp_path / "scores.npy").argmax() == 7
    assert json.loads(run(tarn, "inspect", MODEL, "--json"))["backend"] in VECTOR_BACKENDS


@each_pip_way
def test_the_package_reads_the_digit(way, seven, tmp_path):
    np.save(tmp_path / "seven.npy", seven)
    program = f"""
import numpy, tarn_ml
interpreter = tarn_ml.Interpreter({str(MODEL)!r})
print(interpreter.run(numpy.load("seven.npy"))[0].argmax(), interpreter.backend, tarn_ml.__file__)
"""
    digit, backend, path = run_python(program, way, cwd=tmp_path).split()
    assert digit == "7"
    assert backend in VECTOR_BACKENDS
    assert path.startswith(str(INSTALLS / way))


@each_pip_way
def test_only_the_systems_own_libraries_come_from_outside(way):
    prefix = (INSTALLS / way).resolve()
    programs = [prefix / "bin/tarn", *prefix.glob("lib/*/*/tarn_ml/*.so")]
    assert len(programs) == 2
    for program in programs:
        # A library that is missing is listed too, as "not found".
        found = re.findall(r"(\S+)\.so\S* => (\S+)", run("ldd", program))
        outside = {name for name, path in found if not Path(path).resolve().is_relative_to(prefix)}
        assert "libc" in outside
        allowed = {
            "libc",
            "libm",
            "libmvec",
            "libstdc++",
            "libgcc_s",
            "libpthread",
            "libdl",
            "librt",
        }
        assert outside <= allowed


@each_pip_way
def test_each_bundled_library_has_its_licence(way):
    licences = INSTALLS / way / "share/tarn/licenses"
    listed = dict(re.findall(r"^(\S+): see (\S+),", (licences / "README.txt").read_text(), re.M))
    bundled = [path.name for path in (INSTALLS / way / "share/tarn/lib").iterdir()]
    assert "libsndfile.so.1" in bundled
    for name in bundled:
        assert "Copyright" in (licences / listed[name]).read_text()
    assert "LESSER GENERAL PUBLIC LICENSE" in (licences / "LGPL-2.1").read_text()
    compiled_in = (licences / "nanobind.txt").read_text()
    assert re.search("Redistribution and use.*Permission is hereby granted", compiled_in, re.S)


@each_way
def test_the_command_decodes_and_resamples_sound(way):
    folder = EXAMPLES / "wake_word"
    files = (
        folder / "hey_tarn.tflite",
        folder / "sample.wav",
        "--front-end",
        folder / "front_end.tflite",
    )
    assert "1 detection" in run(INSTALLS / way / "bin/tarn", "run", *files, "--sample-rate", 16001)


@each_way
def test_the_sources_for_firmware_are_beside_the_command(way):
    share = INSTALLS / way / "share/tarn"
    wanted = run("git", "ls-files", "src", "boards", "LICENSE", cwd=ROOT).split()
    assert [name for name in wanted if not (share / name).is_file()] == []


@each_way
def test_the_command_exports_from_those_sources(way, tmp_path):
    header = INSTALLS / way / "share/tarn/src/tarn/base/status.h"
    header.write_text(header.read_text() + f"// Installed by {way}\n")
    run(INSTALLS / way / "bin/tarn", "export", MODEL, "-o", tmp_path / "model")
    (exported,) = tmp_path.rglob("status.h")
    assert f"// Installed by {way}" in exported.read_text()


def test_every_version_is_the_same():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert version in run(INSTALLS / "cmake/bin/tarn", "--version").split()
    assert run_python("import tarn_ml; print(tarn_ml.__version__)").strip() == version
    assert json.loads((ROOT / "library.json").read_text())["version"] == version
    assert f"\nversion={version}\n" in (ROOT / "library.properties").read_text()
    assert f'version: "{version}"\n' in (ROOT / "idf_component.yml").read_text()
