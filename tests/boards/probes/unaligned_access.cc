// Makes the unaligned access that the first byte of the file "job" selects. Silicon faults on each.
#include "common/console.h"

int tarn::board::firmware_main() {
  uint8_t kind = 0;
  if (!read(open_to_read("job"), &kind, 1)) fail("there is no job");
  [[maybe_unused]] uint8_t* const odd = static_cast<uint8_t*>(free_memory().data) + 1;
#define TARN_ACCESS(code, instruction, ...) \
  if (kind == (code)) __asm__ volatile(instruction : : "r"(odd) : "memory", __VA_ARGS__)
#if defined(__arm__) && __ARM_ARCH == 6
  TARN_ACCESS(0, "ldr r2, [%0]", "r2");
#elif defined(__arm__)
  TARN_ACCESS(0, "ldrd r2, r3, [%0]", "r2", "r3");
  TARN_ACCESS(1, "ldm %0, {r2, r3}", "r2", "r3");
  TARN_ACCESS(2, "vldr s0, [%0]", "s0");
  TARN_ACCESS(3, "vstm %0, {s0, s1}", "s0");
#ifdef __ARM_FEATURE_MVE
  TARN_ACCESS(4, "vldrw.u32 q0, [%0]", "q0");
  TARN_ACCESS(5, "vstrh.16 q0, [%0]", "q0");
  TARN_ACCESS(6, "vld20.8 {q0, q1}, [%0]", "q0", "q1");
#endif
#elif defined(__riscv)
  TARN_ACCESS(0, "lw t0, 0(%0)", "t0");
  TARN_ACCESS(1, "sh t0, 0(%0)", "t0");
  TARN_ACCESS(2, "mv a5, %0\n c.lw a4, 0(a5)", "a4", "a5");
#ifdef __riscv_vector
  TARN_ACCESS(3, "vsetivli zero, 2, e32, m1, ta, ma\n vle32.v v8, (%0)", "v8");
#endif
#elif defined(__XTENSA__)
  TARN_ACCESS(0, "l32i a8, %0, 0", "a8");
#endif
  print("it was allowed\n");
  return 0;
}
