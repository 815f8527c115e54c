"""Compiled models in firmware: that they link and run, and what they cost."""

import re
import zlib

import numpy as np
import pytest
from board_cases import DEMO, report
from firmware import Firmware, emulated, needs
from networks import keyword_spotter

from exported_folders import arena_of, call, compile_all, export, self_test_on_m4
from modelkit import layers
from modelkit.graph import Graph
from modelkit.merging import side_by_side
from operator_cases import STATELESS_GENERATORS
from small_models import SEVEN

MOST_START_UP_INSTRUCTIONS = 2000
MOST_SPOTTER_FIRMWARE_BYTES = 52_000


def residual_chain(length):
    graph = Graph()
    x = graph.input((1, 8, 8, 2), "float32")
    for _ in range(length):
        x = layers.binary(graph, "ADD", x, layers.binary(graph, "MUL", x, x))
    return graph.serialize(x)


@needs("cortex-m4")
def test_ram_and_start_up_do_not_grow_with_the_operators(tarn):
    Firmware("cortex-m4").build("runner")
    options = "--compiled", "--target", "cortex-m4"
    short, long = (
        report(tarn, "bench", tarn.write("m.tflite", residual_chain(length)), *options)
        for length in (5, 500)
    )
    assert long["arena_bytes"] == short["arena_bytes"] < 2 * 512 + 64
    assert long["load_instructions"] == short["load_instructions"] <= MOST_START_UP_INSTRUCTIONS


@needs("cortex-m4")
def test_a_keyword_spotter_fits_the_firmware_bound(tarn):
    model = tarn.write("m.tflite", keyword_spotter()[0])
    options = "--compiled", "--target", "cortex-m4", "--plan", "memory", "--small", "--flash"
    weights = 22_016
    used = report(tarn, "inspect", model, *options)["firmware_bytes"]
    assert weights < used <= MOST_SPOTTER_FIRMWARE_BYTES


@pytest.mark.parametrize("target", emulated("cortex-m55", "rv32v", "xtensa", "arc-hs"))
def test_an_export_links_for_each_back_end(tarn, target):
    result = report(tarn, "inspect", DEMO, "--compiled", "--target", target, "--flash")
    (row,) = [row for row in result["targets"] if row["target"] == target]
    assert result["firmware_bytes"] == row["firmware_bytes"] == row["flash_bytes"] > 10_000
    assert row["flash_bytes"] < 200_000


@pytest.mark.parametrize("options", [(), ("--small", "--plan", "memory")], ids=str)
def test_every_operator_finds_its_files(tarn, options):
    seeds = {key: zlib.crc32(str(key).encode()) for key in STATELESS_GENERATORS}
    cases = [STATELESS_GENERATORS[key](np.random.default_rng(seed)) for key, seed in seeds.items()]
    models = [case.model() for case in cases]
    files = tarn.write_case(side_by_side(models), [x for case in cases for x in case.inputs])
    folder = export(tarn, *files, "--compiled", *options)
    # With no --gc-sections, all that any of its files refers to must be there.
    call("c++", *compile_all(list(folder.rglob("*.cc")), "c++"), "-o", folder / "self_test")
    assert "passed" in call(folder / "self_test")


@needs("cortex-m4")
def test_on_a_cortex_m4_the_stated_arena_is_all_the_ram(tarn):
    options = "--compiled", "--target", "cortex-m4", "--plan", "memory", "--small"
    folder = export(tarn, DEMO, SEVEN, *options)
    elf, printed = self_test_on_m4(folder)
    arena = int(re.search(r"kArenaBytes = (\d+)", (folder / "model.h").read_text())[1])
    assert arena == arena_of(tarn, DEMO, *options)
    assert printed == f"self-test passed on the arm-dsp back end, in an arena of {arena} bytes\n"

    objects = [*folder.glob("model*.o"), *folder.glob("tarn/**/*.o")]
    _, data, bss, *_ = call("arm-none-eabi-size", "-t", *objects).splitlines()[-1].split()
    assert int(data) == 0
    assert arena <= int(bss) < arena + 16  # The linker may pad.
    assert not re.search("Compiler|Planner|Importer|kBackend", call("arm-none-eabi-nm", "-C", elf))
