"""The operators and forms that TFLM lacks give the host's results on the boards."""

import numpy as np
import pytest
from firmware import EMULATED

from beyond_tflm_cases import GENERATORS, free_picture_model
from comparison import assert_same

BOARDS = [target for target in ("cortex-m4", "cortex-m55", "esp32s3") if target in EMULATED]


@pytest.mark.parametrize("board", BOARDS, indirect=True)
def test_every_kind(tarn, board):
    for index, (key, generate) in enumerate(GENERATORS.items()):
        case = generate(np.random.default_rng(len(board.target)))
        files, count = tarn.write_case(case.model(), case.inputs), len(case.outputs)
        expected = tarn.outputs(*files, "--backend", "portable", count=count)
        options = ("--target", board.target, *(["--compiled"] if index % 2 else []))
        for got, wanted in zip(tarn.outputs(*files, *options, count=count), expected, strict=True):
            assert_same(got, wanted, f"{key} with {options}")


@pytest.mark.parametrize("board", BOARDS[:1], indirect=True)
def test_an_input_shape_reaches_the_board(tarn, board):
    model, inputs, (expected,) = free_picture_model()
    options = ("--target", board.target, "--input-shape", "2,9,7,3")
    assert_same(tarn.outputs(*tarn.write_case(model, inputs), *options)[0], expected)
