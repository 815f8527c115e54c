// Vector maps: from accumulators to results, and between quantisations.
#if TARN_WITH_HIGHWAY
#include "tarn/backends/portable/map.h"
#include "tarn/backends/highway/config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tarn/backends/highway/map.cc"
#include <hwy/foreach_target.h>

#include "tarn/backends/highway/vectors-inl.h"

#if TARN_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tarn::highway::HWY_NAMESPACE {
namespace {

// A map is a struct with the lane type that it computes in, and On<D>: made once from the
// parameters, then called for each vector.

template <class T>
struct ClampMap {
  using Work = T;
  template <class D>
  struct On {
    Clamp<D> clamp;
    explicit On(const MapParams& p) : clamp(p.limits) {}
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      store_as<T>(clamp(load_vector(D(), in, lane)), out, lane);
    }
  };
};

template <class To>
struct DivideSmall {
  using Work = int16_t;

  template <class D>
  struct On {
    hn::Vec<D> multiplier;
    Clamp<D> clamp;
    explicit On(const MapParams& p)
        : multiplier(hn::Set(D(), SmallDivider<To, 15>::multiplier(p.count))), clamp(p.limits) {}
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      store_as<To>(clamp(hn::MulFixedPoint15(load_vector(D(), in, lane), multiplier)), out, lane);
    }
  };
};

// The nearest integer to x times a float just above 1 / count. The excess of 8 units in the 24th
// bit outweighs the five roundings on the way, so halves go away from zero. All 13 together stay
// under half a step of 1 / count while the quotient times the count is at most 2^19.
template <class From, class To, bool kEach>
struct DivideByFloat {
  using Work = int32_t;
  static bool is_exact(int32_t count) { return count <= (sizeof(To) == 1 ? 2048 : 16); }

  template <class D>
  struct On {
    using F = hn::Rebind<float, D>;
    hn::Vec<F> share;
    Clamp<D> clamp;
    const uint8_t* lane_shares;
    explicit On(const MapParams& p)
        : share(hn::Set(F(), (1 + 0x1p-21F) / static_cast<float>(p.count))),
          clamp(p.limits),
          lane_shares(p.lane_shares) {}
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      const auto factor = kEach ? hn::Mul(share, load_vector(F(), lane_shares, lane)) : share;
      const auto x = hn::ConvertTo(F(), load_as<From>(D(), in, lane));
      store_as<To>(clamp(nearest_int(hn::Mul(x, factor))), out, lane);
    }
  };
};

// As tarn::Divider does it, for any count.
template <class To>
struct DivideLarge {
  using Work = int32_t;
  template <class D>
  struct On {
    Divider divider;
    hn::Vec<D> half;
    Clamp<D> clamp;
    explicit On(const MapParams& p)
        : divider(p.count, INT32_MAX), half(hn::Set(D(), p.count / 2)), clamp(p.limits) {}
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      const hn::RebindToUnsigned<D> du;
      const auto x = load_vector(D(), in, lane);
      const auto dividend = hn::Add(hn::Abs(x), half);
      // The multiplier is 2^31 and a rest, so the product over 2^31 is the dividend and a rest.
      const auto rest = hn::Set(D(), static_cast<int32_t>(divider.multiplier() & INT32_MAX));
      const auto scaled = hn::BitCast(du, hn::Add(dividend, product_over_2_31(dividend, rest, 0)));
      const auto quotient = hn::BitCast(D(), hn::ShiftRightSame(scaled, divider.shift() - 31));
      store_as<To>(clamp(with_sign_of(x, quotient)), out, lane);
    }
  };
};

template <class From, class To>
struct Requantize {
  using Work = int32_t;
  template <class D>
  struct On {
    hn::Vec<D> offset;
    SaturatingRescale<D> rescale;
    ToQuantized<D> quantize;
    explicit On(const MapParams& p)
        : offset(hn::Set(D(), static_cast<int32_t>(p.offset))),
          rescale(within_32_bits(p.multiplier)),
          quantize(p.zero_point, p.limits) {}
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      store_as<To>(quantize(rescale(hn::Sub(load_as<From>(D(), in, lane), offset))), out, lane);
    }
  };
};

template <class T>
struct Leaky {
  using Work = int32_t;
  template <class D>
  struct On {
    using V = hn::Vec<D>;
    V offset;
    Clamp<D> limit;  // Of the two sides' left shifts.
    Rescale<D> above;
    Rescale<D> below;
    ToQuantized<D> quantize;
    bool negates;
    explicit On(const MapParams& p)
        : offset(hn::Set(D(), static_cast<int32_t>(p.offset))),
          limit({-rescale_limit(p.below_zero), rescale_limit(p.multiplier)}),
          above(Rescale<D>::of(p.multiplier)),
          below(Rescale<D>::of({max(p.below_zero.value, -p.below_zero.value), p.below_zero.shift})),
          quantize(p.zero_point, p.limits),
          negates(p.below_zero.value < 0) {}
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      const V x = limit(hn::Sub(load_as<T>(D(), in, lane), offset));
      const auto negative = hn::Lt(x, hn::Zero(D()));
      const Rescale<D> rescale{hn::IfThenElse(negative, below.value, above.value),
                               hn::IfThenElse(negative, below.left, above.left),
                               hn::IfThenElse(negative, below.right, above.right),
                               hn::IfThenElse(negative, below.half, above.half)};
      const V y = rescale(x);
      store_as<T>(quantize(negates ? hn::Abs(y) : y), out, lane);
    }
  };
};

template <>
struct Leaky<float> {
  using Work = float;
  template <class D>
  struct On {
    hn::Vec<D> alpha;
    explicit On(const MapParams& p) : alpha(hn::Set(D(), p.factor)) {}
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      const auto x = load_vector(D(), in, lane);
      store_as<float>(hn::IfThenElse(hn::Gt(x, hn::Zero(D())), x, hn::Mul(x, alpha)), out, lane);
    }
  };
};

template <MapOp kOp>
struct ScaleFloat {
  using Work = float;
  template <class D>
  struct On {
    hn::Vec<D> factor;
    Clamp<D> clamp;
    const uint8_t* lane_shares;
    explicit On(const MapParams& p)
        : factor(
              hn::Set(D(), kOp == MapOp::kScale ? p.factor : 1.0F / static_cast<float>(p.count))),
          clamp(p.limits),
          lane_shares(p.lane_shares) {}
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      auto x = hn::Mul(load_vector(D(), in, lane), factor);
      if (kOp == MapOp::kScaleEach || kOp == MapOp::kRootEach) {
        x = hn::Mul(x, load_vector(D(), lane_shares, lane));
      }
      if (kOp == MapOp::kRoot || kOp == MapOp::kRootEach) x = hn::Sqrt(x);
      store_as<float>(clamp(x), out, lane);
    }
  };
};

// tarn::round_to_int
template <class V>
HWY_INLINE auto round_to_int(V x) {
  const hn::DFromV<V> d;
  const V number = hn::IfThenElseZero(hn::Eq(x, x), x);
  const V held = hn::Min(hn::Max(number, hn::Set(d, -0x1p24F)), hn::Set(d, 0x1p24F));
  const V nudged = hn::Add(held, hn::CopySignToAbs(hn::Set(d, 0.49999997F), held));
  return nearest_int(hn::Trunc(nudged));
}

template <MapOp kOp, class To>
struct ToSteps {
  using Work = int32_t;
  template <class D>
  struct On {
    using F = hn::Rebind<float, D>;
    // Read each time, so that no compiler multiplies by its reciprocal.
    const volatile float scale;
    hn::Vec<F> share;
    ToQuantized<D> quantize;
    explicit On(const MapParams& p)
        : scale(p.factor),
          share(hn::Set(F(), static_cast<float>(Exact(1.0F) / max(p.count, 1)))),
          quantize(p.zero_point, p.limits) {}
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      const auto factor = hn::Set(F(), float{scale});
      const auto steps =
          kOp == MapOp::kQuantize
              ? hn::Div(load_vector(F(), in, lane), factor)
              : hn::Mul(hn::Sqrt(hn::Mul(hn::ConvertTo(F(), load_vector(D(), in, lane)), share)),
                        factor);
      store_as<To>(quantize(round_to_int(steps)), out, lane);
    }
  };
};

template <class From>
struct Dequantize {
  using Work = int32_t;
  template <class D>
  struct On {
    using F = hn::Rebind<float, D>;
    hn::Vec<D> offset;
    hn::Vec<F> scale;
    explicit On(const MapParams& p)
        : offset(hn::Set(D(), static_cast<int32_t>(p.offset))), scale(hn::Set(F(), p.factor)) {}
    HWY_INLINE void operator()(const uint8_t* in, uint8_t* out, ptrdiff_t lane) const {
      const auto centred = hn::Sub(load_as<From>(D(), in, lane), offset);
      store_as<float>(hn::Mul(hn::ConvertTo(F(), centred), scale), out, lane);
    }
  };
};

template <class Map>
void map(const Block& block, const MapParams& params) {
  for_each_vector<Map::template On, typename Map::Work>(block, 0, params);
}

template <class From, class To>
void divide(const Block& block, const MapParams& params) {
  if constexpr (sizeof(From) == 2) {
    if (SmallDivider<To, 15>::takes(params.count)) return map<DivideSmall<To>>(block, params);
  } else {
    if (!DivideByFloat<From, To, false>::is_exact(params.count)) {
      return map<DivideLarge<To>>(block, params);
    }
  }
  map<DivideByFloat<From, To, false>>(block, params);
}

// With -ffast-math, compilers only estimate the quotients and roots of vectors.
template <MapOp kOp, class From, class To>
void to_steps(const Block& block, const MapParams& params) {
  if constexpr (kFiniteMathOnly) {
    portable::map<kOp, From, To>(block, params);
  } else {
    map<ToSteps<kOp, To>>(block, params);
  }
}

template <MapOp kOp, class From, class To, void (*kLoop)(const Block&, const MapParams&)>
using Maps = Entry<MapLoop, kOp, From, To, kLoop>;

template <class From, class To>
using Divides = Maps<MapOp::kDivide, From, To, divide<From, To>>;
template <class From, class To>
using DividesEach = Maps<MapOp::kDivideEach, From, To, map<DivideByFloat<From, To, true>>>;
template <class From, class To>
using Requantizes = Maps<MapOp::kRequantize, From, To, map<Requantize<From, To>>>;
template <MapOp kOp>
using Scales = Maps<kOp, float, float, map<ScaleFloat<kOp>>>;
template <class T>
using Leaks = Maps<MapOp::kLeaky, T, T, map<Leaky<T>>>;
template <class To>
using Roots = Maps<MapOp::kRoot, int32_t, To, to_steps<MapOp::kRoot, int32_t, To>>;

// Q stands for each quantised type.
template <class... Q>
Offer<MapLoop> select_for(Key<MapOp> key) {
  // clang-format off
  return select_from<MapLoop,
      Divides<int16_t, int8_t>, Divides<int16_t, uint8_t>, Divides<int32_t, Q>...,
      DividesEach<int16_t, int8_t>, DividesEach<int16_t, uint8_t>, DividesEach<int32_t, Q>...,
      Requantizes<int8_t, Q>..., Requantizes<uint8_t, Q>..., Requantizes<int16_t, Q>...,
      Requantizes<int32_t, Q>...,
      Scales<MapOp::kScale>, Scales<MapOp::kScaleEach>, Scales<MapOp::kRoot>,
      Scales<MapOp::kRootEach>, Roots<int8_t>, Roots<uint8_t>,
      Leaks<float>, Leaks<int8_t>, Leaks<int16_t>,
      Maps<MapOp::kClamp, Q, Q, map<ClampMap<Q>>>...,
      Maps<MapOp::kQuantize, float, Q, to_steps<MapOp::kQuantize, float, Q>>...,
      Maps<MapOp::kDequantize, Q, float, map<Dequantize<Q>>>...
  >(key);
  // clang-format on
}

}  // namespace

Offer<MapLoop> select_map(const MapKind& kind) {
  return select_for<int8_t, uint8_t, int16_t>(key_of(kind.op, kind.from, kind.to));
}

}  // namespace tarn::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif  // TARN_HAS_VECTORS
#endif  // TARN_WITH_HIGHWAY
