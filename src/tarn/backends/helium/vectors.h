// Helium's vectors by element type, and TFLM's rescaling on them.
#pragma once

#include <arm_mve.h>

#include "tarn/backends/portable/loops.h"
#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

// Which lanes of a vector count: all of them, or those of a predicate.
struct All {};
using Some = mve_pred16_t;

template <class T>
struct Vector;

// Whole vectors are loaded as bytes, which may have any alignment.
#define TARN_VECTOR(Element, Type, suffix, bits)                                                   \
  template <>                                                                                      \
  struct Vector<Element> {                                                                         \
    using V = Type;                                                                                \
    static constexpr int32_t kLanes = 128 / (bits);                                                \
    static TARN_INLINE Some first(int32_t count) { return vctp##bits##q(count); }                  \
    static TARN_INLINE V all(Element x) { return vdupq_n_##suffix(x); }                            \
    static TARN_INLINE V load(const uint8_t* in, All = {}) { return (V)vldrbq_u8(in); }            \
    static TARN_INLINE V load(const uint8_t* in, Some lanes) { return (V)vldrbq_z_u8(in, lanes); } \
    static TARN_INLINE void store(uint8_t* out, V v, All = {}) { vstrbq_u8(out, (uint8x16_t)v); }  \
    static TARN_INLINE void store(uint8_t* out, V v, Some lanes) {                                 \
      vstrbq_p_u8(out, (uint8x16_t)v, lanes);                                                      \
    }                                                                                              \
    static TARN_INLINE V add(V a, V b) { return vaddq_##suffix(a, b); }                            \
    static TARN_INLINE V select(V a, V b, Some of_a) { return vpselq_##suffix(a, b, of_a); }       \
  };
TARN_VECTOR(int8_t, int8x16_t, s8, 8)
TARN_VECTOR(uint8_t, uint8x16_t, u8, 8)
TARN_VECTOR(int16_t, int16x8_t, s16, 16)
TARN_VECTOR(int32_t, int32x4_t, s32, 32)
TARN_VECTOR(float, float32x4_t, f32, 32)
#undef TARN_VECTOR

template <class T>
using VectorOf = typename Vector<T>::V;

// Loads elements of type From into lanes of type To. Widened int16 must be aligned.
template <class From, class To, class Lanes = All>
TARN_INLINE VectorOf<To> load_as(const uint8_t* in, Lanes lanes = {}) {
  const auto* from = reinterpret_cast<const From*>(in);
#define TARN_WIDEN(A, B, name, suffix)                     \
  if constexpr (kSame<From, A> && kSame<To, B>) {          \
    if constexpr (kSame<Lanes, All>) {                     \
      return (VectorOf<To>)name##_##suffix(from);          \
    } else {                                               \
      return (VectorOf<To>)name##_z_##suffix(from, lanes); \
    }                                                      \
  }
  TARN_WIDEN(int8_t, int16_t, vldrbq, s16)
  TARN_WIDEN(uint8_t, int16_t, vldrbq, u16)
  TARN_WIDEN(int8_t, int32_t, vldrbq, s32)
  TARN_WIDEN(uint8_t, int32_t, vldrbq, u32)
  TARN_WIDEN(int16_t, int32_t, vldrhq, s32)
#undef TARN_WIDEN
  if constexpr (kSame<From, To>) return Vector<To>::load(in, lanes);
}

// Stores the low bits of each lane. Narrowed int16 must be aligned.
template <class To, class Lanes = All>
TARN_INLINE void store_as(uint8_t* out, int32x4_t v, Lanes lanes = {}) {
  auto* bytes = reinterpret_cast<int8_t*>(out);
  auto* halves = reinterpret_cast<int16_t*>(out);
  if constexpr (kSame<Lanes, All>) {
    sizeof(To) == 1 ? vstrbq_s32(bytes, v) : vstrhq_s32(halves, v);
  } else {
    sizeof(To) == 1 ? vstrbq_p_s32(bytes, v, lanes) : vstrhq_p_s32(halves, v, lanes);
  }
}

template <class Lanes>
TARN_INLINE void store_low_bytes(uint8_t* out, int16x8_t v, Lanes lanes) {
  if constexpr (kSame<Lanes, All>) {
    vstrbq_s16(reinterpret_cast<int8_t*>(out), v);
  } else {
    vstrbq_p_s16(reinterpret_cast<int8_t*>(out), v, lanes);
  }
}

// Calls visit(first lane, lanes that count) for each vector of `count` lanes of type T.
template <class T, class Visit>
TARN_INLINE void for_each_vector(int32_t count, Visit visit) {
  constexpr int32_t kLanes = Vector<T>::kLanes;
  int32_t lane = 0;
  TARN_ROLLED for (uint32_t left = static_cast<uint32_t>(count) / kLanes; left != 0;
                   --left, lane += kLanes) {
    visit(lane, All{});
  }
  if (lane < count) visit(lane, Vector<T>::first(count - lane));
}

TARN_INLINE int8x16_t larger(int8x16_t a, int8x16_t b) { return vmaxq_s8(a, b); }
TARN_INLINE int16x8_t larger(int16x8_t a, int16x8_t b) { return vmaxq_s16(a, b); }
TARN_INLINE int8x16_t smaller(int8x16_t a, int8x16_t b) { return vminq_s8(a, b); }
TARN_INLINE int16x8_t smaller(int16x8_t a, int16x8_t b) { return vminq_s16(a, b); }

// Only the low byte of each lane counts afterwards.
TARN_INLINE int32x4_t saturate_to_int8(int32x4_t x) {
  const int16x8_t halves = vqmovnbq_s32((int16x8_t)x, x);
  return (int32x4_t)vqmovnbq_s16((int8x16_t)halves, halves);
}

// The lanes where a > b, and where a >= b. Neither has a lane with a NaN. Compilers may turn a > b
// into b < a, which in Helium also holds for a NaN. Clang does if it knows that a's lanes are all
// the same, so such an `a` must first go through as_any_vector.
#ifdef __clang__
TARN_INLINE float32x4_t as_any_vector(float32x4_t v) {
  __asm__("" : "+w"(v));
  return v;
}

TARN_INLINE Some is_above(float32x4_t a, float32x4_t b) { return vcmpgtq_f32(a, b); }
TARN_INLINE Some is_at_least(float32x4_t a, float32x4_t b) { return vcmpgeq_f32(a, b); }
#else
TARN_INLINE float32x4_t as_any_vector(float32x4_t v) { return v; }

TARN_INLINE Some is_above(float32x4_t a, float32x4_t b) {
  Some lanes;
  __asm__("vcmp.f32 gt, %q1, %q2" : "=Up"(lanes) : "w"(a), "w"(b));
  return lanes;
}

TARN_INLINE Some is_at_least(float32x4_t a, float32x4_t b) {
  Some lanes;
  __asm__("vcmp.f32 ge, %q1, %q2" : "=Up"(lanes) : "w"(a), "w"(b));
  return lanes;
}
#endif

// A NaN passes.
TARN_INLINE float32x4_t clamp_floats(float32x4_t x, ClampRange clamp_range) {
  const float32x4_t low = as_any_vector(vdupq_n_f32(clamp_range.float_low()));
  const float32x4_t high = vdupq_n_f32(clamp_range.float_high());
  return vpselq_f32(high, vpselq_f32(low, x, is_above(low, x)), is_above(x, high));
}

// tarn::rescale, with a multiplier for each lane.
struct Rescale {
  int32x4_t value;
  int32x4_t shift;

  static TARN_INLINE Rescale of(Multiplier m) {
    return {vdupq_n_s32(m.value), vdupq_n_s32(m.shift)};
  }

  template <class Lanes = All>
  static TARN_INLINE Rescale of(const Channels& channels, int32_t first, Lanes lanes = {}) {
    if (!channels.per_channel) return of(channels.multiplier(0));
    return {
        Vector<int32_t>::load(channels.multipliers + 4 * first, lanes),
        load_as<int8_t, int32_t>(reinterpret_cast<const uint8_t*>(channels.shifts + first), lanes)};
  }

  // For negative shifts. The shift rounds halves up, so negative values lose 1 first.
  TARN_INLINE int32x4_t shrink(int32x4_t x) const {
    const int32x4_t high = vqrdmulhq_s32(x, value);
    return vrshlq_s32(vaddq_s32(high, vshrq_n_s32(high, 31)), shift);
  }

  template <bool kSaturating = false>
  TARN_INLINE int32x4_t apply(int32x4_t x) const {
    const int32x4_t left = vmaxq_s32(shift, vdupq_n_s32(0));
    const int32x4_t right = vsubq_s32(shift, left);
    const int32x4_t high =
        vqrdmulhq_s32(kSaturating ? vqshlq_s32(x, left) : vshlq_s32(x, left), value);
    return vrshlq_s32(vaddq_s32(high, vshrq_n_s32(vandq_s32(high, right), 31)), right);
  }
};

// Adds the zero point and clamps.
struct ToQuantized {
  int32_t zero_point;
  int32x4_t low;
  int32x4_t high;

  TARN_INLINE ToQuantized(int32_t zero, ClampRange clamp_range)
      : zero_point(zero), low(vdupq_n_s32(clamp_range.low)), high(vdupq_n_s32(clamp_range.high)) {}

  TARN_INLINE int32x4_t operator()(int32x4_t x) const {
    return vminq_s32(vmaxq_s32(vqaddq_n_s32(x, zero_point), low), high);
  }
};

}  // namespace tarn::helium
