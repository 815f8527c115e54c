"""Every operator in every type: GENERATORS[operator, type label](rng) has .model() and .inputs."""

from functools import partial

import beyond_tflm_cases
import compression_cases
import detection_cases
import elementwise_cases
import layout_cases
import pooling_cases
import recurrent_cases
import signal_cases
import state_cases
import weighted_cases
from random_case import BuiltCase

_QUANTIZED_OR_FLOAT = ("float32", "int8", "uint8", "int16")
_NUMBERS = (*_QUANTIZED_OR_FLOAT, "int32", "int64")
_POOLING = (
    (pooling_cases.pool, ("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"), _QUANTIZED_OR_FLOAT),
    (pooling_cases.reduction, ("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"), _NUMBERS),
    (pooling_cases.reduction, ("REDUCE_ALL", "REDUCE_ANY"), ("bool",)),
    (pooling_cases.arg_extreme, ("ARG_MAX", "ARG_MIN"), (*_NUMBERS, "bool")),
)


def _output_only(case, build, name, dtype):
    return build(case, name, dtype)[0]


# One run of these has no state, so many can be merged into one model.
STATELESS_GENERATORS = {
    **{
        (name, dtype): partial(BuiltCase, _output_only, (build, name, dtype))
        for build, names, dtypes in _POOLING
        for name in names
        for dtype in dtypes
    },
    **weighted_cases.GENERATORS,
    **elementwise_cases.GENERATORS,
    **layout_cases.GENERATORS,
}
GENERATORS = {
    **STATELESS_GENERATORS,
    **state_cases.GENERATORS,
    **recurrent_cases.GENERATORS,
    **signal_cases.GENERATORS,
    **detection_cases.GENERATORS,
    **compression_cases.GENERATORS,
    **beyond_tflm_cases.GENERATORS,
}
