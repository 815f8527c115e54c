"""The self-check passes on each board, in about a second of a small core's time."""

from board_checks import assert_self_check_passes


def test_the_self_check_passes_quickly_on_little_stack(board, tmp_path):
    assert_self_check_passes(board, tmp_path, least_instructions=10_000_000)
