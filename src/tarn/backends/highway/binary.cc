// Vector ADD and MUL.
#if TARN_WITH_HIGHWAY
#include "tarn/backends/highway/config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tarn/backends/highway/binary.cc"
#include <hwy/foreach_target.h>

#include "tarn/backends/highway/vectors-inl.h"

#if TARN_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tarn::highway::HWY_NAMESPACE {
namespace {

// An operation works on its second operand first, so that a constant one is prepared once for many
// pixels.
template <BinaryOp kOp, class D>
class FloatOp {
 public:
  using Element = float;
  using V = hn::Vec<D>;

  explicit FloatOp(const BinaryParams& p) : clamp_(p.limits) {}
  HWY_INLINE V prepare(V b) const { return b; }
  HWY_INLINE V apply(V a, V b) const {
    return clamp_(kOp == BinaryOp::kAdd ? hn::Add(a, b) : hn::Mul(a, b));
  }

 private:
  Clamp<D> clamp_;
};

// rescale((x - zero_point) << 20, m), for m <= 1/2. The difference has only 9 bits, so the product
// is exact in two 32-bit multiplies.
template <class D>
class AddendScale {
 public:
  using V = hn::Vec<D>;
  static constexpr int32_t kDropped = 31 - kAddHeadroomBits;

  AddendScale(int32_t zero_point, Multiplier m)
      : zero_point_(hn::Set(D(), zero_point)),
        high_(hn::Set(D(), m.value >> kDropped)),
        low_(hn::Set(D(), m.value & ((1 << kDropped) - 1))),
        half_(hn::Set(D(), static_cast<int32_t>(uint32_t{1} << -m.shift >> 1))),
        right_(hn::Set(D(), -m.shift)),
        is_half_(m.value == 1 << 30 && m.shift == 0) {}

  HWY_INLINE V operator()(V stored) const {
    const V x = hn::Sub(stored, zero_point_);
    if (is_half_) return hn::ShiftLeft<kAddHeadroomBits - 1>(x);
    const V low = hn::Add(hn::Mul(x, low_), hn::Set(D(), 1 << (kDropped - 1)));
    const V high = hn::Add(hn::Mul(x, high_), hn::ShiftRight<kDropped>(low));
    return with_sign_of(high, shift_right(hn::Add(hn::Abs(high), half_), right_));
  }

 private:
  V zero_point_;
  V high_;
  V low_;
  V half_;
  V right_;
  bool is_half_;
};

template <BinaryOp kOp, class D>
class QuantizedOp {
 public:
  using Element = int8_t;
  using V = hn::Vec<D>;

  explicit QuantizedOp(const BinaryParams& p)
      : first_(p.first_zero_point, p.first),
        second_(p.second_zero_point, p.second),
        first_zero_point_(hn::Set(D(), p.first_zero_point)),
        second_zero_point_(hn::Set(D(), p.second_zero_point)),
        rescale_(p.result),
        quantize_(p.zero_point, p.limits) {}

  HWY_INLINE V prepare(V b) const {
    return kOp == BinaryOp::kAdd ? second_(b) : hn::Sub(b, second_zero_point_);
  }
  HWY_INLINE V apply(V a, V b) const {
    return quantize_(rescale_(kOp == BinaryOp::kAdd ? hn::Add(first_(a), b)
                                                    : hn::Mul(hn::Sub(a, first_zero_point_), b)));
  }

 private:
  AddendScale<D> first_;
  AddendScale<D> second_;
  V first_zero_point_;
  V second_zero_point_;
  SaturatingRescale<D> rescale_;
  ToQuantized<D> quantize_;
};

template <BinaryOp kOp, class T>
struct Combining {
  using Work = Select<kSame<T, float>, float, int32_t>;
  template <class D>
  using Op = Select<kSame<T, float>, FloatOp<kOp, D>, QuantizedOp<kOp, D>>;

  // The lanes from `first` on. It may work in place, so vectors never overlap.
  template <int32_t kCount = kFull<Work>>
  static void combine_lanes(const Binary& job, const BinaryParams& params, int32_t first) {
    const Binary b = job;
    const Tag<Work, kCount> d;
    const int32_t end = b.lanes - (b.lanes - first) % kCount;
    const Op<Tag<Work, kCount>> op(params);
    // Floats are bound by memory, so they keep to its order.
    const bool constant = !kSame<T, float> && b.second_pixel_step == 0 && b.pixels > 1;
    for (int32_t row = 0; row < b.rows && end > first; ++row) {
      const uint8_t* in = b.in + row * b.in_row_step;
      const uint8_t* second = b.second + row * b.second_row_step;
      uint8_t* out = b.out + row * b.out_row_step;
      if (constant && !b.second_is_scalar) {
        for (ptrdiff_t lane = first; lane < end; lane += kCount) {
          const auto y = op.prepare(load_as<T>(d, second, lane));
          for (ptrdiff_t p = 0; p < b.pixels; ++p) {
            store_as<T>(op.apply(load_as<T>(d, in + p * b.in_pixel_step, lane), y),
                        out + p * b.out_pixel_step, lane);
          }
        }
        continue;
      }
      for (ptrdiff_t p = 0; p < b.pixels; ++p) {
        const uint8_t* x = in + p * b.in_pixel_step;
        const uint8_t* y = second + p * b.second_pixel_step;
        uint8_t* to = out + p * b.out_pixel_step;
        if (b.second_is_scalar) {
          const auto scalar = op.prepare(hn::Set(d, load<T>(y)));
          for (ptrdiff_t lane = first; lane < end; lane += kCount) {
            store_as<T>(op.apply(load_as<T>(d, x, lane), scalar), to, lane);
          }
          continue;
        }
        for (ptrdiff_t lane = first; lane < end; lane += kCount) {
          store_as<T>(op.apply(load_as<T>(d, x, lane), op.prepare(load_as<T>(d, y, lane))), to,
                      lane);
        }
      }
    }
    if constexpr (kCount > 1) {
      if (end < b.lanes) combine_lanes<(kCount > 4 ? 4 : 1)>(job, params, end);
    }
  }

  // A constant of a few channels is repeated until it fills whole vectors.
  static void combine(const Binary& b, const BinaryParams& params) {
    constexpr int32_t kRepeats = kFull<Work>;
    constexpr int32_t kMostLanes = 31;
    const int32_t bytes = b.lanes * kBytes<T>;
    if (b.lanes > kMostLanes || b.lanes % kRepeats == 0 || b.pixels < kRepeats ||
        b.second_is_scalar || b.second_pixel_step != 0 || (b.rows > 1 && b.second_row_step != 0) ||
        b.in_pixel_step != bytes || b.out_pixel_step != bytes) {
      return combine_lanes(b, params, 0);
    }
    uint8_t repeated[kRepeats * kMostLanes * sizeof(T)];
    for (int32_t i = 0; i < kRepeats; ++i) memcpy(repeated + i * bytes, b.second, bytes);
    Binary wide = b;
    wide.second = repeated;
    wide.lanes *= kRepeats;
    wide.pixels /= kRepeats;
    wide.in_pixel_step = wide.out_pixel_step = bytes * kRepeats;
    combine_lanes(wide, params, 0);

    wide.in += wide.pixels * wide.in_pixel_step;
    wide.out += wide.pixels * wide.out_pixel_step;
    wide.lanes = b.pixels % kRepeats * b.lanes;
    wide.pixels = 1;
    if (wide.lanes > 0) combine_lanes(wide, params, 0);
  }

  static constexpr auto kKey = key_of(kOp, kLaneOf<T>, kLaneOf<T>);
  static constexpr BinaryLoop kLoops{combine};
};

}  // namespace

Offer<BinaryLoop> offer_binary(const BinaryKind& kind) {
  return offer_from<BinaryLoop, Combining<BinaryOp::kAdd, int8_t>, Combining<BinaryOp::kAdd, float>,
                    Combining<BinaryOp::kMultiply, int8_t>, Combining<BinaryOp::kMultiply, float>>(
      key_of(kind.op, kind.element, kind.element));
}

}  // namespace tarn::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // TARN_HAS_VECTORS
#endif  // TARN_WITH_HIGHWAY
