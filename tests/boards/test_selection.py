"""A select function in a constant expression, as a model that was compiled on a host uses it."""

import re
import shlex
import subprocess

import pytest
from firmware import ROOT, needs

pytestmark = needs("cortex-m4")

SOURCES = ROOT / "src"
COMPILER = shlex.split(
    "arm-none-eabi-gcc -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard -mthumb -std=c++17 -Os "
    "-fno-exceptions -fno-rtti -ffunction-sections -fdata-sections -Wall -Wextra -Wshadow -Werror "
    # With this, GCC takes no comparison of an address with null as a constant.
    "-fno-delete-null-pointer-checks"
)

# For each family, a kind that every back end takes.
KINDS = {
    "fold": "FoldOp::kMax, Lane::kI8, Lane::kI8",
    "map": "MapOp::kDivide, Lane::kI32, Lane::kI8",
    "search": "FoldOp::kMax, Lane::kI8",
    "binary": "BinaryOp::kAdd, Lane::kI8",
    "matmul": "Lane::kI8, 16, 16, 16, false",
    "depthwise": "Lane::kI8, 9, 1",
    "signal": "SignalOp::kFir, Lane::kI8",
    "unary": "UnaryOp::kClamp, Lane::kI8, Lane::kI8",
}
HEADERS = sorted(
    (header.parent.name, family)
    for family in KINDS
    for header in SOURCES.glob(f"tarn/backends/*/{family}.h")
)


def files_reached_from(header):
    """By following includes, and from each header to the source of the same name."""
    reached, pending = set(), [header]
    while pending:
        path = pending.pop()
        if path in reached:
            continue
        reached.add(path)
        included = re.findall(r'#include "(tarn/.*)"', path.read_text())
        pending += [SOURCES / name for name in included]
        if path.with_suffix(".cc").exists():
            pending.append(path.with_suffix(".cc"))
    return reached


def link(folder, backend, family, *flags, models=1):
    """The symbols of a firmware in which each of `models` files selects the same micro-kernel."""
    header = f"tarn/backends/{backend}/{family}.h"
    sources = [path for path in files_reached_from(SOURCES / header) if path.suffix == ".cc"]
    for model in range(models):
        sources.append(folder / f"model{model}.cc")
        sources[-1].write_text(f"""
            #include "{header}"
            using namespace tarn;
            extern "C" constexpr const void* kDispatch{model}[] = {{
                {backend}::select_{family}({{{KINDS[family]}}}).loops}};
        """)
    elf = folder / "firmware.elf"
    roots = [f"-Wl,--require-defined=kDispatch{model}" for model in range(models)]
    options = ["-nostartfiles", "-Wl,--entry=0", *roots, *flags, "-lm"]
    subprocess.run([*COMPILER, f"-I{SOURCES}", *sources, *options, "-o", elf], check=True)
    symbols = subprocess.check_output(["arm-none-eabi-nm", "-C", elf], text=True)
    return [line.split(maxsplit=2)[-1] for line in symbols.splitlines()]


@pytest.mark.parametrize(("backend", "family"), HEADERS)
def test_a_family_links_without_the_others(tmp_path, backend, family):
    reached = files_reached_from(SOURCES / f"tarn/backends/{backend}/{family}.h")
    assert {path.stem for path in reached} & {*KINDS, "backend", "registry"} == {family}
    assert any("tarn::" in symbol for symbol in link(tmp_path, backend, family))


@pytest.mark.parametrize(
    ("backend", "family", "pattern", "chosen"),
    [
        ("portable", "fold", r"portable::reduce<", "(tarn::FoldOp)0, signed char, signed char>"),
        ("portable", "unary", r"portable::apply_function<", "(tarn::UnaryOp)0, signed char"),
        ("arm_dsp", "map", r"arm_dsp::(divide|requantize)<", "divide<long, signed char>"),
        ("arm_dsp", "binary", r"arm_dsp::(combine|choose)<", "<(tarn::BinaryOp)0, signed char>"),
        ("arm_dsp", "binary", r"portable::combine<", "<(tarn::BinaryOp)0, signed char"),
        (
            "arm_dsp",
            "matmul",
            r"arm_dsp::multiply_(pairs|packed|int16|floats)",
            "pairs<signed char>",
        ),
        ("arm_dsp", "depthwise", r"arm_dsp::convolve<", "convolve<signed char>"),
    ],
)
def test_two_models_link_one_copy_of_only_their_choice(tmp_path, backend, family, pattern, chosen):
    symbols = link(tmp_path, backend, family, "-Wl,--gc-sections", models=2)
    (micro_kernel,) = [name for name in symbols if re.match(rf"(void )?tarn::{pattern}.*\)$", name)]
    assert chosen in micro_kernel
    assert not any("select_" in name or "kLinkedEntries" in name for name in symbols)
