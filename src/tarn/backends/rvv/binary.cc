#include "tarn/backends/rvv/loops.h"

#if TARN_HAS_RVV
#include "tarn/backends/rvv/rescale.h"
#endif

namespace tarn::rvv {
namespace {

#if TARN_HAS_RVV

constexpr int kGroup = 2;

template <BinaryOp kOp>
TARN_INLINE vint32m8_t apply(vint8m2_t first, vint8m2_t second, const BinaryParams& p, size_t n) {
  const vint16m4_t a = __riscv_vsub(convert<int16_t, int8_t>(first, n), p.first_zero_point, n);
  const vint16m4_t b = __riscv_vsub(convert<int16_t, int8_t>(second, n), p.second_zero_point, n);
  if constexpr (kOp == BinaryOp::kMultiply) return __riscv_vwmul(a, b, n);
  const auto term = [n](vint16m4_t x, Multiplier m) {
    return rescale_lanes(__riscv_vsll(convert<int32_t, int16_t>(x, n), kAddHeadroomBits, n), m, n);
  };
  return __riscv_vadd(term(a, p.first), term(b, p.second), n);
}

template <BinaryOp kOp>
void combine(const Binary& job, const BinaryParams& params) {
  const Binary b = job;  // Local copies, which stores through byte pointers can't alias.
  const BinaryParams p = params;
  for (int32_t row = 0; row < b.rows; ++row) {
    for (int32_t pixel = 0; pixel < b.pixels; ++pixel) {
      const uint8_t* first = b.in + row * b.in_row_step + pixel * b.in_pixel_step;
      const uint8_t* second = b.second + row * b.second_row_step + pixel * b.second_pixel_step;
      uint8_t* out = b.out + row * b.out_row_step + pixel * b.out_pixel_step;
      for (int32_t lane = 0, n = 0; lane < b.lanes; lane += n) {
        n = next_lanes<kGroup>(b.lanes - lane);
        const vint8m2_t others = b.second_is_scalar
                                     ? Vectors<int8_t, kGroup>::splat(load<int8_t>(second), n)
                                     : load_lanes<int8_t, kGroup>(second + lane, n);
        const vint32m8_t x = apply<kOp>(load_lanes<int8_t, kGroup>(first + lane, n), others, p, n);
        store_quantized<int8_t, kGroup>(out + lane, rescale_lanes_saturating(x, p.result, n),
                                        p.zero_point, p.limits, n);
      }
    }
  }
}

#endif  // TARN_HAS_RVV

template <BinaryOp kOp>
using BinaryEntry = Entry<BinaryLoop, kOp, int8_t, int8_t, TARN_LOOP(RVV, combine<kOp>)>;

}  // namespace

Offer<BinaryLoop> offer_binary(const BinaryKind& kind) {
  if (kind.element != Lane::kI8) return decline<BinaryLoop>(kind.element, kind.element);
  return offer_from<BinaryLoop, BinaryEntry<BinaryOp::kAdd>, BinaryEntry<BinaryOp::kMultiply>>(
      key_of(kind.op, kind.element, kind.element));
}

}  // namespace tarn::rvv
