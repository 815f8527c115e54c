// Vector operators of one input.
//
// The converter leaves some operators in floats inside quantised models. Those that are here give
// the portable micro-kernel's bits, so that the QUANTIZE after them does too.
#if TARN_WITH_HIGHWAY
#include "tarn/backends/highway/config.h"
#include "tarn/base/float_functions.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tarn/backends/highway/unary.cc"
#include <hwy/foreach_target.h>

#include "tarn/backends/highway/vectors-inl.h"

#if TARN_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tarn::highway::HWY_NAMESPACE {
namespace {

// The functions of base/float_functions.h, by the same methods.
template <class D>
struct Real {
  using V = hn::Vec<D>;
  using Words = hn::RebindToSigned<D>;

  static HWY_INLINE V all(float x) { return hn::Set(D(), x); }

  static HWY_INLINE V clamp(V x, float low, float high) {
    return Clamp<D>({bit_cast<int32_t>(low), bit_cast<int32_t>(high)})(x);
  }

  template <size_t kCount>
  static HWY_INLINE V polynomial(const float (&coefficients)[kCount], V x) {
    V sum = all(coefficients[0]);
    for (size_t i = 1; i < kCount; ++i) sum = hn::MulAdd(sum, x, all(coefficients[i]));
    return sum;
  }

  static HWY_INLINE V power_of_2(hn::Vec<Words> n) {
    return hn::BitCast(D(), hn::ShiftLeft<23>(hn::Add(n, hn::Set(Words(), 127))));
  }

  // e^x = (1 + the result) * 2^exponent.
  static HWY_INLINE V excess(V x, hn::Vec<Words>* exponent) {
    const V shifted = hn::MulAdd(x, all(real::kLog2OfE), all(real::kRounder));
    *exponent = hn::ShiftRight<16>(hn::ShiftLeft<16>(hn::BitCast(Words(), shifted)));
    // Not by subtracting kRounder, which -ffast-math would cancel.
    const V n = hn::ConvertTo(D(), *exponent);
    const V r = hn::NegMulAdd(n, all(real::kLogOf2[1]), hn::NegMulAdd(n, all(real::kLogOf2[0]), x));
    return hn::MulAdd(hn::Mul(r, r), polynomial(real::kExpSeries, r), r);
  }

  static HWY_INLINE V exp(V x) {
    hn::Vec<Words> n;
    const V e = excess(clamp(x, real::kLowestExponent, real::kHighestExponent), &n);
    const auto half = hn::ShiftRight<1>(n);
    return hn::Mul(hn::Mul(hn::Add(all(1), e), power_of_2(half)), power_of_2(hn::Sub(n, half)));
  }

  static HWY_INLINE V logistic(V x) {
    const V e = exp(hn::Neg(hn::Abs(x)));
    return hn::Div(hn::IfThenElse(hn::Lt(x, all(0)), e, all(1)), hn::Add(all(1), e));
  }

  static HWY_INLINE V tanh(V x) {
    hn::Vec<Words> n;
    const V e = excess(clamp(hn::Mul(all(-2), hn::Abs(x)), real::kNegligibleExponent, 0), &n);
    const V m = hn::MulAdd(power_of_2(n), e, hn::Sub(power_of_2(n), all(1)));
    return hn::CopySign(hn::Div(m, hn::Add(all(2), m)), x);
  }

  static HWY_INLINE V gelu(V x) {
    const V t = hn::Div(all(1), hn::MulAdd(all(real::kTailSlope), hn::Abs(x), all(1)));
    const V tail = hn::Mul(hn::Mul(t, polynomial(real::kTailSeries, t)),
                           exp(hn::Mul(hn::Mul(all(-0.5F), x), x)));
    return hn::Mul(x, hn::IfThenElse(hn::Lt(x, all(0)), tail, hn::Sub(all(1), tail)));
  }

  template <UnaryOp kOp>
  static HWY_INLINE V apply(V x) {
    if constexpr (kOp == UnaryOp::kAbs) return hn::Abs(x);
    if constexpr (kOp == UnaryOp::kNegate) return hn::Neg(x);
    if constexpr (kOp == UnaryOp::kSquare) return hn::Mul(x, x);
    if constexpr (kOp == UnaryOp::kSqrt) return hn::Sqrt(x);
    if constexpr (kOp == UnaryOp::kRsqrt) return hn::Div(all(1), hn::Sqrt(x));
    if constexpr (kOp == UnaryOp::kFloor) return hn::Floor(x);
    if constexpr (kOp == UnaryOp::kCeil) return hn::Ceil(x);
    if constexpr (kOp == UnaryOp::kRound) return hn::Round(x);
    if constexpr (kOp == UnaryOp::kExp) return exp(x);
    if constexpr (kOp == UnaryOp::kLogistic) return logistic(x);
    if constexpr (kOp == UnaryOp::kTanh) return tanh(x);
    if constexpr (kOp == UnaryOp::kGelu) return gelu(x);
    if constexpr (kOp == UnaryOp::kGeluByTanh) {
      return hn::Mul(x, logistic(hn::Mul(x, polynomial(real::kGeluSeries, hn::Mul(x, x)))));
    }
    if constexpr (kOp == UnaryOp::kHardSwish) {
      return hn::Div(hn::Mul(x, clamp(hn::Add(x, all(3)), 0, 6)), all(6));
    }
  }
};

template <UnaryOp kOp, class T = float>
struct Mapping {
  using D = Tag<T>;

  // The lanes that are left over go through a whole vector too, which keeps to one copy of each
  // function.
  static void map(const Block& block, const MapParams& p) {
    constexpr int32_t kVectorBytes = kLanes<D> * kBytes<T>;
    const Block b = block;
    const Clamp<D> clamp(p.limits);
    const int32_t bytes = b.lanes * kBytes<T>;
    uint8_t rest[kVectorBytes] = {};
    for (int32_t row = 0; row < b.rows; ++row) {
      for (ptrdiff_t pixel = 0; pixel < b.pixels; ++pixel) {
        const uint8_t* in = b.in + row * b.in_row_step + pixel * b.in_pixel_step;
        uint8_t* out = b.out + row * b.out_row_step + pixel * b.out_pixel_step;
        for (int32_t at = 0; at < bytes; at += kVectorBytes) {
          const bool whole = bytes - at >= kVectorBytes;
          if (HWY_UNLIKELY(!whole)) memcpy(rest, in + at, bytes - at);
          const auto x = load_vector(D(), whole ? in + at : rest);
          if constexpr (kOp == UnaryOp::kClamp) {
            store_as<T>(clamp(x), whole ? out + at : rest);
          } else {
            store_as<T>(Real<D>::template apply<kOp>(x), whole ? out + at : rest);
          }
          if (HWY_UNLIKELY(!whole)) memcpy(out + at, rest, bytes - at);
        }
      }
    }
  }

  static constexpr auto kKey = key_of(kOp, kLaneOf<T>, kLaneOf<T>);
  static constexpr UnaryLoops kLoops{map};
};

}  // namespace

Offer<UnaryLoops> select_unary(const UnaryKind& kind) {
  using Op = UnaryOp;
  return select_from<UnaryLoops, Mapping<Op::kClamp>, Mapping<Op::kClamp, int8_t>,
                     Mapping<Op::kClamp, int16_t>, Mapping<Op::kAbs>, Mapping<Op::kNegate>,
                     Mapping<Op::kSquare>, Mapping<Op::kSqrt>, Mapping<Op::kRsqrt>,
                     Mapping<Op::kFloor>, Mapping<Op::kCeil>, Mapping<Op::kRound>,
                     Mapping<Op::kExp>, Mapping<Op::kLogistic>, Mapping<Op::kTanh>,
                     Mapping<Op::kGelu>, Mapping<Op::kGeluByTanh>, Mapping<Op::kHardSwish>>(
      key_of(kind.op, kind.from, kind.to));
}

}  // namespace tarn::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // TARN_HAS_VECTORS
#endif  // TARN_WITH_HIGHWAY
