// The instructions that multiply four pairs of bytes and add them to a 32-bit lane: VNNI's
// VPDPBUSD, and Arm's SDOT. They are in assembly, so that the processors which have them don't need
// one more copy of the whole back end.
#if defined(TARN_HIGHWAY_DOT_PRODUCTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TARN_HIGHWAY_DOT_PRODUCTS_INL_H
#undef TARN_HIGHWAY_DOT_PRODUCTS_INL_H
#else
#define TARN_HIGHWAY_DOT_PRODUCTS_INL_H
#endif

#include "tarn/backends/highway/vectors-inl.h"

#if TARN_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tarn::highway::HWY_NAMESPACE {

// Whether any processor has them beside this instruction set.
constexpr bool kMayHaveDotProducts = HWY_TARGET != HWY_SSE4;

// x86 takes unsigned inputs. Weights are signed everywhere.
using DotInput = Select<HWY_ARCH_X86 != 0, uint8_t, int8_t>;

template <class V32, class Inputs, class Weights>
HWY_INLINE V32 add_dot_products(V32 sum, Inputs x, Weights w) {
#if !HWY_ARCH_X86
  // An assembler refuses SDOT by name unless the whole file is for a processor that has it.
  __asm__(
      ".ifndef .Ltarn_v0\n"
      ".irp n, "
      "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      ".set .Ltarn_v\\n, \\n\n .endr\n .endif\n"
      ".inst 0x4E809400 | (.Ltarn_%2 << 16) | (.Ltarn_%1 << 5) | .Ltarn_%0"
      : "+w"(sum.raw)
      : "w"(x.raw), "w"(w.raw));
#elif HWY_TARGET <= HWY_AVX3
  __asm__("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(w.raw));
#else
  __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(x.raw), "x"(w.raw));
#endif
  return sum;
}

}  // namespace tarn::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // TARN_HAS_VECTORS
#endif  // The toggle.
