"""What many of the tests require of a board."""

import re
import struct

from comparison import assert_same
from modelkit import reading

MOST_SELF_CHECK_INSTRUCTIONS = 60_000_000
# These have no long multiply and no divider.
SLOWDOWNS = {"cortex-m0": 2, "xtensa": 2}


def assert_self_check_passes(board, folder, least_instructions):
    board.output_of(board.probe("self_check"), folder)
    instructions, stack = struct.unpack("<2Q", (folder / "cost").read_bytes())
    board.skip_without_plugin("counter")
    print(f"{board.target}: {instructions} instructions, {stack} bytes of stack")
    most = MOST_SELF_CHECK_INSTRUCTIONS * SLOWDOWNS.get(board.target, 1)
    assert least_instructions < instructions < most
    # The micro-kernels run under the frames of a trial, which are larger than a kernel's.
    assert stack <= board.most_stack_bytes + 1024


def assert_loops_agree(board, *settings):
    board.build("kernel_tests", *settings)
    output = board.output_of(board.folder / "kernel_tests.elf")
    verdict = r"^[1-9]\d* micro-kernels agree with the portable ones, and 0 don't$"
    assert re.search(verdict, output, re.M)


def assert_as_on_host(tarn, model, inputs, *option_sets, flags=()):
    """Each set of options gives what the host's portable back end does. `flags` are for both."""
    files = [*tarn.write_case(model, inputs), *flags]
    count = len(reading.outputs_of(model))
    expected = tarn.outputs(*files, "--backend", "portable", count=count)
    for options in option_sets:
        actual = tarn.outputs(*files, *options, count=count)
        for index, (got, wanted) in enumerate(zip(actual, expected, strict=True)):
            assert_same(got, wanted, f"output {index} with {options}")
