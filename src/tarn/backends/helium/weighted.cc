// The offers for weighted sums.
#include "tarn/backends/helium/weighted.h"

#include "tarn/backends/helium/offers.h"
#include "tarn/backends/portable/loops.h"

namespace tarn::helium {

Offer<MatmulLoops> offer_matmul(const MatmulKind& kind) {
  static constexpr MatmulLoops kInt8{TARN_LOOP(HELIUM, multiply_int8),
                                     TARN_LOOP(HELIUM, gather<int8_t>),
                                     Lane::kI8,
                                     1,
                                     2,
                                     0,
                                     0,
                                     0,
                                     nullptr,
                                     TARN_LOOP(HELIUM, fold_bias)};
  static constexpr MatmulLoops kFloat{TARN_LOOP(HELIUM, multiply_floats),
                                      TARN_LOOP(HELIUM, gather<float>),
                                      Lane::kF32,
                                      1,
                                      1,
                                      0,
                                      0,
                                      0,
                                      nullptr};
  if (kind.element == Lane::kF32) return {has_type(Type::kFloat32) ? &kFloat : nullptr};
  if (!kind.constant_weights) return {nullptr, "the vector loop needs constant weights"};
  return {&kInt8};
}

Offer<DepthwiseLoop> offer_depthwise(const DepthwiseKind& kind) {
  static constexpr DepthwiseLoop kInt8{TARN_LOOP(HELIUM, convolve_int8)};
  static constexpr DepthwiseLoop kFloat{TARN_LOOP(HELIUM, convolve_floats)};
  if (!has_operator(Builtin::kDepthwiseConv2d)) return {};
  if (kind.element == Lane::kI8) return {&kInt8};
  if (kind.depth_multiplier > 1) return {nullptr, "the float loop takes no depth multiplier"};
  return {has_type(Type::kFloat32) ? &kFloat : nullptr};
}

}  // namespace tarn::helium
