// Portable maps.
#pragma once

#include <math.h>

#include "tarn/backends/portable/loops.h"
#include "tarn/backends/portable/scaled.h"
#include "tarn/backends/selection.h"
#include "tarn/base/exact_float.h"

namespace tarn::portable {

// Each operation is made once per call from the parameters, then applied to every element.
template <MapOp kOp, class From, class To>
struct Mapping;

template <class T>
struct Mapping<MapOp::kClamp, T, T> {
  const MapParams p;
  T operator()(T x) const { return to_quantized<T>(x, 0, p.limits); }
};

template <class From, class To>
struct Mapping<MapOp::kDivide, From, To> {
  const MapParams p;
  const Divider divide{p.count, sizeof(From) == 2 ? 1 << 16 : INT32_MAX};

  To operator()(From x) const {
    const auto quotient = static_cast<int32_t>(divide((x < 0 ? -x : x) + p.count / 2));
    return to_quantized<To>(x < 0 ? -quotient : quotient, 0, p.limits);
  }
};

// Only windows of over 65,535 cells come here, so finding the quotient's 16 bits one by one costs
// nothing, and the library's 64-bit division is 900 bytes of flash.
template <class To>
struct Mapping<MapOp::kDivide, int64_t, To> {
  const MapParams p;
  To operator()(int64_t x) const {
    const int64_t dividend = (x < 0 ? -x : x) + p.count / 2;
    int32_t quotient = 0;
    for (int32_t bit = 1 << 15; bit != 0; bit /= 2) {
      if (int64_t{quotient + bit} * p.count <= dividend) quotient += bit;
    }
    return to_quantized<To>(x < 0 ? -quotient : quotient, 0, p.limits);
  }
};

template <>
struct Mapping<MapOp::kTruncate, int64_t, int32_t> {
  const MapParams p;
  int32_t operator()(int64_t x) const { return static_cast<int32_t>(x / p.count); }
};

template <>
struct Mapping<MapOp::kTruncate, Int128, int64_t> {
  const MapParams p;
  int64_t operator()(Int128 x) const {
    const bool negative = x.high < 0;
    const uint64_t low = negative ? 0 - x.low : x.low;
    const auto high = static_cast<uint64_t>(negative ? ~x.high + (x.low == 0 ? 1 : 0) : x.high);
    // The mean fits 64 bits, so high < count and two 32-bit digits remain.
    const uint64_t upper = high << 32 | low >> 32;
    const uint64_t lower = upper % p.count << 32 | (low & UINT32_MAX);
    const uint64_t quotient = upper / p.count << 32 | lower / p.count;
    return static_cast<int64_t>(negative ? 0 - quotient : quotient);
  }
};

template <class From, class To>
struct Mapping<MapOp::kRequantize, From, To> {
  const MapParams p;
  const Multiplier narrow = within_32_bits(p.multiplier);

  To operator()(From x) const {
    if constexpr (sizeof(From) == 8) {
      return to_quantized<To>(rescale_wide(x - p.offset, p.multiplier), p.zero_point, p.limits);
    } else {
      const int32_t centred = wrapping_subtract(x, static_cast<int32_t>(p.offset));
      return to_quantized<To>(rescale_saturating(centred, narrow), p.zero_point, p.limits);
    }
  }
};

template <class T>
struct Mapping<MapOp::kLeaky, T, T> {
  const MapParams p;
  const int32_t sign = p.below_zero.value < 0 ? -1 : 1;
  const Multiplier magnitude{sign * p.below_zero.value, p.below_zero.shift};

  T operator()(T x) const {
    const int32_t centred = x - static_cast<int32_t>(p.offset);
    const int32_t scaled = centred >= 0 ? rescale_saturating(centred, p.multiplier)
                                        : sign * rescale_saturating(centred, magnitude);
    return to_quantized<T>(scaled, p.zero_point, p.limits);
  }
};

template <>
struct Mapping<MapOp::kLeaky, float, float> {
  const MapParams p;
  float operator()(float x) const { return x > 0 ? x : x * p.factor; }
};

template <class From>
struct Mapping<MapOp::kScale, From, float> {
  const MapParams p;
  float operator()(From x) const { return clamp_float(static_cast<float>(x * p.factor), p.limits); }
};

template <class From, class To>
struct Mapping<MapOp::kRoot, From, To> {
  const MapParams p;
  const float share = opaque(Exact(1.0F) / p.count);

  To operator()(From x) const {
    if constexpr (kSame<To, float>) {
      return clamp_float(sqrtf(static_cast<float>(x) * share), p.limits);
    } else {
      // Neither product has a sum to fuse with, or another product to regroup with.
      const float root = exact_sqrt(static_cast<float>(x) * share);
      return to_quantized<To>(round_to_int(root * p.factor), p.zero_point, p.limits);
    }
  }
};

template <class To>
struct Mapping<MapOp::kQuantize, float, To> {
  const MapParams p;
  To operator()(float x) const {
    return to_quantized<To>(round_to_int(Exact(x) / p.factor), p.zero_point, p.limits);
  }
};

template <class From>
struct Mapping<MapOp::kDequantize, From, float> {
  const MapParams p;
  float operator()(From x) const {
    return static_cast<float>(x - static_cast<int32_t>(p.offset)) * p.factor;
  }
};

template <class To>
struct Mapping<MapOp::kProduct, Scaled, To> {
  const MapParams p;
  const Scaled scale = power(p.factor, p.count) * Scaled{Exact(1.0) / p.divisor, 0};

  static Scaled power(float base, int32_t count) {
    Scaled result{1, 0};
    for (Scaled square{base, 0}; count != 0; count >>= 1, square = square * square) {
      if ((count & 1) != 0) result = result * square;
    }
    return result;
  }

  To operator()(Scaled x) const {
    const Scaled product = x * scale;
    // Fractions stay within 2^±256, so beyond 2^±512 the result is 0 or saturated anyway.
    const auto exponent = static_cast<uint64_t>(clamp<int64_t>(product.exponent, -512, 512) + 1023);
    const double real = clamp(product.fraction * bit_cast<double>(exponent << 52), -1e6, 1e6);
    return to_quantized<To>(round_to_int(static_cast<float>(real)), p.zero_point, p.limits);
  }
};

template <MapOp kOp, class From, class To>
TARN_NOINLINE void map(const Block& block, const MapParams& params) {
  const Mapping<kOp, From, To> mapping{params};
  const int32_t lanes = block.lanes;
  for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for (int32_t lane = 0; lane < lanes; ++lane)
      store<To>(out, lane, mapping(load<From>(in, lane)));
  });
}

template <MapOp kOp, class From, class To = From>
using Maps = Entry<MapLoop, kOp, From, To, &map<kOp, From, To>>;

// Q stands for each quantised type.
template <class... Q, class Key>
constexpr Offer<MapLoop> select_map_for(Key key) {
  // clang-format off
  return select_from<MapLoop,
      Maps<MapOp::kClamp, Q>...,
      Maps<MapOp::kDivide, int16_t, int8_t>, Maps<MapOp::kDivide, int16_t, uint8_t>,
      Maps<MapOp::kDivide, int32_t, Q>..., Maps<MapOp::kDivide, int64_t, Q>...,
      Maps<MapOp::kTruncate, int64_t, int32_t>, Maps<MapOp::kTruncate, Int128, int64_t>,
      Maps<MapOp::kRequantize, int8_t, Q>..., Maps<MapOp::kRequantize, uint8_t, Q>...,
      Maps<MapOp::kRequantize, int16_t, Q>..., Maps<MapOp::kRequantize, int32_t, Q>...,
      Maps<MapOp::kRequantize, int64_t, Q>...,
      Maps<MapOp::kLeaky, float>, Maps<MapOp::kLeaky, int8_t>, Maps<MapOp::kLeaky, int16_t>,
      Maps<MapOp::kScale, float>, Maps<MapOp::kScale, double, float>,
      Maps<MapOp::kRoot, float>, Maps<MapOp::kRoot, double, float>,
      Maps<MapOp::kRoot, int32_t, int8_t>, Maps<MapOp::kRoot, int32_t, uint8_t>,
      Maps<MapOp::kRoot, int64_t, Q>...,
      Maps<MapOp::kQuantize, float, Q>..., Maps<MapOp::kDequantize, Q, float>...,
      Maps<MapOp::kProduct, Scaled, Q>...
  >(key);
  // clang-format on
}

template <Subset kSubset = Subset::kAll, class Before = NothingBefore>
constexpr Offer<MapLoop> select_map(const MapKind& kind) {
  return select_map_for<int8_t, uint8_t, int16_t>(
      key_of<kSubset, Before>(kind.op, kind.from, kind.to));
}

}  // namespace tarn::portable
