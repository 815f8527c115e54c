"""Builds the test firmware where the command keeps its own, and runs it."""

import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from targets import EMULATED_TARGETS, UNPACKAGED_EMULATORS

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TARN", ROOT / "build/bin/tarn")).resolve()

_CHOSEN = os.environ.get("BOARDS", "").split() or EMULATED_TARGETS
if unknown := set(_CHOSEN) - set(EMULATED_TARGETS):
    raise SystemExit(f"BOARDS names unknown targets: {' '.join(sorted(unknown))}")

# The chosen targets that nothing here can run, each with the emulator that it lacks.
LINKED_ONLY = {
    target: emulator
    for target, emulator in UNPACKAGED_EMULATORS.items()
    if target in _CHOSEN and not shutil.which(emulator)
}
EMULATED = [
    target for target in EMULATED_TARGETS if target in _CHOSEN and target not in LINKED_ONLY
]

# Only this Clang compiles for these targets, and not every supported system has it.
CLANG_22_TARGETS = ("rv32v", "esp32", "esp32s3")


def emulated(*targets):
    return [target for target in targets if target in EMULATED]


def on_boards(*targets):
    """Gives a test's `board` only these."""
    return pytest.mark.parametrize("board", emulated(*targets), indirect=True)


def needs(target):
    return pytest.mark.skipif(target not in EMULATED, reason=f"BOARDS leaves out {target}")


def skip_unless_emulated(target):
    if target not in EMULATED:
        pytest.skip(f"BOARDS leaves out {target}")


def symbols_of(elf):
    return subprocess.check_output(["nm", "--demangle", elf], text=True)


def skip_without_compiler(target):
    clang = os.environ.get("CLANG") or "clang-22"
    if target in CLANG_22_TARGETS and not shutil.which(clang):
        pytest.skip(f"{target} needs {clang}, which is missing")


class Firmware:
    def __init__(self, target, variant=None, settings=()):
        """A variant is built with its own settings of make's variables, in a folder of its own."""
        self.target = target
        self.settings = settings
        self.most_stack_bytes = 8192 if target == "aarch64" else 4096
        self.folder = BINARY.parent / "firmware" / (f"{target}-{variant}" if variant else target)

    def build(self, goal, *settings):
        """Returns what make printed."""
        skip_without_compiler(self.target)
        # An outer make's settings are not meant for this one.
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "MFLAGS"))}
        out = os.path.relpath(self.folder, ROOT)
        command = ["make", "-s", "-f", "boards/Makefile", f"-j{os.cpu_count()}", "emulator", goal]
        command += [*settings, *self.settings, f"TARGET={self.target}", f"OUT={out}"]
        done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def variable(self, name):
        """The value of one of make's variables."""
        return self.build("value", f"--eval=value: ; @echo $({name})").strip()

    def skip_without_plugin(self, name):
        """Some QEMUs are built without plug-ins. Any other reason for having none is a failure."""
        log = self.folder / f"{name}_plugin.txt"
        why = log.read_text() if log.exists() else ""
        if re.search("unknown option 'plugin'|-plugin: invalid option", why):
            pytest.skip(why)
        assert not why

    def runner(self):
        """The path of the program that the command talks to."""
        self.build("runner")
        return self.folder / "runner.elf"

    def probe(self, name):
        """The path of one of the programs in probes/."""
        elf = self.folder / f"{name}.elf"
        self.build(os.path.relpath(elf, ROOT))
        return elf

    def flash_bytes(self, probe):
        """What an Arm probe takes beyond one that does nothing."""

        def size(name):
            table = subprocess.check_output(["arm-none-eabi-size", self.probe(name)], text=True)
            text, data = table.splitlines()[1].split()[:2]
            return int(text) + int(data)

        return size(probe) - size("silence")

    def lines_for_files(self, probe, folder, files):
        """What a probe prints when it reads "job", in which each file follows its size."""
        (folder / "job").write_bytes(b"".join(struct.pack("<I", len(f)) + f for f in files))
        return self.output_of(self.probe(probe), folder).splitlines()

    def output_of(self, elf, folder=None):
        """What a program that must succeed prints."""
        command = ["sh", self.folder / "emulate", elf]
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            cwd=folder,
        )
        lines = done.stderr.splitlines()
        assert done.returncode == 0, "\n".join(x for x in lines if not x.startswith("ok "))
        return done.stderr
