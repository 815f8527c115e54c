// Pieces of the micro-kernels that are whole functions in assembly.
#pragma once

#include "tarn/base/basics.h"

// For a function that is all assembly. GCC would otherwise give even a naked one a stack protector
// or calls to a profiler, which spoil its arguments and write to a frame that it doesn't have.
#if __has_attribute(no_stack_protector)
#define TARN_UNPROTECTED no_stack_protector
#else
#define TARN_UNPROTECTED optimize("no-stack-protector")
#endif
#define TARN_NAKED                                                    \
  __attribute__((naked, noinline, aligned(4), no_instrument_function, \
                 no_profile_instrument_function, TARN_UNPROTECTED))

// For loops whose first round starts their sums, and whose others add to them.
#define TARN_START(sum, inputs, weights) "smuad " sum ", " inputs ", " weights "\n"
#define TARN_ADD(sum, inputs, weights) "smlad " sum ", " inputs ", " weights ", " sum "\n"

// The unrolling of the less common loops. Small code has little of it.
#if TARN_SMALL_CODE
#define TARN_GROUPS "1"
#define TARN_MORE_GROUPS "2"
#else
#define TARN_GROUPS "4"
#define TARN_MORE_GROUPS "8"
#endif

// Finds the entry into a loop at the label 1 that is unrolled `unroll` times, a power of two, as in
// Duff's device. It turns r9 from a number of rounds into the address to jump to, and clobbers r0
// and r1. A round must be `instructions` 32-bit instructions, and the function must be aligned to 4
// bytes, which `adr` takes for granted.
// clang-format off
#define TARN_FIND_ENTRY(unroll, instructions) \
  "rsb r9, r9, #0\n"                          \
  "and r9, r9, #" unroll " - 1\n"             \
  "mov r0, #4 * " instructions "\n"           \
  "adr.w r1, 1f\n"                            \
  "mla r9, r9, r0, r1\n"                      \
  "orr r9, r9, #1\n"
// clang-format on
