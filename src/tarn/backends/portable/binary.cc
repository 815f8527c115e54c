#include "tarn/backends/portable/loops.h"

namespace tarn::portable {
namespace {

template <BinaryOp kOp>
TARN_INLINE float apply(float a, float b, const BinaryParams& p) {
  return clamp_float(kOp == BinaryOp::kAdd ? a + b : a * b, p.limits);
}

template <BinaryOp kOp>
TARN_INLINE int8_t apply(int8_t stored_a, int8_t stored_b, const BinaryParams& p) {
  constexpr int32_t kHeadroom = 1 << kAddHeadroomBits;
  const int32_t a = stored_a - p.first_zero_point;
  const int32_t b = stored_b - p.second_zero_point;
  const int32_t result = kOp == BinaryOp::kAdd
                             ? rescale(a * kHeadroom, p.first) + rescale(b * kHeadroom, p.second)
                             : a * b;
  return to_quantized<int8_t>(rescale_saturating(result, p.result), p.zero_point, p.limits);
}

template <BinaryOp kOp, class T>
void combine(const Binary& job, const BinaryParams& params) {
  const Binary b = job;
  const BinaryParams p = params;
  const int32_t second_lane_step = b.second_is_scalar ? 0 : 1;
  for (int32_t row = 0; row < b.rows; ++row) {
    for (int32_t pixel = 0; pixel < b.pixels; ++pixel) {
      const uint8_t* first = b.in + row * b.in_row_step + pixel * b.in_pixel_step;
      const uint8_t* second = b.second + row * b.second_row_step + pixel * b.second_pixel_step;
      uint8_t* out = b.out + row * b.out_row_step + pixel * b.out_pixel_step;
      for (int32_t lane = 0; lane < b.lanes; ++lane) {
        store<T>(out, lane,
                 apply<kOp>(load<T>(first, lane), load<T>(second, lane * second_lane_step), p));
      }
    }
  }
}

template <BinaryOp kOp, class T>
using Combines = Entry<BinaryLoop, kOp, T, T, &combine<kOp, T>>;

}  // namespace

Offer<BinaryLoop> offer_binary(const BinaryKind& kind) {
  return offer_from<BinaryLoop, Combines<BinaryOp::kAdd, int8_t>,
                    Combines<BinaryOp::kMultiply, int8_t>, Combines<BinaryOp::kAdd, float>,
                    Combines<BinaryOp::kMultiply, float>>(
      key_of(kind.op, kind.element, kind.element));
}

}  // namespace tarn::portable
