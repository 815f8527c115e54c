#include "tarn/backends/pie/binary.h"

#if TARN_HAS_PIE

#include "tarn/backends/pie/weighted_pair.h"
#include "tarn/backends/word/binary.h"

namespace tarn::pie {
namespace {

// With fewer, most of each vector would be wasted.
constexpr int32_t kMinLanes = 6;

template <BinaryOp kOp>
bool find_weights(const BinaryParams& p, int32_t (&weights)[2]) {
  const Multiplier result = p.result;
  if (kOp == BinaryOp::kMultiply) {
    const bool fits = WeightedPair::to_weight(result.value, result.shift - 31, &weights[0]);
    weights[1] = weights[0];
    return fits;
  }
  const auto find = [&](Multiplier m, int32_t* weight) {
    return WeightedPair::to_weight(int64_t{m.value} * result.value,
                                   m.shift + result.shift - 62 + headroom_of(kOp, 1), weight);
  };
  // The terms' own roundings are then too small to matter.
  constexpr int32_t kMaxShift = -WeightedPair::kSumBits - 3;
  if (result.shift > kMaxShift || !find(p.first, &weights[0]) || !find(p.second, &weights[1]))
    return false;
  if (kOp == BinaryOp::kSubtract) weights[p.swapped ? 0 : 1] *= -1;
  return true;
}

// Takes the bytes in q0 and q2 to the two vectors of a WeightedPair. A product of two centred
// inputs may not fit int16, so it goes as two: of the first as it is, and of its negated zero
// point.
template <BinaryOp kOp>
TARN_INLINE void make_terms(const int16_t (&negated_zero_points)[2]) {
  asm volatile(
      "ee.vldbc.16 q4, %[first]\n"
      "ee.vldbc.16 q5, %[second]"
      :
      : [first] "r"(&negated_zero_points[0]), [second] "r"(&negated_zero_points[1])
      : "memory");
  widen<int8_t, 0, 1, 7>();
  widen<int8_t, 2, 3, 7>();
  asm volatile("ee.vadds.s16 q2, q2, q5\nee.vadds.s16 q3, q3, q5");
  if constexpr (kOp == BinaryOp::kMultiply) {
    asm volatile(
        "ssai 0\n"
        "ee.vmul.s16 q0, q0, q2\n"
        "ee.vmul.s16 q1, q1, q3\n"
        "ee.vmul.s16 q2, q2, q4\n"
        "ee.vmul.s16 q3, q3, q4"
        :
        :
        : TARN_XTENSA_CLOBBERS);
  } else {
    asm volatile("ee.vadds.s16 q0, q0, q4\nee.vadds.s16 q1, q1, q4");
  }
}

template <BinaryOp kOp>
TARN_NOINLINE int8_t combine_exactly(const uint8_t* first, const uint8_t* second,
                                     const BinaryParams& p) {
  if (kOp != BinaryOp::kSubtract || !p.swapped) {
    return portable::combine_pair<kOp>(load<int8_t>(first), load<int8_t>(second), p);
  }
  BinaryParams in_order = p;
  in_order.swap_operands();
  return combine_exactly<kOp>(second, first, in_order);
}

template <BinaryOp kOp>
TARN_NOINLINE void combine_vectors(const Binary& b, const BinaryParams& p,
                                   const WeightedPair& pair) {
  const int16_t negated_zero_points[] = {static_cast<int16_t>(-p.first_zero_point),
                                         static_cast<int16_t>(-p.second_zero_point)};
  const int32_t second_stride = b.second_is_scalar ? 0 : 1;
  asm volatile("ee.zero.q q7");
  for (int32_t row = 0; row < b.rows; ++row) {
    for (int32_t pixel = 0; pixel < b.pixels; ++pixel) {
      const uint8_t* in = b.in + row * b.in_row_step + pixel * b.in_pixel_step;
      const uint8_t* second = b.second + row * b.second_row_step + pixel * b.second_pixel_step;
      uint8_t* out = b.out + row * b.out_row_step + pixel * b.out_pixel_step;
      for (int32_t left = b.lanes; left != 0;) {
        const int32_t count = min(left, kVectorBytes);
        load_unaligned<0, 1>(in, count);
        second_stride == 0 ? broadcast<2>(load<int8_t>(second))
                           : load_unaligned<2, 3>(second, count);
        make_terms<kOp>(negated_zero_points);
        pair.write(out, count, [&](int32_t lane) {
          return combine_exactly<kOp>(in + lane, second + lane * second_stride, p);
        });
        in += count;
        second += count * second_stride;
        out += count;
        left -= count;
      }
    }
  }
}

}  // namespace

template <BinaryOp kOp>
void combine(const Binary& b, const BinaryParams& p) {
  int32_t weights[2];
  if (b.lanes < kMinLanes || !find_weights<kOp>(p, weights))
    return word::combine<kOp, int8_t>(b, p);
  combine_vectors<kOp>(b, p, {weights[0], weights[1], p.result.shift, p.zero_point, p.limits});
}
template void combine<BinaryOp::kAdd>(const Binary&, const BinaryParams&);
template void combine<BinaryOp::kSubtract>(const Binary&, const BinaryParams&);
template void combine<BinaryOp::kMultiply>(const Binary&, const BinaryParams&);

}  // namespace tarn::pie

#endif  // TARN_HAS_PIE
