// Maps from accumulators to results, and between quantisations, on Helium.
#pragma once

#include "tarn/backends/helium/detect.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/selection.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/vectors.h"
#include "tarn/backends/portable/map.h"
#include "tarn/backends/unit_reduce.h"
#endif

namespace tarn::helium {

#if TARN_HAS_HELIUM

// Applies a function of int32 lanes.
template <MapOp kOp, class From, class To, class Apply>
TARN_INLINE void map_words(const Block& block, const MapParams& p, Apply apply) {
  if (!is_aligned<Select<sizeof(From) == 2, From, int8_t>, To>(block)) {
    return portable::map<kOp, From, To>(block, p);
  }
  const int32_t count = block.lanes;
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for_each_vector<int32_t>(count, [&](int32_t i, auto lanes) {
      store_as<To>(out + i * kBytes<To>,
                   apply(load_as<From, int32_t>(in + i * kBytes<From>, lanes)), lanes);
    });
  });
}

TARN_INLINE void divide_halves(const Block& block, const MapParams& p, int16_t m) {
  const int16x8_t low = vdupq_n_s16(static_cast<int16_t>(p.limits.low));
  const int16x8_t high = vdupq_n_s16(static_cast<int16_t>(p.limits.high));
  const int32_t count = block.lanes;
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for_each_vector<int16_t>(count, [&](int32_t i, auto lanes) {
      const int16x8_t x = vqrdmulhq_n_s16(Vector<int16_t>::load(in + 2 * i, lanes), m);
      store_low_bytes(out + i, vminq_s16(vmaxq_s16(x, low), high), lanes);
    });
  });
}

template <class From, class To>
void divide(const Block& block, const MapParams& p) {
  if (sizeof(From) == 2 && SmallDivider<To, 15>::takes(p.count)) {
    return divide_halves(block, p, SmallDivider<To, 15>::multiplier(p.count));
  }
  using Small = SmallDivider<To, 31>;
  if (!Small::takes(p.count)) return portable::map<MapOp::kDivide, From, To>(block, p);
  const int32_t m = Small::multiplier(p.count);
  const ToQuantized range(0, p.limits);
  map_words<MapOp::kDivide, From, To>(block, p, [&](int32x4_t x) {
    return vminq_s32(vmaxq_s32(vqrdmulhq_n_s32(x, m), range.low), range.high);
  });
}

template <class From, class To>
void requantize(const Block& block, const MapParams& p) {
  const auto offset = static_cast<int32_t>(p.offset);
  const auto rescale = Rescale::of(within_32_bits(p.multiplier));
  const ToQuantized quantize(p.zero_point, p.limits);
  map_words<MapOp::kRequantize, From, To>(
      block, p, [&](int32x4_t x) { return quantize(rescale.apply<true>(vsubq_n_s32(x, offset))); });
}

template <class T>
void leaky(const Block& block, const MapParams& p) {
  const auto offset = static_cast<int32_t>(p.offset);
  if (p.below_zero.value < 0) return portable::map<MapOp::kLeaky, T, T>(block, p);
  const Multiplier above = within_32_bits(p.multiplier);
  const Multiplier below = within_32_bits(p.below_zero);
  const ToQuantized quantize(p.zero_point, p.limits);
  map_words<MapOp::kLeaky, T, T>(block, p, [&](int32x4_t stored) {
    const int32x4_t x = vsubq_n_s32(stored, offset);
    const Some is_below = vcmpltq_n_s32(x, 0);
    const Rescale rescale{vdupq_m_n_s32(vdupq_n_s32(above.value), below.value, is_below),
                          vdupq_m_n_s32(vdupq_n_s32(above.shift), below.shift, is_below)};
    return quantize(rescale.apply<true>(x));
  });
}

template <class From>
void dequantize(const Block& block, const MapParams& p) {
  if (!is_aligned<From, int8_t>(block))
    return portable::map<MapOp::kDequantize, From, float>(block, p);
  const auto offset = static_cast<int32_t>(p.offset);
  const float scale = p.factor;
  // Vectors would take a scale that is below the normal floats as 0.
  if (scale < 0x1p-126F) return portable::map<MapOp::kDequantize, From, float>(block, p);
  const int32_t count = block.lanes;
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for_each_vector<float>(count, [&](int32_t i, auto lanes) {
      const int32x4_t stored = load_as<From, int32_t>(in + i * kBytes<From>, lanes);
      const int32x4_t x = vsubq_n_s32(stored, offset);
      Vector<float>::store(out + 4 * i, vmulq_n_f32(vcvtq_f32_s32(x), scale), lanes);
    });
  });
}

// kScale or kRoot.
template <MapOp kOp>
void scale_floats(const Block& block, const MapParams& p) {
  const float factor = kOp == MapOp::kScale ? p.factor : 1.0F / static_cast<float>(p.count);
  const ClampRange clamp_range = p.limits;
  const int32_t count = block.lanes;
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for_each_vector<float>(count, [&](int32_t i, auto lanes) {
      float32x4_t x = vmulq_n_f32(Vector<float>::load(in + 4 * i, lanes), factor);
      if constexpr (kOp == MapOp::kRoot) {
        // Helium has no square root, but its lanes are the FPU's registers.
        TARN_UNROLL for (int32_t lane = 0; lane < 4; ++lane) x[lane] = __builtin_sqrtf(x[lane]);
      }
      Vector<float>::store(out + 4 * i, clamp_floats(x, clamp_range), lanes);
    });
  });
}

#endif  // TARN_HAS_HELIUM

template <class From, class To>
using Divides = Entry<MapLoop, MapOp::kDivide, From, To, TARN_LOOP(HELIUM, divide<From, To>)>;

template <class From, class To>
using Requantizes =
    Entry<MapLoop, MapOp::kRequantize, From, To, TARN_LOOP(HELIUM, requantize<From, To>)>;

template <MapOp kOp>
using Scales = Entry<MapLoop, kOp, float, float, TARN_LOOP(HELIUM, scale_floats<kOp>)>;

template <class From>
using Dequantizes =
    Entry<MapLoop, MapOp::kDequantize, From, float, TARN_LOOP(HELIUM, dequantize<From>)>;

using Leaks = Entry<MapLoop, MapOp::kLeaky, int16_t, int16_t, TARN_LOOP(HELIUM, leaky<int16_t>)>;

// Q stands for each quantised type.
template <class... Q, class Key>
constexpr Offer<MapLoop> select_map_for(Key key) {
  return select_from<MapLoop, Divides<int16_t, int8_t>, Divides<int16_t, uint8_t>,
                     Divides<int32_t, Q>..., Requantizes<int32_t, Q>..., Requantizes<int16_t, Q>...,
                     Requantizes<int8_t, Q>..., Requantizes<uint8_t, int8_t>, Scales<MapOp::kScale>,
                     Scales<MapOp::kRoot>, Dequantizes<Q>..., Leaks>(key);
}

template <Subset kSubset = Subset::kAll>
constexpr Offer<MapLoop> select_map(const MapKind& kind) {
  return select_map_for<int8_t, uint8_t, int16_t>(key_of<kSubset>(kind.op, kind.from, kind.to));
}

}  // namespace tarn::helium
