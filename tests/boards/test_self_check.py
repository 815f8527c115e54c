"""The self-check passes on each board, in about a second of a small core's time."""

import struct

MOST_INSTRUCTIONS = 60_000_000
# These have no long multiply and no divider.
SLOWDOWNS = {"cortex-m0": 2, "xtensa": 2}


def assert_self_check_passes(board, folder, least_instructions):
    board.output_of(board.probe("self_check"), folder)
    instructions, stack = struct.unpack("<2Q", (folder / "cost").read_bytes())
    board.skip_without_plugin("counter")
    print(f"{board.target}: {instructions} instructions, {stack} bytes of stack")
    assert least_instructions < instructions < MOST_INSTRUCTIONS * SLOWDOWNS.get(board.target, 1)
    # The micro-kernels run under the frames of a trial, which are larger than a kernel's.
    assert stack <= board.most_stack_bytes + 1024


def test_the_self_check_passes_quickly_on_little_stack(board, tmp_path):
    assert_self_check_passes(board, tmp_path, least_instructions=10_000_000)
