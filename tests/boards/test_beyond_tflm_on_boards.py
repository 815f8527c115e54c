"""The operators and forms that TFLM lacks give the host's results on the boards."""

import numpy as np
import pytest
from board_checks import assert_as_on_host
from firmware import on_boards

from beyond_tflm_cases import GENERATORS, free_picture_model
from comparison import assert_same


@on_boards("cortex-m4", "cortex-m55", "esp32s3")
@pytest.mark.parametrize("key", GENERATORS, ids=str)
def test_every_kind(tarn, board, key):
    case = GENERATORS[key](np.random.default_rng(len(board.target)))
    compiled = ["--compiled"] if list(GENERATORS).index(key) % 2 else []
    assert_as_on_host(tarn, case.model(), case.inputs, ("--target", board.target, *compiled))


@on_boards("cortex-m4")
def test_an_input_shape_reaches_the_board(tarn, board):
    model, inputs, (expected,) = free_picture_model()
    options = ("--target", board.target, "--input-shape", "2,9,7,3")
    assert_same(tarn.outputs(*tarn.write_case(model, inputs), *options)[0], expected)
