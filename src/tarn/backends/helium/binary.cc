// ADD and MUL on Helium.
#include "tarn/backends/helium/offers.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/vectors.h"
#endif

namespace tarn::helium {
namespace {

#if TARN_HAS_HELIUM

// Walks the block so that a second operand that pixels share is prepared once.
template <class T, class Work, class Prepare, class Apply>
TARN_INLINE void combine_with(const Binary& job, Prepare prepare, Apply apply) {
  const Binary b = job;
  const auto write = [](uint8_t* out, VectorOf<Work> v, auto lanes) {
    if constexpr (kSame<T, float>) {
      Vector<float>::store(out, v, lanes);
    } else {
      store_as<T>(out, v, lanes);
    }
  };
  const auto second_at = [&](const uint8_t* second, int32_t i, auto lanes) {
    return prepare(b.second_is_scalar ? Vector<Work>::all(load<T>(second))
                                      : load_as<T, Work>(second + i * kBytes<T>, lanes));
  };
  for (int32_t row = 0; row < b.rows; ++row) {
    const uint8_t* in = b.in + row * b.in_row_step;
    const uint8_t* second = b.second + row * b.second_row_step;
    uint8_t* out = b.out + row * b.out_row_step;
    if (b.second_pixel_step == 0 && b.pixels > 1) {
      for_each_vector<Work>(b.lanes, [&](int32_t i, auto lanes) {
        const auto y = second_at(second, i, lanes);
        const uint8_t* from = in + i * kBytes<T>;
        uint8_t* to = out + i * kBytes<T>;
        _Pragma("GCC unroll 1") for (int32_t left = b.pixels; left != 0;
                                     --left, from += b.in_pixel_step, to += b.out_pixel_step) {
          write(to, apply(load_as<T, Work>(from, lanes), y), lanes);
        }
      });
      continue;
    }
    for (int32_t pixel = 0; pixel < b.pixels; ++pixel) {
      for_each_vector<Work>(b.lanes, [&](int32_t i, auto lanes) {
        const auto x = load_as<T, Work>(in + pixel * b.in_pixel_step + i * kBytes<T>, lanes);
        write(out + pixel * b.out_pixel_step + i * kBytes<T>,
              apply(x, second_at(second + pixel * b.second_pixel_step, i, lanes)), lanes);
      });
    }
  }
}

// rescale((x - zero_point) << 20, m), for m <= 1/2. The multiplier stays in scalar registers.
struct Addend {
  int32_t zero_point;
  Multiplier m;

  TARN_INLINE int32x4_t operator()(int32x4_t stored) const {
    const int32x4_t x = vshlq_n_s32(vsubq_n_s32(stored, zero_point), kAddHeadroomBits);
    const int32x4_t high = vqrdmulhq_n_s32(x, m.value);
    return m.shift == 0 ? high : vrshlq_n_s32(vaddq_s32(high, vshrq_n_s32(high, 31)), m.shift);
  }
};

template <BinaryOp kOp>
void combine_floats(const Binary& b, const BinaryParams& p) {
  const Limits limits = p.limits;
  combine_with<float, float>(
      b, [](float32x4_t y) { return y; },
      [limits](float32x4_t x, float32x4_t y) {
        return clamp_floats(kOp == BinaryOp::kAdd ? vaddq_f32(x, y) : vmulq_f32(x, y), limits);
      });
}

template <BinaryOp kOp>
void combine_int8(const Binary& b, const BinaryParams& p) {
  if (p.result.shift >= 0) return portable::offer_binary({kOp, Lane::kI8}).loops->combine(b, p);
  const auto rescale = Rescale::of(p.result);
  const ToQuantized quantize(p.zero_point, p.limits);
  const Addend first{p.first_zero_point, p.first};
  const Addend second{p.second_zero_point, p.second};
  combine_with<int8_t, int32_t>(
      b,
      [=](int32x4_t y) {
        return kOp == BinaryOp::kAdd ? second(y) : vsubq_n_s32(y, second.zero_point);
      },
      [=](int32x4_t x, int32x4_t y) {
        return quantize(rescale.shrink(kOp == BinaryOp::kAdd
                                           ? vaddq_s32(first(x), y)
                                           : vmulq_s32(vsubq_n_s32(x, first.zero_point), y)));
      });
}

#endif  // TARN_HAS_HELIUM

template <BinaryOp kOp>
using CombinesInt8 = Entry<BinaryLoop, kOp, int8_t, int8_t, TARN_LOOP(HELIUM, combine_int8<kOp>)>;

template <BinaryOp kOp>
using CombinesFloats = Entry<BinaryLoop, kOp, float, float, TARN_LOOP(HELIUM, combine_floats<kOp>)>;

}  // namespace

Offer<BinaryLoop> offer_binary(const BinaryKind& kind) {
  return offer_from<BinaryLoop, CombinesInt8<BinaryOp::kAdd>, CombinesInt8<BinaryOp::kMultiply>,
                    CombinesFloats<BinaryOp::kAdd>, CombinesFloats<BinaryOp::kMultiply>>(
      key_of(kind.op, kind.element, kind.element));
}

}  // namespace tarn::helium
