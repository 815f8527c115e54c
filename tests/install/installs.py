"""Where tools/check-installs put things, and how to run them."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HERE = ROOT / "tests/install"
EXAMPLES = ROOT / "examples"
MODEL = EXAMPLES / "digit_reader/digit_reader.tflite"
PICTURES = EXAMPLES / "digit_reader/pictures"

if "TARN_INSTALLS" not in os.environ:
    raise SystemExit("these tests need an installed Tarn: run tools/check-installs")
# It holds the prefixes cmake/, wheel/ and git/.
INSTALLS = Path(os.environ["TARN_INSTALLS"])

VECTOR_BACKENDS = ("avx512", "avx2", "sse4", "neon")


def attempt(*command, cwd=INSTALLS, timeout=900, **variables):
    # What runs here must find Tarn by itself, and an outer make's settings are not meant for it.
    hidden = ("PYTHONPATH", "MAKEFLAGS", "MFLAGS")
    environment = {k: v for k, v in os.environ.items() if k not in hidden} | variables
    return subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )


def run(*command, **settings):
    """What a command that must succeed prints."""
    done = attempt(*command, **settings)
    assert done.returncode == 0, f"{done.args}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def run_python(program, way="wheel", **settings):
    """In a process of its own, which must end cleanly and in silence."""
    done = attempt(INSTALLS / way / "bin/python", "-c", program, timeout=120, **settings)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def run_example(name, block, folder):
    """Runs a block of shell from an example's README, with `folder` as the project's root."""
    for part in ("CMakeLists.txt", "boards", "cmake", "examples", "src"):
        (folder / part).symlink_to(ROOT / part)
    commands = code_blocks(f"examples/{name}/README.md", "sh")[block]
    return run("sh", "-ec", commands, cwd=folder, CXX="", CXXFLAGS="")
