"""Operators that a program names run as they do in the whole library, and only they are linked."""

from collections import namedtuple

import numpy as np
from firmware import on_boards, symbols_of

from operator_cases import GENERATORS
from small_models import DEMO
from stateful_models import FRONT_END, WAKE_WORD

Result = namedtuple("Result", "outcome arena checksum instructions")


def three_ways(board, folder, files):
    """For each file, what probes/named_operators.cc says."""
    lines = board.lines_for_files("named_operators", folder, files)
    results = [Result(outcome, *map(int, rest)) for outcome, *rest in map(str.split, lines)]
    assert len(results) == 3 * len(files)
    return [results[first : first + 3] for first in range(0, len(results), 3)]


@on_boards("cortex-m4", "esp32s3")
def test_each_operator_has_every_micro_kernel_that_it_asks_for(board, tmp_path):
    keys = [(key, seed) for key in GENERATORS for seed in range(3)]
    files = [GENERATORS[key](np.random.default_rng(seed)).model() for key, seed in keys]
    results = three_ways(board, tmp_path, files)
    wrong = []
    for (key, seed), (whole, named, int8) in zip(keys, results, strict=True):
        is_right = whole.outcome != "refused" and named[:3] == whole[:3]
        # An int8 name may refuse another type, but never gives other results.
        may_refuse = key[1] != "int8" or key[0] == "DENSIFY"  # Its layer is a float one.
        is_right &= int8[:3] == whole[:3] or (may_refuse and int8.outcome == "refused")
        if not is_right:
            wrong.append((key, seed, whole, named, int8))
    assert wrong == []


@on_boards("cortex-m4", "esp32s3")
def test_models_take_the_same_instructions_behind_tflms_interface(board, tmp_path):
    files = [path.read_bytes() for path in (DEMO, FRONT_END, WAKE_WORD)]
    for whole, named, _ in three_ways(board, tmp_path, files):
        assert whole.outcome == "ran"
        assert named[:3] == whole[:3]
        assert named.instructions <= 1.005 * whole.instructions


@on_boards("cortex-m4")
def test_a_resolver_links_only_its_operators(board):
    five, every = (symbols_of(board.probe(p)) for p in ("five_operators", "named_operators"))
    assert "tarn::ops::depthwise_convolution" in five
    operators = ("ops::fully_connected", "ops::svdf", "ops::real_fft", "ops::arithmetic")
    features = ("recognise_histories", "join_open_slices", "prepare_custom", "run_tiles")
    for absent in (*operators, *features, "kUint8Layers", "softmax_float"):
        assert absent in every
        assert absent not in five
