// The operators of one input that Helium has instructions for.
#pragma once

#include "tarn/backends/helium/detect.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/selection.h"
#include "tarn/backends/unary_loops.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/float_functions.h"
#include "tarn/backends/portable/unary.h"
#include "tarn/backends/unit_reduce.h"
#endif

namespace tarn::helium {

#if TARN_HAS_HELIUM

template <class T, class Apply>
TARN_INLINE void map_with(const Block& block, Apply apply) {
  const int32_t count = block.lanes;
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for_each_vector<T>(count, [&](int32_t i, auto lanes) {
      Vector<T>::store(out + i * kBytes<T>, apply(Vector<T>::load(in + i * kBytes<T>, lanes)),
                       lanes);
    });
  });
}

inline void look_up(const Block& block, const uint8_t* table) {
  map_with<uint8_t>(block, [table](uint8x16_t x) { return vldrbq_gather_offset_u8(table, x); });
}

template <class T>
void clamp_lanes(const Block& block, const MapParams& p) {
  const VectorOf<T> low = Vector<T>::all(static_cast<T>(p.limits.low));
  const VectorOf<T> high = Vector<T>::all(static_cast<T>(p.limits.high));
  map_with<T>(block, [=](VectorOf<T> x) { return smaller(larger(x, low), high); });
}

template <UnaryOp kOp>
void map_floats(const Block& block, const MapParams& p) {
  const ClampRange clamp_range = p.limits;
  map_with<float>(block, [=](float32x4_t x) {
    if constexpr (kOp == UnaryOp::kClamp) return clamp_floats(x, clamp_range);
    if constexpr (kOp == UnaryOp::kAbs) return vabsq_f32(x);
    if constexpr (kOp == UnaryOp::kNegate) return vnegq_f32(x);
    if constexpr (kOp == UnaryOp::kSquare) return vmulq_f32(x, x);
    if constexpr (kOp == UnaryOp::kLogistic) return logistic(x);
    if constexpr (kOp == UnaryOp::kTanh) return tanh(x);
    if constexpr (kOp == UnaryOp::kHardSwish) return hard_swish(x);
  });
}

// As logistic_q15 and tanh_q15, with the table's points gathered.
template <UnaryOp kOp>
void squash_int16(const Block& block, const MapParams& p) {
  using Squash = portable::Squash16<kOp>;
  if (!is_aligned<int16_t, int16_t>(block))
    return portable::apply_function<Squash, int16_t>(block, p);
  constexpr bool kTanh = kOp == UnaryOp::kTanh;
  constexpr int32_t kBits = kTanh ? 8 : 9;
  const Squash s(p);
  const int32_t count = block.lanes;
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for_each_vector<int32_t>(count, [&](int32_t i, auto lanes) {
      int32x4_t x = load_as<int16_t, int32_t>(in + 2 * i, lanes);
      x = vsubq_n_s32(x, s.zero_point);
      x = vminq_s32(vmaxq_s32(x, vdupq_n_s32(-s.limit)), vdupq_n_s32(s.limit));
      x = vrshlq_n_s32(vmulq_n_s32(x, s.multiplier), -s.shift);
      const auto distance = vreinterpretq_u32_s32(vabsq_s32(x));
      const uint32x4_t index = vminq_u32(vshrq_n_u32(distance, kBits), vdupq_n_u32(254));
      const uint32x4_t low = vldrhq_gather_shifted_offset_u32(kLogisticTable.points, index);
      const uint32x4_t high = vldrhq_gather_shifted_offset_u32(kLogisticTable.points + 1, index);
      const uint32x4_t part = vandq_u32(distance, vdupq_n_u32((1 << kBits) - 1));
      const uint32x4_t between =
          vmlaq_n_u32(vmulq_u32(part, vsubq_u32(high, low)), low, 1 << kBits);
      const int32x4_t upper =
          vreinterpretq_s32_u32(vpselq_u32(vdupq_n_u32(kTanh ? 0xFFFF << 8 : 0x7FFF << 10), between,
                                           vcmpcsq_n_u32(distance, 255 << kBits)));
      const int32x4_t result =
          kTanh ? vsubq_n_s32(vrshrq_n_s32(upper, 8), 1 << 15) : vrshrq_n_s32(upper, 10);
      const int32x4_t mirrored = vsubq_s32(vdupq_n_s32(kTanh ? 0 : 1 << 15), result);
      store_as<int16_t>(out + 2 * i, vpselq_s32(mirrored, result, vcmpltq_n_s32(x, 0)), lanes);
    });
  });
}

#endif  // TARN_HAS_HELIUM

using LooksUp =
    Entry<UnaryLoops, UnaryOp::kLookUp, int8_t, int8_t, nullptr, TARN_LOOP(HELIUM, look_up)>;

template <class T>
using Clamps = Entry<UnaryLoops, UnaryOp::kClamp, T, T, TARN_LOOP(HELIUM, clamp_lanes<T>)>;

template <UnaryOp kOp>
using MapsFloats = Entry<UnaryLoops, kOp, float, float, TARN_LOOP(HELIUM, map_floats<kOp>)>;

template <UnaryOp kOp>
using Squashes = Entry<UnaryLoops, kOp, int16_t, int16_t, TARN_LOOP(HELIUM, squash_int16<kOp>)>;

constexpr Offer<UnaryLoops> select_unary(const UnaryKind& kind) {
  return select_from<
      UnaryLoops, LooksUp, Clamps<int8_t>, Clamps<int16_t>, MapsFloats<UnaryOp::kClamp>,
      MapsFloats<UnaryOp::kAbs>, MapsFloats<UnaryOp::kNegate>, MapsFloats<UnaryOp::kSquare>,
      MapsFloats<UnaryOp::kLogistic>, MapsFloats<UnaryOp::kTanh>, MapsFloats<UnaryOp::kHardSwish>,
      Squashes<UnaryOp::kLogistic>, Squashes<UnaryOp::kTanh>>(key_of(kind.op, kind.from, kind.to));
}

}  // namespace tarn::helium
