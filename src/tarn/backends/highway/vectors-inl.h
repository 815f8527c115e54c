// The vector primitives that the micro-kernels share. Highway includes this once for each
// instruction set.
#include "tarn/backends/backend_table.h"
#include "tarn/backends/portable/loops.h"

#if defined(TARN_HIGHWAY_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TARN_HIGHWAY_VECTORS_INL_H
#undef TARN_HIGHWAY_VECTORS_INL_H
#else
#define TARN_HIGHWAY_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#if TARN_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tarn::highway::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

Offer<FoldLoops> select_fold(const FoldKind& kind);
Offer<MapLoop> select_map(const MapKind& kind);
Offer<SearchLoop> select_search(const SearchKind& kind);
Offer<BinaryLoop> select_binary(const BinaryKind& kind);
Offer<UnaryLoops> select_unary(const UnaryKind& kind);
Offer<MatmulLoops> select_matmul(const MatmulKind& kind);
Offer<MatmulLoops> select_matmul_with_dot_products(const MatmulKind& kind);
Offer<DepthwiseLoop> select_depthwise(const DepthwiseKind& kind);
Offer<DepthwiseLoop> select_depthwise_with_dot_products(const DepthwiseKind& kind);

// Lanes in a full vector.
template <class T>
constexpr int32_t kFull = HWY_LANES(T);

template <class T, int32_t kCount = kFull<T>>
using Tag = hn::CappedTag<T, kCount>;

template <class D>
constexpr int32_t kLanes = static_cast<int32_t>(hn::MaxLanes(D()));

// The next width to try for the lanes that are left over.
constexpr int32_t narrower(int32_t lanes) { return lanes > 4 ? lanes / 2 : 1; }

template <class D, class V>
HWY_INLINE hn::Vec<D> widen(D d, V v) {
  using From = hn::TFromV<V>;
  using To = hn::TFromD<D>;
  if constexpr (kSame<From, To>) {
    return v;
  } else if constexpr (sizeof(To) == 8 && sizeof(From) < 4) {
    return hn::PromoteTo(d, hn::PromoteTo(hn::Rebind<int32_t, D>(), v));
  } else {
    return hn::PromoteTo(d, v);
  }
}

template <class D>
HWY_INLINE hn::Vec<D> load_vector(D d, const uint8_t* array, ptrdiff_t index = 0) {
  using T = hn::TFromD<D>;
  return hn::LoadU(d, reinterpret_cast<const T*>(array + index * kBytes<T>));
}

// Loads elements of type From, and widens them to the lanes of D.
template <class From, class D>
HWY_INLINE hn::Vec<D> load_as(D d, const uint8_t* array, ptrdiff_t index = 0) {
  return widen(d, load_vector(hn::Rebind<From, D>(), array, index));
}

// Stores as elements of type To, saturating if that is narrower.
template <class To, class V>
HWY_INLINE void store_as(V v, uint8_t* array, ptrdiff_t index = 0) {
  const hn::Rebind<To, hn::DFromV<V>> d;
  To* const to = reinterpret_cast<To*>(array + index * kBytes<To>);
  if constexpr (kSame<To, hn::TFromV<V>>) {
    hn::StoreU(v, d, to);
  } else {
    hn::StoreU(hn::DemoteTo(d, v), d, to);
  }
}

// The larger and the smaller of the two, or `kept` if x is NaN. `kept` is never NaN.
template <class V>
HWY_INLINE V larger(V kept, V x) {
  // x86 gives the second operand when they are unordered.
  if constexpr (HWY_ARCH_X86 || !hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::Max(x, kept);
  } else {
    return hn::IfThenElse(hn::Gt(x, kept), x, kept);
  }
}

template <class V>
HWY_INLINE V smaller(V kept, V x) {
  if constexpr (HWY_ARCH_X86 || !hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::Min(x, kept);
  } else {
    return hn::IfThenElse(hn::Lt(x, kept), x, kept);
  }
}

// Clamps to ClampRange. A NaN passes.
template <class D>
class Clamp {
 public:
  using V = hn::Vec<D>;
  using T = hn::TFromD<D>;

  HWY_INLINE explicit Clamp(ClampRange clamp_range, int32_t less = 0)
      : low_(bound(clamp_range.low, less)), high_(bound(clamp_range.high, less)) {}

  HWY_INLINE V operator()(V x) const {
    if constexpr (HWY_ARCH_X86 || !hwy::IsFloat<T>()) {
      return hn::Min(high_, hn::Max(low_, x));
    } else {
      return hn::IfThenElse(hn::Lt(x, low_), low_, hn::IfThenElse(hn::Gt(x, high_), high_, x));
    }
  }

 private:
  static HWY_INLINE V bound(int32_t limit, int32_t less) {
    if constexpr (hwy::IsFloat<T>()) {
      return hn::Set(D(), bit_cast<float>(limit));
    } else {
      return hn::Set(D(), static_cast<T>(limit - less));
    }
  }

  V low_;
  V high_;
};

// Adds the zero point and clamps, in an order that can't overflow.
template <class D>
class ToQuantized {
 public:
  HWY_INLINE ToQuantized(int32_t zero_point, ClampRange clamp_range)
      : clamp_(clamp_range, zero_point),
        zero_point_(hn::Set(D(), static_cast<hn::TFromD<D>>(zero_point))) {}

  HWY_INLINE hn::Vec<D> operator()(hn::Vec<D> x) const { return hn::Add(clamp_(x), zero_point_); }

 private:
  Clamp<D> clamp_;
  hn::Vec<D> zero_point_;
};

// sum + the products of neighbouring int16 lanes, added in pairs.
template <class V32, class V16>
HWY_INLINE V32 add_pair_products(V32 sum, V16 a, V16 b) {
  const hn::DFromV<V32> d;
  V32 odd = hn::Zero(d);
  if constexpr (HWY_ARCH_X86) {
    return hn::ReorderWidenMulAccumulate(d, a, b, sum, odd);  // It leaves `odd` alone.
  } else {
    const V32 even = hn::ReorderWidenMulAccumulate(d, a, b, hn::Zero(d), odd);
    return hn::Add(sum, hn::RearrangeToOddPlusEven(even, odd));
  }
}

// Shifts by a count for each lane. Highway 1.0 gets these wrong for vectors of one lane.
template <class V>
HWY_INLINE V shift_left(V v, V bits) {
  if constexpr (kLanes<hn::DFromV<V>> == 1) {
    return hn::ShiftLeftSame(v, static_cast<int>(hn::GetLane(bits)));
  } else {
    return hn::Shl(v, bits);
  }
}

// Brings in zeros.
template <class V>
HWY_INLINE V shift_right(V v, V bits) {
  const hn::DFromV<V> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  if constexpr (kLanes<decltype(d)> == 1) {
    return hn::BitCast(d,
                       hn::ShiftRightSame(hn::BitCast(du, v), static_cast<int>(hn::GetLane(bits))));
  } else {
    return hn::BitCast(d, hn::Shr(hn::BitCast(du, v), hn::BitCast(du, bits)));
  }
}

// Moves each odd int32 lane down to the even one, where MulEven reads it, and leaves zeros.
template <class V>
HWY_INLINE V odd_lanes(V v) {
  const hn::DFromV<V> d;
  const hn::Repartition<uint64_t, decltype(d)> wide;
  return hn::BitCast(d, hn::ShiftRight<32>(hn::BitCast(wide, v)));
}

// (a * b + bias) >> 31 for int32 lanes, where the result fits.
template <class V>
HWY_INLINE V product_over_2_31(V a, V b, int64_t bias) {
  const hn::DFromV<V> d;
  if constexpr (kLanes<decltype(d)> == 1) {
    return hn::Set(d,
                   static_cast<int32_t>((int64_t{hn::GetLane(a)} * hn::GetLane(b) + bias) >> 31));
  } else {
    const hn::Repartition<uint64_t, decltype(d)> wide;
    const auto half = hn::Set(wide, bias);
    const V odd_a = odd_lanes(a);
    const V odd_b = odd_lanes(b);
    const auto even = hn::Add(hn::BitCast(wide, hn::MulEven(a, b)), half);
    const auto odd = hn::Add(hn::BitCast(wide, hn::MulEven(odd_a, odd_b)), half);
    return hn::OddEven(hn::BitCast(d, hn::Add(odd, odd)), hn::BitCast(d, hn::ShiftRight<31>(even)));
  }
}

// `magnitude`, negated where `sign` is negative. Where `sign` is 0, so is the magnitude.
template <class V>
HWY_INLINE V with_sign_of(V sign, V magnitude) {
#if HWY_TARGET == HWY_AVX2
  if constexpr (sizeof(V) == 32) return V{_mm256_sign_epi32(magnitude.raw, sign.raw)};
#endif
  const V negative = hn::BroadcastSignBit(sign);
  return hn::Sub(hn::Xor(magnitude, negative), negative);
}

// For floats that are known to fit int32, which spares x86 the check. Ties go to even.
template <class V>
HWY_INLINE auto nearest_int(V x) {
#if HWY_ARCH_X86
  using Result = hn::Vec<hn::RebindToSigned<hn::DFromV<V>>>;
  if constexpr (sizeof(V) == 16) {
    return Result{_mm_cvtps_epi32(x.raw)};
  } else if constexpr (sizeof(V) == 32) {
    return Result{_mm256_cvtps_epi32(x.raw)};
  } else {
    return Result{_mm512_cvtps_epi32(x.raw)};
  }
#else
  return hn::NearestInt(x);
#endif
}

// tarn::rescale, with a multiplier for each int32 lane.
template <class D>
struct Rescale {
  using V = hn::Vec<D>;

  V value;
  V left;
  V right;
  V half;

  static HWY_INLINE Rescale of(V value, V shift) {
    const hn::RebindToUnsigned<D> du;
    const V left = hn::Max(shift, hn::Zero(D()));
    const V right = hn::Sub(left, shift);
    const auto unit = shift_left(hn::Set(du, 1), hn::BitCast(du, right));
    return {value, left, right, hn::BitCast(D(), hn::ShiftRight<1>(unit))};
  }

  static HWY_INLINE Rescale of(Multiplier m) {
    const int32_t right = max(-m.shift, 0);
    return {hn::Set(D(), m.value), hn::Set(D(), max(m.shift, 0)), hn::Set(D(), right),
            hn::Set(D(), static_cast<int32_t>(uint32_t{1} << right >> 1))};
  }

  static HWY_INLINE Rescale of(const Channels& channels, int32_t first) {
    if (!channels.per_channel) return of(channels.multiplier(0));
    return of(load_vector(D(), channels.multipliers, first),
              load_as<int8_t>(D(), reinterpret_cast<const uint8_t*>(channels.shifts), first));
  }

  HWY_INLINE V without_left_shift(V x) const {
    const V high = product_over_2_31(x, value, int64_t{1} << 30);
    return with_sign_of(high, shift_right(hn::Add(hn::Abs(high), half), right));
  }

  HWY_INLINE V operator()(V x) const { return without_left_shift(shift_left(x, left)); }

  // rescale_once, for multipliers that shrink.
  HWY_INLINE V once(V x) const {
    const V high = product_over_2_31(x, value, 0);
    const V whole = hn::Shr(high, right);
    return hn::IfThenElse(hn::Eq(hn::And(high, half), hn::Zero(D())), whole,
                          hn::Add(whole, hn::Set(D(), 1)));
  }
};

// The same in half the instructions, for multipliers that shrink and a ReLU. Its two roundings are
// then one addition, since results below zero, whose ties go the other way, are all clamped.
template <class D>
class RectifiedRescale {
 public:
  using V = hn::Vec<D>;

  static bool suits(const Channels& channels) {
    return channels.shrinks && channels.limits.low >= channels.zero_point;
  }

  HWY_INLINE explicit RectifiedRescale(const Rescale<D>& r)
      : even_value_(r.value),
        odd_value_(odd_lanes(r.value)),
        even_bias_(bias_for(hn::OddEven(hn::Zero(D()), r.half))),
        odd_bias_(bias_for(odd_lanes(r.half))),
        shift_(hn::Max(hn::Sub(r.right, hn::Set(D(), 1)), hn::Zero(D()))) {}

  HWY_INLINE V operator()(V x) const {
    const auto even = hn::Add(hn::BitCast(Wide(), hn::MulEven(x, even_value_)), even_bias_);
    const auto odd = hn::Add(hn::BitCast(Wide(), hn::MulEven(odd_lanes(x), odd_value_)), odd_bias_);
    return hn::Shr(hn::OddEven(hn::BitCast(D(), odd), odd_lanes(hn::BitCast(D(), even))), shift_);
  }

 private:
  using Wide = hn::Repartition<uint64_t, D>;

  static HWY_INLINE hn::Vec<Wide> bias_for(V half) {
    return hn::Add(hn::ShiftLeft<31>(hn::BitCast(Wide(), half)), hn::Set(Wide(), 1 << 30));
  }

  V even_value_;
  V odd_value_;
  hn::Vec<Wide> even_bias_;
  hn::Vec<Wide> odd_bias_;
  V shift_;
};

// tarn::rescale_saturating, with one multiplier.
template <class D>
class SaturatingRescale {
 public:
  HWY_INLINE explicit SaturatingRescale(Multiplier m)
      : rescale_(Rescale<D>::of(m)),
        limit_({-rescale_limit(m), rescale_limit(m)}),
        shifts_left_(m.shift > 0) {}

  HWY_INLINE hn::Vec<D> operator()(hn::Vec<D> x) const {
    if (HWY_UNLIKELY(shifts_left_)) x = shift_left(limit_(x), rescale_.left);
    return rescale_.without_left_shift(x);
  }

 private:
  Rescale<D> rescale_;
  Clamp<D> limit_;
  bool shifts_left_;
};

// Combines the halves of a vector until it has at most kCount lanes.
template <int32_t kCount, class Combine, class V>
HWY_INLINE auto halve_to(V v) {
  using D = hn::DFromV<V>;
  if constexpr (kLanes<D> <= kCount) {
    return v;
  } else {
    const hn::Half<D> half;
    return halve_to<kCount, Combine>(
        Combine::combine(hn::LowerHalf(half, v), hn::UpperHalf(half, v)));
  }
}

template <class Unit, class Combine, class V>
HWY_INLINE V combine_interleaved(V a, V b) {
  const hn::DFromV<V> d;
  const hn::Repartition<Unit, decltype(d)> units;
  const auto x = hn::BitCast(units, a);
  const auto y = hn::BitCast(units, b);
  return Combine::combine(hn::BitCast(d, hn::InterleaveLower(units, x, y)),
                          hn::BitCast(d, hn::InterleaveUpper(units, x, y)));
}

// Reduces four vectors of at least 16 bytes at once. The result of v[i] is in the lowest lane of
// the i-th 4 bytes.
template <class Combine, class V>
HWY_INLINE auto reduce_four(const V (&v)[4]) {
  using T = hn::TFromV<V>;
  const V all =
      combine_interleaved<uint64_t, Combine>(combine_interleaved<uint32_t, Combine>(v[0], v[1]),
                                             combine_interleaved<uint32_t, Combine>(v[2], v[3]));
  auto result = halve_to<16 / kBytes<T>, Combine>(all);
  const hn::Full128<T> d;
  const hn::Full128<uint32_t> words;
  if constexpr (sizeof(T) <= 2) {
    result =
        Combine::combine(result, hn::BitCast(d, hn::ShiftRight<16>(hn::BitCast(words, result))));
  }
  if constexpr (sizeof(T) == 1) {
    result =
        Combine::combine(result, hn::BitCast(d, hn::ShiftRight<8>(hn::BitCast(words, result))));
  }
  return result;
}

struct Adding {
  template <class V>
  static HWY_INLINE V combine(V a, V b) {
    return hn::Add(a, b);
  }
};

// Applies Op<D>(arguments...)(in, out, lane) to a block's lanes from `begin` on, with the widest
// vectors of T that fit. Unless it works in place, a last vector overlaps the one before it.
template <template <class> class Op, class T, int32_t kCount = kFull<T>, class... Arguments>
void for_each_vector(const Block& block, int32_t begin, const Arguments&... arguments) {
  const Block b = block;  // A local copy, which stores through byte pointers can't alias.
  const int32_t whole_end = b.lanes - (b.lanes - begin) % kCount;
  if (whole_end > begin) {
    const Op<Tag<T, kCount>> op(arguments...);
    const bool overlap_last = whole_end < b.lanes && b.in != b.out;
    for (int32_t row = 0; row < b.rows; ++row) {
      const uint8_t* in = b.in + row * b.in_row_step;
      uint8_t* out = b.out + row * b.out_row_step;
      for (ptrdiff_t pixel = 0; pixel < b.pixels; ++pixel) {
        const uint8_t* from = in + pixel * b.in_pixel_step;
        uint8_t* to = out + pixel * b.out_pixel_step;
        for (ptrdiff_t lane = begin; lane < whole_end; lane += kCount) op(from, to, lane);
        if (overlap_last) op(from, to, b.lanes - kCount);
      }
    }
    if (overlap_last) return;
  }
  if constexpr (kCount > 1) {
    if (whole_end < b.lanes)
      for_each_vector<Op, T, narrower(kCount)>(block, whole_end, arguments...);
  }
}

}  // namespace tarn::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // TARN_HAS_VECTORS
#endif  // The toggle.
