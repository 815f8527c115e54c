"""Instructions get the cycles that the table in docs/boards.md gives them."""

import subprocess

import numpy as np
import pytest
from board_cases import report
from firmware import Firmware, needs

from small_models import identity

pytestmark = needs("cortex-m4")

# Each line is an instruction and its cycles. r0 points to 256 zeros on an 8-byte boundary.
SEQUENCES = {
    "nothing": [],
    "arithmetic": [
        ("adds r1, r2, r3", 1),
        ("mul r1, r2, r3", 1),
        ("smlad r1, r2, r3, r1", 1),
        ("smlal r1, r2, r3, r3", 1),
        ("sxtb16 r1, r2, ror #8", 1),
    ],
    "division": [("movs r2, #3", 1), ("sdiv r1, r1, r2", 7), ("udiv r1, r1, r2", 7)],
    "loads in a row": [
        ("ldr r1, [r0]", 2),
        ("ldrsb r2, [r0, r1]", 2),  # Its address comes from the load before.
        ("ldrh r3, [r0], #4", 1),
        ("ldr ip, [r0, #4]", 1),
        ("nop", 1),
        ("ldr r1, [r0]", 2),
    ],
    "stores": [
        ("movs r2, #0", 1),
        ("str r2, [r0, #4]", 1),
        ("strb r2, [r0, r2]", 2),
        ("ldr r1, [r0]", 2),
        ("strh r1, [r0, r2]", 1),
    ],
    "pairs": [
        ("ldr r1, [r0]", 2),
        ("ldrd r2, r3, [r0]", 3),
        ("ldr r1, [r0]", 2),
        ("strd r2, r3, [r0]", 3),
    ],
    "many registers": [
        ("push {r4-r11, lr}", 10),
        ("ldm r0, {r1-r3}", 4),
        ("stm r0!, {r1, r2}", 3),
        ("vpush {d8-d10}", 7),
        ("vldm r0, {s0-s2}", 4),
        ("vstm r0, {s0}", 2),
        ("vpop {d8-d10}", 7),
        ("pop {r4-r11, lr}", 10),
    ],
    "the stack": [
        ("sub sp, #8", 1),
        ("str r0, [sp]", 1 + 1),
        ("str r0, [sp, #4]", 1),
        ("str.w lr, [sp]", 1),
        ("add sp, #8", 1),
    ],
    "a fresh address": [
        ("adds r1, r0, #4", 1),
        ("ldr r2, [r1]", 2 + 1),
        ("cmp r1, #0", 1),
        ("ldr r2, [r1]", 2),
    ],
    "branches": [
        ("movs r1, #1", 1),
        ("beq 1f", 1),
        ("cbz r0, 1f", 1),
        ("ldr r2, [r0]", 2),
        ("bne 1f", 1 + 2),
        ("udf #0", 0),
        ("1: nop", 1),
    ],
    "a table branch": [
        ("movs r1, #0", 1),
        ("tbb [pc, r1]", 3 + 1 + 2),
        (".byte 1, 0", 0),
        ("nop", 1),
    ],
    # Long enough for QEMU's budget of instructions to run out, which splits a block.
    "a loop": [
        ("mov r1, #0x1000000", 1),
        ("1: subs r1, #1", 0x1000000),
        ("bne 1b", 0x1000000 + 2 * (0x1000000 - 1)),
    ],
    # QEMU ends a block at the end of a page, which is no branch.
    "across pages": [("nop", 1), *[("mul r1, r2, r3", 1)] * 600, *[("nop", 1)] * 1200],
    "if-then": [
        ("cmp r0, #0", 1),
        ("ite eq", 0),
        ("ldreq r1, [r0]", 2),  # It is skipped, and costs as if it ran.
        ("movne.w r1, #0", 1),
        ("it ne", 1),
        ("movne r1, #1", 1),
    ],
    "unaligned accesses": [
        ("ldr r1, [r0, #1]", 2 + 2),
        ("ldr r1, [r0, #2]", 1 + 1),
        ("ldrh r1, [r0, #1]", 1 + 1),
        ("ldrh r1, [r0, #2]", 1),
        ("ldrb r1, [r0, #3]", 1),
        ("str r1, [r0, #3]", 1 + 2),
    ],
    "floats": [
        ("vldr s0, [r0]", 2),
        ("vldr s1, [r0, #4]", 1),
        ("vadd.f32 s2, s0, s1", 1),
        ("vmul.f32 s3, s2, s1", 1 + 1),
        ("vfma.f32 s4, s0, s1", 3),
        ("vstr s4, [r0]", 2 + 1),
        ("vdiv.f32 s5, s0, s1", 14),
        ("vsqrt.f32 s6, s0", 14),
        ("vmov r1, s0", 1),
        ("vmov r1, r2, d0", 2),
        ("vldr d1, [r0]", 3),
    ],
}


@pytest.fixture(scope="module")
def probe():
    board = Firmware("cortex-m4")
    board.build("runner")
    return board.probe("input_as_code")


def assemble(folder, lines):
    source = "\n".join([".syntax unified", ".thumb", *lines, "bx lr", ""])
    assembler = ["arm-none-eabi-as", "-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-o", "code.o"]
    subprocess.run(assembler, input=source, text=True, cwd=folder, check=True)
    copier = ["arm-none-eabi-objcopy", "-O", "binary", "code.o", "code.bin"]
    subprocess.run(copier, cwd=folder, check=True)
    return np.fromfile(folder / "code.bin", np.uint8)


@pytest.mark.parametrize("name", SEQUENCES)
def test_a_sequence_costs_the_sum_of_its_timings(tarn, probe, name):
    code = assemble(tarn.folder, [line for line, _ in SEQUENCES[name]])
    model = identity(tarn, code.shape, "uint8")
    result = report(tarn, "bench", model, "code.bin", "--target", "cortex-m4", "--firmware", probe)
    assert result["cycles"] == sum(cycles for _, cycles in SEQUENCES[name])
