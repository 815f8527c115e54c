"""What "the same result" means."""

import numpy as np

from tarn_command import OPTION_SETS

FLOAT_TOLERANCE = 1e-4  # Of the largest output's magnitude.


def assert_same(actual, expected, context="", steps=0, float_tolerance=FLOAT_TOLERANCE):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), context
    if expected.dtype.kind == "f":
        largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        allowed = float_tolerance * largest
        np.testing.assert_allclose(actual, expected, rtol=0, atol=allowed, err_msg=context)
    elif steps:
        actual, expected = actual.astype(np.int64), expected.astype(np.int64)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=steps, err_msg=context)
    else:
        np.testing.assert_array_equal(actual, expected, err_msg=context)


def assert_tarn_gives(tarn, model, inputs, expected, *, flags=(), **tolerances):
    """Checks every option set. Whatever the tolerance, their integers must agree exactly."""
    files = [*tarn.write_case(model, inputs), *flags]
    first = None
    for options in OPTION_SETS:
        outputs = tarn.outputs(*files, *options, count=len(expected))
        first = first or outputs
        for index, actual in enumerate(outputs):
            context = (
                f"output {index} of 'tarn run {' '.join([*files, *options])}' in {tarn.folder}"
            )
            assert_same(actual, expected[index], context, **tolerances)
            if actual.dtype.kind != "f":
                assert_same(actual, first[index], f"{context}, against the default options")
