"""The instructions that the ESP32's board emulates, and the assembler's macros for PIE."""

import re
import subprocess
from pathlib import Path

import pytest
from firmware import ROOT, Firmware, emulated, needs, skip_without_compiler


@pytest.fixture(scope="module", params=emulated("esp32", "esp32s3"))
def printed(request: pytest.FixtureRequest) -> str:
    board = Firmware(request.param)
    return board.output_of(board.probe("emulated_instructions"))


def test_an_emulated_instruction_counts_as_one(printed: str) -> None:
    loops = re.findall(r"(\d+) rounds of (.*) take (\d+)", printed)
    assert any("mulsh" in body for _, body, _ in loops)
    for rounds, body, instructions in loops:
        assert int(instructions) == int(rounds) * len(body.split(";")), body


def test_products_have_the_right_high_halves(printed: str) -> None:
    def signed(value: int) -> int:
        return value - (value >> 31 << 32)

    products = re.findall(r"high half of (\d+) \* (\d+) is (\d+) or (-?\d+)", printed)
    assert products
    for a, b, as_unsigned, as_signed in (map(int, product) for product in products):
        assert (as_unsigned, as_signed) == (a * b >> 32, signed(a) * signed(b) >> 32)


def assemble(line: str, folder: Path) -> subprocess.CompletedProcess[str]:
    """Leaves the line in line.o, between two markers."""
    skip_without_compiler("esp32s3")
    (folder / "line.c").write_text(f'asm(".ascii \\"<<<\\"; {line}; .ascii \\">>>\\"");')
    command = [ROOT / "boards/esp32/compiler/compile", "-DTARN_PIE=1", "-c", "line.c"]
    return subprocess.run([*command, "-o", "line.o"], cwd=folder, capture_output=True, text=True)


# The bytes are those that Espressif's assembler gives.
@needs("esp32s3")
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ee.zero.accx", "04 08 25"),
        ("rur.accx_0 a2", "00 20 e3"),
        ("ee.vld.128.ip q7, a15, -2048", "f4 80 f3"),
        ("ee.vld.128.ip q0, a2, 2 * (3 + 5) - 32", "24 7f c3"),
        ("ee.vmulas.s8.accx.ld.ip q5, a9, 496, q6, q3", "9f 9f 8a f6"),
    ],
)
def test_pie_is_encoded_as_espressif_does(line: str, expected: str, tmp_path: Path) -> None:
    done = assemble(line, tmp_path)
    assert done.returncode == 0, done.stderr
    assert b"<<<" + bytes.fromhex(expected) + b">>>" in (tmp_path / "line.o").read_bytes()


@needs("esp32s3")
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ee.vld.128.ip q0, a2, 2048", "out of range"),
        ("ee.vld.128.ip q0, a2, -2064", "out of range"),
        ("ee.vld.128.ip q0, a2, 8", "not a multiple of 16"),
        ("ee.movi.32.a q0, a2, -1", "out of range"),
        ("ee.vld.128.ip q8, a2, 0", "not one of the vector registers"),
        ("ee.vld.128.xp q0, a2, 16", "not one of the address registers"),
        ("ee.vld.128.ip q0, a2", "missing"),
        ("ee.zero.q q0, q1", "too many"),
        ("ee.vzip.8 q1, q1", "written twice"),
    ],
)
def test_a_bad_pie_operand_is_refused(line: str, words: str, tmp_path: Path) -> None:
    done = assemble(line, tmp_path)
    assert done.returncode == 1
    assert words in done.stderr
