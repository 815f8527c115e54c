"""Every operator in every type gives the host's results on the boards with vector micro-kernels.

Those with state are in test_sequences_on_boards.py.
"""

import zlib

import numpy as np
import pytest
from firmware import on_boards

from comparison import assert_same
from modelkit import reading
from modelkit.merging import side_by_side
from operator_cases import STATELESS_GENERATORS

NAMES = sorted({name for name, _ in STATELESS_GENERATORS})
GROUPS = [NAMES[first : first + 3] for first in range(0, len(NAMES), 3)]


@on_boards("cortex-m4", "cortex-m55", "esp32s3", "rv32v")
@pytest.mark.parametrize("names", GROUPS, ids="-".join)
def test_all_types_give_the_hosts_results(tarn, board, names):
    keys = [key for key in STATELESS_GENERATORS if key[0] in names]
    cases = [
        STATELESS_GENERATORS[key](np.random.default_rng(zlib.crc32(str(key).encode())))
        for key in keys
    ]
    models = [case.model() for case in cases]
    owners = [key for key, m in zip(keys, models, strict=True) for _ in reading.outputs_of(m)]
    files = tarn.write_case(side_by_side(models), [x for case in cases for x in case.inputs])
    expected = tarn.outputs(*files, "--backend", "portable", count=len(owners))
    for options in ((), ("--compiled",)):
        actual = tarn.outputs(*files, "--target", board.target, *options, count=len(owners))
        for key, got, wanted in zip(owners, actual, expected, strict=True):
            assert_same(got, wanted, f"{key} with {options}")
