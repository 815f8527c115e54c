"""Whatever goes wrong on a board, the command ends, says why, and writes nothing."""

import re
from concurrent.futures import ThreadPoolExecutor

from board_cases import DEMO, MODELS
from firmware import Firmware, needs


def refusal(tarn, board, *options):
    return tarn.refusal(*tarn.write_case(*MODELS["demo"]), "--target", board.target, *options)


def test_a_bad_address_is_reported_with_its_place(tarn, board):
    message = refusal(tarn, board, "--firmware", board.probe("bad_address"))
    assert re.search(r"fault: bad address at pc 0x[0-9a-f]{8}", message)


def test_a_trap_is_reported(tarn, board):
    message = refusal(tarn, board, "--firmware", board.probe("trap"))
    assert "fault: undefined instruction or trap" in message


def test_a_hang_ends_at_the_time_limit(tarn, board):
    message = refusal(tarn, board, "--firmware", board.probe("hang"), "--timeout", "0.3")
    assert "did not finish in 0.3 s" in message


def test_a_missing_reply_is_reported(tarn, board):
    assert "without a reply" in refusal(tarn, board, "--firmware", board.probe("silence"))


def test_a_model_too_large_for_the_board_is_refused(tarn, board):
    message = refusal(tarn, board, "--firmware-arena", 1 << 30)
    assert re.search(r"too large for the board: .* take \d+ bytes, and the board has \d+", message)


@needs("cortex-m4")
def test_two_commands_can_rebuild_the_firmware_at_once(tarn):
    board = Firmware("cortex-m4")
    board.build("runner")
    (board.folder / "runner.elf").unlink()
    (board.folder / "boards/runner/main.cc.o").unlink()
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: tarn("bench", DEMO, "--target", board.target), range(2))
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    assert first.stdout == second.stdout
