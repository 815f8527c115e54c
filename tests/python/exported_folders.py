"""Exports models, and builds the folders as a user would."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from modelkit import layers
from modelkit.graph import Graph
from modelkit.layers import Window
from modelkit.tensors import Quantization
from small_models import with_first_tensor_named

M4 = ["-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard"]

# All that an MPS2 board needs before the C library's own start-up: vectors, and the FPU turned on.
M4_START = """
extern "C" void _start();
static void reset() {
  *reinterpret_cast<volatile unsigned*>(0xE000ED88) = 0xF << 20;
  _start();
}
extern void* const vectors[] __attribute__((section(".vectors"))) = {
    reinterpret_cast<void*>(0x20010000), reinterpret_cast<void*>(reset)};
"""


def call(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def export(tarn, model, *options):
    done = tarn("export", model, *options, "-o", "my firmware")
    assert done.returncode == 0, done.stderr
    return tarn.folder / "my firmware"


def arena_of(tarn, model, *options):
    return tarn.report("inspect", model, *options)["arena_bytes"]


def compile_all(sources, *compiler):
    """From another folder, and with no include path."""
    objects = [source.with_suffix(".o") for source in sources]
    commands = [(*compiler, "-c", s, "-o", o) for s, o in zip(sources, objects, strict=True)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda command: call(*command), commands))
    return objects


def mixed_model():
    """Two inputs and three outputs of three types, with a name that tries to be code."""
    graph = Graph()
    x, gains = graph.input((1, 12, 12, 3), "float32"), graph.input((3,), "float32")
    y = layers.pool(graph, "AVERAGE_POOL_2D", layers.binary(graph, "MUL", x, gains), Window((3, 3)))
    rounded = layers.quantize(graph, y, "int8", Quantization(0.01))
    model = graph.serialize(y, rounded, layers.arg_extreme(graph, "ARG_MAX", x, 3))
    return with_first_tensor_named(model, b'*/"\n#error escaped\n@NAME@\xff??/\\')


needs_m4 = pytest.mark.skipif(
    not (shutil.which("arm-none-eabi-gcc") and shutil.which("qemu-system-arm")),
    reason="no Arm compiler or emulator",
)


def self_test_on_m4(folder):
    """The firmware, and what it prints on an emulated board."""
    (folder / "start.cc").write_text(M4_START)
    compiler = "arm-none-eabi-gcc", *M4
    objects = compile_all(list(folder.rglob("*.cc")), *compiler, "-Os")
    elf = folder / "self_test.elf"
    call(
        *compiler,
        *objects,
        "--specs=rdimon.specs",
        "-Wl,--section-start=.vectors=0",
        "-lm",
        "-o",
        elf,
    )
    printed = call(
        "qemu-system-arm",
        "-M",
        "mps2-an386",
        "-nographic",
        "-semihosting",
        "-kernel",
        elf,
        stdin=subprocess.DEVNULL,
    )
    return elf, printed
