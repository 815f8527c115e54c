// Which instruction sets Highway compiles for. It must come before any Highway header.
#pragma once

#ifndef HWY_DISABLED_TARGETS
// The loops keep vectors in arrays, which scalable vectors don't allow, and sets before SSE4 lack
// the multiplies that they are built on.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

// Highway always compiles a baseline too. The portable back end stands in for it where it is not
// one of these.
#define TARN_HAS_VECTORS                       \
  ((HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4) || \
   (HWY_ARCH_ARM_A64 && !HWY_HAVE_SCALABLE && HWY_TARGET < HWY_EMU128))
