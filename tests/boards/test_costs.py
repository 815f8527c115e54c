"""Instructions and stack are counted exactly, and no cost creeps up."""

import re
import shutil

import costs
import load_growth
import pytest
from board_cases import DEMO, report
from firmware import Firmware, emulated, needs

import cases

ALLOWED_GROWTH = 1.02

POOLS_AND_REDUCTIONS = (
    cases.pool("MAX_POOL_2D", "int8", (40, 44, 8), size=2, stride=2),
    cases.pool("MAX_POOL_2D", "int8", (28, 28, 24), size=3, stride=2),
    cases.pool("AVERAGE_POOL_2D", "int8", (40, 44, 8), size=2, stride=2),
    cases.pool("AVERAGE_POOL_2D", "int8", (14, 18, 72), size=3, stride=1),
    cases.reduction("MEAN", "int8", (1, 60, 50, 8), [1, 2]),
    cases.reduction("MEAN", "int8", (24, 30, 40), [2]),
    cases.reduction("REDUCE_MAX", "int8", (24, 30, 40), [1]),
    cases.reduction("SUM", "int16", (1, 120, 56), [1]),
)


def test_known_work_is_measured_exactly(board):
    board.skip_without_plugin("counter")
    output = board.output_of(board.probe("known_costs"))
    assert set(re.findall(r"instructions (\d+)", output)) == {"1000"}
    assert 1024 <= int(re.search(r"stack (\d+)", output)[1]) <= 1024 + 48


@pytest.mark.parametrize("options", [(), ("--plan", "memory", "--row-fed")], ids=["speed", "fed"])
def test_the_profile_accounts_for_the_inference(tarn, board, options):
    options = (DEMO, "--target", board.target, *options)
    result = report(tarn, "bench", *options)
    assert result == report(tarn, "bench", *options)

    keys = ("index", "name", "method", "backend", "reason")
    profiled = [[op[key] for key in keys] for op in result["profile"] if op["index"] >= 0]
    planned = report(tarn, "inspect", *options)["operators"]
    assert profiled == [[op[key] for key in keys] for op in planned]
    total = sum(op["instructions"] for op in result["profile"])
    assert total == pytest.approx(result["instructions"], rel=0.02)

    assert 100 < result["stack_bytes"] <= board.most_stack_bytes
    assert 100 < result["load_stack_bytes"] <= board.most_stack_bytes


@pytest.mark.parametrize("case", POOLS_AND_REDUCTIONS, ids=lambda case: case.name)
def test_the_tuned_back_end_beats_portable(tarn, board, case):
    options = (tarn.write("m.tflite", case.model), "--target", board.target)
    portable = report(tarn, "bench", *options, "--backend", "portable")["instructions"]
    tuned = report(tarn, "bench", *options)["instructions"]
    assert tuned < portable


@pytest.mark.parametrize("target", emulated(*costs.FIGURES))
def test_no_cost_has_grown(tarn, target):
    if target == "cortex-m55" and not shutil.which("clang-22"):
        pytest.skip("the table's cortex-m55 counts are for clang-22, which is missing")
    before = costs.committed(target)
    now = costs.measure(tarn, target)
    assert now.keys() == before.keys(), "the cases have changed: run 'make board-counts'"
    grown = [
        f"{name}, {options}: {figure} went from {old} to {now[name, options][figure]}"
        for (name, options), figures in before.items()
        for figure, old in figures.items()
        if now[name, options][figure] > old * ALLOWED_GROWTH
    ]
    assert not grown, "\n".join([*grown, "If that is meant, run 'make board-counts'."])


@needs("cortex-m4")
@pytest.mark.parametrize("graph", load_growth.GRAPHS, ids=lambda graph: graph.__name__)
def test_loading_grows_near_linearly(tarn, graph):
    Firmware("cortex-m4").build("runner")
    for plan, (hundred, thousand, ten_thousand) in load_growth.measure(tarn, graph).items():
        assert thousand < 25 * hundred, plan
        assert ten_thousand < 15 * thousand, plan
