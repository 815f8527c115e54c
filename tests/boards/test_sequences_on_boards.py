"""Models with state, loops and signals give the host's results, step after step."""

import numpy as np
import pytest
from board_checks import assert_as_on_host
from firmware import on_boards

import compression_cases
import detection_cases
import recurrent_cases
import signal_cases
import state_cases
from comparison import assert_same
from stateful_models import FRONT_END, SPEECH, WAKE_WORD

GENERATORS = {
    **recurrent_cases.GENERATORS,
    **signal_cases.GENERATORS,
    **detection_cases.GENERATORS,
    **compression_cases.GENERATORS,
    **{key: make for key, make in state_cases.GENERATORS.items() if key[1] == "int8"},
}


@on_boards("cortex-m4", "cortex-m55", "esp32s3")
@pytest.mark.parametrize("key", GENERATORS, ids=" ".join)
def test_each_operator(tarn, board, key):
    case = GENERATORS[key](np.random.default_rng(len(board.target)))
    loaded, compiled = ("--target", board.target), ("--target", board.target, "--compiled")
    assert_as_on_host(tarn, case.model(), case.inputs, loaded, compiled, flags=["--sequence"])


def test_a_recording_gives_the_hosts_scores_on_every_board(tarn, board):
    files = WAKE_WORD, SPEECH, "--front-end", FRONT_END
    assert_same(tarn.outputs(*files, "--target", board.target)[0], tarn.outputs(*files)[0])
