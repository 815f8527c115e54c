"""Whole models on each board: the host's results, in exactly the arena that the host states."""

import pytest
from board_cases import DEMO, MODELS, report
from board_checks import assert_as_on_host

PLANS = (("--plan", "speed"), ("--plan", "memory"))
OTHER_OPTIONS = (
    ("--backend", "portable"),
    ("--plan", "memory", "--row-fed"),
    ("--fast-memory", "1024"),
    ("--compiled", "--plan", "memory", "--row-fed"),
    (
        "--compiled",
        "--fast-memory",
        "1024",
        "--cache-line",
        "32",
        "--bind-inputs",
        "--bind-outputs",
    ),
)
FEW_MODELS = ("demo", "network-int8-0", "network-float32-0")


def possible_on(board, options):
    """The host can't compile for NEON, so there a compiled model takes the portable back end."""
    lacks_backend = "--compiled" in options and board.target == "aarch64"
    return (*options, "--backend", "portable") if lacks_backend else options


def assert_model_as_on_host(tarn, board, name, option_sets):
    on_board = (("--target", board.target, *possible_on(board, each)) for each in option_sets)
    assert_as_on_host(tarn, *MODELS[name], *on_board)


@pytest.mark.parametrize("name", MODELS)
def test_both_plans_give_the_hosts_results(tarn, board, name):
    assert_model_as_on_host(tarn, board, name, [*PLANS, ("--compiled",)])


@pytest.mark.parametrize("name", FEW_MODELS)
def test_other_options_give_the_hosts_results(tarn, board, name):
    assert_model_as_on_host(tarn, board, name, OTHER_OPTIONS)


def test_an_arena_between_the_plans_gives_the_hosts_results(tarn, board):
    sizes = [report(tarn, "inspect", DEMO, "--target", board.target, *plan) for plan in PLANS]
    between = sum(size["arena_bytes"] for size in sizes) // 2
    assert_model_as_on_host(tarn, board, "demo", [("--arena", between)])


@pytest.mark.parametrize("options", [*PLANS, *OTHER_OPTIONS[1:4]], ids=" ".join)
@pytest.mark.parametrize("name", ["demo", "network-int8-1"])
def test_the_stated_arena_is_exact(tarn, board, name, options):
    model, *inputs = tarn.write_case(*MODELS[name])
    options = ("--target", board.target, *possible_on(board, options))
    stated = report(tarn, "inspect", model, *options)
    size = stated["arena_bytes"]

    measured = report(tarn, "bench", model, *options, "--firmware-arena", size)
    assert (measured["arena_bytes"], measured["backend"]) == (size, stated["backend"])

    done = tarn("run", model, *inputs, *options, "--firmware-arena", size - 1)
    assert done.returncode == 1
    assert f"on {board.target}: the arena is too small: it has {size - 1} bytes" in done.stderr
    assert done.stderr.endswith(f"needs {size}\n")
