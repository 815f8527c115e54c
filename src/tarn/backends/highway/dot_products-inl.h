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
  __asm__(".arch_extension dotprod\n sdot %0.4s, %1.16b, %2.16b"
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
