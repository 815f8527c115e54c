"""Tarn works with the flags that users build it with.

`make test-variants` tries every program with every toolchain, and `make test-boards` a sample.
"""

import itertools
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from board_checks import assert_loops_agree
from sensitive_model import BROKEN, INPUTS, MODEL
from toolchains import COMPILERS, CORES, FLAGS, Toolchain

from comparison import assert_same
from exported_folders import export
from modelkit import reading

# Between them, these have every core, compiler and set of flags, and those that have found a fault.
SAMPLE = {
    "kernels": (
        "m55-gcc-Ofast",
        "m55-clang-O3",
        "m55-clang-traced",
        "m4-gcc-protected",
        "m4-clang-O0",
    ),
    "loaded": ("m55-clang-Ofast", "m4-gcc-lto"),
    "compiled": (
        "m4-clang-unsafe",
        "m4soft-gcc-traced",
        "host-gcc-Ofast",
        "m55-gcc-O3",
        "m55-gcc-lto",
        "m55-gcc-protected",
    ),
}


def toolchains_for(program):
    if os.environ.get("VARIANTS"):
        parts = itertools.product(CORES, COMPILERS, FLAGS)
    else:
        parts = (name.split("-") for name in SAMPLE[program])
    return [Toolchain(*three) for three in parts]


@pytest.mark.parametrize(
    "toolchain", [t for t in toolchains_for("kernels") if t.target], ids=lambda t: t.name
)
def test_kernels(toolchain):
    toolchain.skip_if_missing()
    assert_loops_agree(toolchain.firmware())


@pytest.mark.parametrize(
    ("form", "toolchain"),
    [
        pytest.param(form, toolchain, id=f"{form}-{toolchain.name}")
        for form in ("loaded", "compiled")
        for toolchain in toolchains_for(form)
    ],
)
def test_an_exported_model(tarn, form, toolchain):
    toolchain.skip_if_missing()
    files = tarn.write_case(MODEL, INPUTS)
    options = ["--name", "model"]
    if form == "compiled":
        options += ["--compiled", *(["--target", toolchain.target] if toolchain.target else [])]
    folder = export(tarn, *files, *options)
    main = Path(__file__).with_name("exported_main.cc.in")
    shutil.copy(main, folder / "self_test_main.cc")
    (folder / "inputs").write_bytes(b"".join(x.tobytes() for x in INPUTS))
    (folder / "broken").write_bytes(b"".join(file for file, _ in BROKEN))

    printed = toolchain.output_of(toolchain.build(folder))

    with (folder / "outputs").open("rb") as outputs:
        for i, wanted in enumerate(tarn.outputs(*files, count=len(reading.outputs_of(MODEL)))):
            got = np.frombuffer(outputs.read(wanted.nbytes), wanted.dtype).reshape(wanted.shape)
            assert_same(got, wanted, f"output {i}")
    if form == "loaded":
        for message, (_, cause) in zip(printed.splitlines(), BROKEN, strict=True):
            assert cause in message
