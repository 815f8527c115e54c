"""The cores, compilers and flags that users build Tarn with."""

import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from firmware import Firmware, skip_unless_emulated

from exported_folders import call, compile_all

# Each has the board that runs it, and the flags that select it.
CORES = {
    "m4": ("cortex-m4", "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard -mthumb"),
    "m4soft": ("cortex-m4", "-mcpu=cortex-m4 -mfloat-abi=soft -mthumb"),
    "m55": ("cortex-m55", "-mcpu=cortex-m55 -mfloat-abi=hard -mthumb"),
    "host": (None, ""),
}

FLAGS = {
    "O0": "-O0",
    "traced": "-Og -finstrument-functions",
    "protected": "-O2 -fstack-protector-all -fno-omit-frame-pointer",
    "lto": "-Os -flto",
    "O3": "-O3",
    # Clang defines no macro for these.
    "unsafe": "-O2 -funsafe-math-optimizations -ffp-contract=fast",
    "Ofast": "-Ofast",
}

COMPILERS = ("gcc", "clang")

# Both boards have 4 MiB at 0x21000000. The C library's own start-up would move the stack elsewhere.
START = """
#include <stdlib.h>
extern "C" void initialise_monitor_handles();
extern "C" void __libc_init_array();
int main();
__attribute__((noinline)) static void start() {
  initialise_monitor_handles();
  __libc_init_array();
  exit(main());
}
static void reset() {
  *reinterpret_cast<volatile unsigned*>(0xE000ED88) = 0xF << 20;  // Turns the FPU on.
  start();
}
extern void* const vectors[] __attribute__((used, section(".vectors"))) = {
    reinterpret_cast<void*>(0x21400000), reinterpret_cast<void*>(reset)};
"""


@cache
def _clang():
    """The one that boards/ chooses."""
    return Firmware("cortex-m4").variable("CLANG")


@dataclass(frozen=True)
class Toolchain:
    core: str
    compiler: str
    flags: str

    @property
    def name(self):
        return f"{self.core}-{self.compiler}-{self.flags}"

    @property
    def target(self):
        return CORES[self.core][0]

    def skip_if_missing(self):
        if self.target is not None:
            skip_unless_emulated(self.target)
        if self.compiler == "clang" and not _clang():
            pytest.skip("there is no Clang 19 or later")

    def firmware(self):
        """For the programs that boards/Makefile builds."""
        settings = [
            f"CPU={CORES[self.core][1]}",
            f"COMPILER={' '.join(self._compiler())}",
            f"TARN_FIRMWARE_FLAGS={FLAGS[self.flags]} -g0",
            f"TARN_LINK_FLAGS={' '.join(self._link_flags())}",
        ]
        return Firmware(self.target, self.name, settings)

    def build(self, folder):
        """A program of every source in the folder, linked with the C library alone."""
        program = folder / "program"
        if self.target is None:
            linker = [*self._compiler(), *FLAGS[self.flags].split()]
        else:
            (folder / "start.cc").write_text(START)
            linker = ["arm-none-eabi-gcc", *CORES[self.core][1].split(), *self._link_flags()]
            linker += ["--specs=rdimon.specs", "-Wl,--section-start=.vectors=0,-u,vectors"]
            linker += ["-Wl,-Ttext-segment=0x21000000"]
        flags = ["-std=c++17", "-fno-exceptions", *FLAGS[self.flags].split()]
        objects = compile_all(sorted(folder.rglob("*.cc")), *self._compiler(), *flags)
        call(*linker, *objects, "-lm", "-o", program)
        return program

    def output_of(self, program):
        """What it prints, in the folder where it lies."""
        command = [program]
        if self.target is not None:
            board = Firmware(self.target)
            board.build("emulator")
            command = ["sh", board.folder / "emulate", program]
        return call(*command, cwd=program.parent, stdin=subprocess.DEVNULL)

    def _compiler(self):
        if self.target is None:
            return ["g++"] if self.compiler == "gcc" else [_clang(), "--driver-mode=g++"]
        cpu = CORES[self.core][1]
        if self.compiler == "gcc":
            return ["arm-none-eabi-gcc", *cpu.split()]
        return Firmware("cortex-m4", self.name, [f"CPU={cpu}"]).variable("ARM_CLANG").split()

    def _link_flags(self):
        """GCC links for every board."""
        if self.compiler == "gcc":
            return FLAGS[self.flags].split()
        if self.flags != "lto":
            return []
        libraries = Path(call(_clang(), "-print-resource-dir").strip()).parents[1]
        return ["-fno-use-linker-plugin", f"-Wl,-plugin,{libraries / 'LLVMgold.so'}"]
