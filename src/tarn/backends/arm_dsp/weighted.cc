// The offers for weighted sums.
#include "tarn/backends/arm_dsp/weighted.h"

#include "tarn/backends/arm_dsp/offers.h"
#include "tarn/backends/portable/loops.h"

namespace tarn::arm_dsp {

constexpr const char* kOnlyIntegers = "the DSP extension has no float instructions";

Offer<MatmulLoops> offer_matmul(const MatmulKind& kind) {
  static constexpr MatmulLoops kWidened{TARN_LOOP(ARM_DSP, multiply_widened),
                                        TARN_LOOP(ARM_DSP, gather_widened),
                                        Lane::kI16,
                                        4,
                                        2,
                                        0,
                                        0,
                                        0,
                                        nullptr};
  static constexpr MatmulLoops kUnwidened{TARN_LOOP(ARM_DSP, multiply_unwidened),
                                          portable::gather<int8_t>,
                                          Lane::kI8,
                                          1,
                                          1,
                                          0,
                                          0,
                                          0,
                                          nullptr};
  if (kind.element != Lane::kI8) return {nullptr, kOnlyIntegers};
  return {kind.pixels > 1 ? &kWidened : &kUnwidened};
}

Offer<DepthwiseLoop> offer_depthwise(const DepthwiseKind& kind) {
  static constexpr DepthwiseLoop kLoop{TARN_LOOP(ARM_DSP, convolve)};
  if (kind.element != Lane::kI8) return {nullptr, kOnlyIntegers};
  return {has_operator(Builtin::kDepthwiseConv2d) ? &kLoop : nullptr};
}

}  // namespace tarn::arm_dsp
