"""A write that fails is exit 1, and leaves no partial file and no damaged older one."""

import resource
import stat
import subprocess
from pathlib import Path

import pytest

from small_models import DEMO, SEVEN

WRITERS = {
    "run": ("run", DEMO, SEVEN, "--tensor", "0", "-o"),
    "dump": ("run", DEMO, SEVEN, "--dump"),
    "page": ("inspect", DEMO, "--html"),
    "export": ("export", DEMO, "-o"),
}
each_writer = pytest.mark.parametrize("writer", WRITERS)
needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def run_with_little_room(tarn, *arguments):
    """No file can grow past 500 bytes, as on a disk that fills up."""
    return tarn(
        *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
    )


@each_writer
def test_nothing_is_left_behind(tarn, writer):
    done = run_with_little_room(tarn, *WRITERS[writer], "out")
    assert done.returncode == 1
    assert "cannot write 'out" in done.stderr
    assert contents(tarn.folder) == {}


@each_writer
def test_older_result_is_unharmed(tarn, writer):
    other = [SEVEN.with_name("digit_0.png") if word == SEVEN else word for word in WRITERS[writer]]
    assert tarn(*other, "out", "--plan", "memory").returncode == 0
    before = contents(tarn.folder)
    assert run_with_little_room(tarn, *WRITERS[writer], "out").returncode == 1
    assert contents(tarn.folder) == before


@each_writer
def test_bad_path(tarn, writer):
    tarn.write("file", b"mine")
    done = tarn(*WRITERS[writer], "file/out")
    assert done.returncode == 1
    assert "cannot write 'file" in done.stderr
    assert contents(tarn.folder) == {tarn.folder / "file": b"mine"}


@pytest.mark.parametrize(
    "second", ["absent/b.npy", ".", pytest.param("/dev/full", marks=needs_full_device)]
)
def test_outputs_are_written_together_or_not_at_all(tarn, second):
    tarn.write("a.npy", b"older")
    done = tarn("run", DEMO, SEVEN, "--tensor", 0, "--tensor", 0, "-o", "a.npy", "-o", second)
    assert done.returncode == 1
    assert contents(tarn.folder) == {tarn.folder / "a.npy": b"older"}


@needs_full_device
@pytest.mark.parametrize(
    "arguments", [("run", DEMO, SEVEN), ("inspect", DEMO, "--json"), ("--help",)]
)
def test_full_standard_output(binary, arguments):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([binary, *arguments], stdout=full, stderr=subprocess.PIPE, timeout=60)
    assert done.returncode == 1
    assert b"cannot write" in done.stderr


def test_replaced_file_keeps_its_link_and_its_permissions(tarn):
    real = tarn.folder / tarn.write("real.bin", b"older")
    real.chmod(0o600)
    (tarn.folder / "link.bin").symlink_to(real)
    assert tarn("run", DEMO, SEVEN, "-o", "link.bin").returncode == 0
    assert (len(real.read_bytes()), stat.S_IMODE(real.stat().st_mode)) == (10, 0o600)
