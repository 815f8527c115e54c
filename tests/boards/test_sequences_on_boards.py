"""Models with state, loops and signals give the host's results, step after step."""

import numpy as np
import pytest
from firmware import EMULATED

import compression_cases
import detection_cases
import recurrent_cases
import signal_cases
import state_cases
from comparison import assert_same
from stateful_models import FRONT_END, SPEECH, WAKE_WORD

BOARDS = [target for target in ("cortex-m4", "cortex-m55", "esp32s3") if target in EMULATED]
GENERATORS = {
    **recurrent_cases.GENERATORS,
    **signal_cases.GENERATORS,
    **detection_cases.GENERATORS,
    **compression_cases.GENERATORS,
    **{key: make for key, make in state_cases.GENERATORS.items() if key[1] == "int8"},
}


@pytest.mark.parametrize("board", BOARDS, indirect=True)
@pytest.mark.parametrize("key", GENERATORS, ids=" ".join)
def test_each_operator(tarn, board, key):
    case = GENERATORS[key](np.random.default_rng(len(board.target)))
    files = [*tarn.write_case(case.model(), case.inputs), "--sequence"]
    expected = tarn.outputs(*files, "--backend", "portable", count=len(case.outputs))
    for options in ((), ("--compiled",)):
        actual = tarn.outputs(*files, "--target", board.target, *options, count=len(expected))
        for got, wanted in zip(actual, expected, strict=True):
            assert_same(got, wanted, str(options))


def test_a_recording_gives_the_hosts_scores_on_every_board(tarn, board):
    files = WAKE_WORD, SPEECH, "--front-end", FRONT_END
    assert_same(tarn.outputs(*files, "--target", board.target)[0], tarn.outputs(*files)[0])
