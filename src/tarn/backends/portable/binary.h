// Portable micro-kernels with two inputs.
#pragma once

#include "tarn/backends/portable/binary_arithmetic.h"
#include "tarn/backends/selection.h"

namespace tarn::portable {

// One input of a block. Its lane stride counts elements, and is 0 for a scalar.
struct Operand {
  const uint8_t* data;
  int32_t row_stride;
  int32_t pixel_stride;
  int32_t lane_stride;

  const uint8_t* at(int32_t row, int32_t pixel) const {
    return data + row * row_stride + pixel * pixel_stride;
  }
};

TARN_INLINE Operand operand_of(const Binary& b, bool second) {
  if (second) return {b.second, b.second_row_step, b.second_pixel_step, b.second_is_scalar ? 0 : 1};
  return {b.in, b.in_row_step, b.in_pixel_step, 1};
}

// Tuned back ends hand their rare cases to this, and must not each get a copy.
template <BinaryOp kOp, class A, class B>
TARN_NOINLINE void combine(const Binary& job, const BinaryParams& params) {
  const Binary b = job;  // Local copies, which stores through byte pointers can't alias.
  BinaryParams p = params;
  const bool swapped = has_order(kOp) && p.swapped;
  if (swapped) p.swap_operands();
  const Operand left = operand_of(b, swapped);
  const Operand right = operand_of(b, !swapped);
  for (int32_t row = 0; row < b.rows; ++row) {
    for (int32_t pixel = 0; pixel < b.pixels; ++pixel) {
      const uint8_t* x = left.at(row, pixel);
      const uint8_t* y = right.at(row, pixel);
      uint8_t* out = b.out + row * b.out_row_step + pixel * b.out_pixel_step;
      for (int32_t lane = 0; lane < b.lanes; ++lane) {
        store(out, lane,
              combine_pair<kOp>(load<A>(x, lane * left.lane_stride),
                                load<B>(y, lane * right.lane_stride), p));
      }
    }
  }
}

// Taking two elements at a time, with their loads first, pipelines those on small cores. An Xtensa
// has too few registers for it.
#ifdef __XTENSA__
constexpr bool kCombinesPairs = false;
#else
constexpr bool kCombinesPairs = !kSmallCode;
#endif

template <class T, class Prepared, class Apply>
TARN_INLINE void combine_with_one(const uint8_t* in, int32_t in_stride, Prepared y, uint8_t* out,
                                  int32_t out_stride, int32_t count, Apply apply) {
  for (; kCombinesPairs && count >= 2; count -= 2, in += 2 * in_stride, out += 2 * out_stride) {
    const T x[] = {load<T>(in), load<T>(in + in_stride)};
    store(out, 0, apply(x[0], y));
    store(out + out_stride, 0, apply(x[1], y));
  }
  TARN_ROLLED for (; count != 0; --count, in += in_stride, out += out_stride)
      store(out, 0, apply(load<T>(in), y));
}

template <class T, class Apply>
TARN_INLINE void combine_runs(const uint8_t* in, const uint8_t* second, uint8_t* out, int32_t count,
                              Apply apply) {
  constexpr int32_t kSize = sizeof(T);
  const uint8_t* const end = in + count * kSize;
  const uint8_t* const pairs_end = kCombinesPairs ? in + (count & -2) * kSize : in;
  for (; in != pairs_end; in += 2 * kSize, second += 2 * kSize, out += 2 * kSize) {
    const T x[] = {load<T>(in), load<T>(in, 1)};
    const T y[] = {load<T>(second), load<T>(second, 1)};
    store(out, 0, apply(x[0], y[0]));
    store(out, 1, apply(x[1], y[1]));
  }
  TARN_ROLLED for (; in != end; in += kSize, second += kSize, out += kSize)
      store(out, 0, apply(load<T>(in), load<T>(second)));
}

// Writes apply(first, prepare(second)) for each pair of elements. It walks the
// block along whichever level keeps the second operand the same, if one does.
template <class T, class Prepare, class Apply>
TARN_INLINE void combine_with(const Binary& job, Prepare prepare, Apply apply) {
  constexpr int32_t kSize = sizeof(T);
  const Binary b = job;
  const bool across = b.second_pixel_step == 0 && b.pixels > 1 && !b.second_is_scalar;
  const int32_t lines = across ? b.lanes : b.pixels;
  const int32_t length = across ? b.pixels : b.lanes;
  const int32_t in_stride = across ? b.in_pixel_step : kSize;
  const int32_t out_stride = across ? b.out_pixel_step : kSize;
  for (int32_t row = 0; row < b.rows; ++row) {
    for (int32_t line = 0; line < lines; ++line) {
      const uint8_t* in = b.in + row * b.in_row_step + line * (across ? kSize : b.in_pixel_step);
      const uint8_t* second =
          b.second + row * b.second_row_step + line * (across ? kSize : b.second_pixel_step);
      uint8_t* out = b.out + row * b.out_row_step + line * (across ? kSize : b.out_pixel_step);
      if (across || b.second_is_scalar) {
        combine_with_one<T>(in, in_stride, prepare(load<T>(second)), out, out_stride, length,
                            apply);
      } else {
        combine_runs<T>(in, second, out, length, [&](T x, T y) { return apply(x, prepare(y)); });
      }
    }
  }
}

// Float sums and products, which seldom have an activation to clamp to.
template <BinaryOp kOp>
void combine_usual_floats(const Binary& b, const BinaryParams& p) {
  if (kSmallCode || clamps_floats(p.limits)) return combine<kOp, float, float>(b, p);
  combine_with<float>(
      b, [](float y) { return y; },
      [](float x, float y) { return kOp == BinaryOp::kAdd ? x + y : x * y; });
}

// A divisor's reciprocal is most of the work, so one that is broadcast is prepared only once.
template <class T>
void divide_quantized(const Binary& b, const BinaryParams& params) {
  if (kSmallCode || params.swapped) return combine<BinaryOp::kDivide, T, T>(b, params);
  const BinaryParams p = params;
  combine_with<T>(
      b, [&](int32_t y) { return Divisor(y - p.second_zero_point, p.result); },
      [&](int32_t x, const Divisor& divisor) {
        return to_quantized<T>(divisor.rescaled_quotient(x - p.first_zero_point), p.zero_point,
                               p.limits);
      });
}

template <class T>
bool has_zero_divisor(const Binary& b, const BinaryParams& p) {
  const Operand divisors = operand_of(b, !p.swapped);
  const int32_t zero = p.swapped ? p.first_zero_point : p.second_zero_point;
  const int32_t lanes = divisors.lane_stride == 0 ? 1 : b.lanes;
  const int32_t pixels = divisors.pixel_stride == 0 ? 1 : b.pixels;
  for (int32_t row = 0; row < (divisors.row_stride == 0 ? 1 : b.rows); ++row) {
    for (int32_t pixel = 0; pixel < pixels; ++pixel) {
      for (int32_t lane = 0; lane < lanes; ++lane) {
        if (load<T>(divisors.at(row, pixel), lane) == zero) return true;
      }
    }
  }
  return false;
}

template <BinaryOp kOp, class A, class B = A>
using Combines = Entry<BinaryLoop, kOp, A, B, &combine<kOp, A, B>>;

template <BinaryOp kOp, class T>
using Divides = Entry<BinaryLoop, kOp, T, T, &combine<kOp, T, T>, &has_zero_divisor<T>>;

template <class T>
using DividesQuantized =
    Entry<BinaryLoop, BinaryOp::kDivide, T, T, &divide_quantized<T>, &has_zero_divisor<T>>;

template <BinaryOp kOp>
using CombinesUsualFloats = Entry<BinaryLoop, kOp, float, float, &combine_usual_floats<kOp>>;

// I stands for each signed integer type.
template <class... I>
constexpr Offer<BinaryLoop> select_binary_for(Key<BinaryOp> key) {
  using Op = BinaryOp;
  // clang-format off
  return select_from<BinaryLoop,
      Combines<Op::kAdd, I>..., CombinesUsualFloats<Op::kAdd>,
      Combines<Op::kMultiply, I>..., CombinesUsualFloats<Op::kMultiply>,
      Combines<Op::kSubtract, I>..., Combines<Op::kSubtract, float>,
      DividesQuantized<int8_t>, DividesQuantized<int16_t>,
      Divides<Op::kDivide, int32_t>, Divides<Op::kDivide, int64_t>, Combines<Op::kDivide, float>,
      Combines<Op::kSquaredDifference, I>..., Combines<Op::kSquaredDifference, float>,
      Combines<Op::kPrelu, int8_t>, Combines<Op::kPrelu, int16_t, int8_t>,
      Combines<Op::kPrelu, int16_t>, Combines<Op::kPrelu, float>,
      Combines<Op::kMaximum, I>..., Combines<Op::kMaximum, uint8_t>, Combines<Op::kMaximum, float>,
      Combines<Op::kMinimum, I>..., Combines<Op::kMinimum, uint8_t>, Combines<Op::kMinimum, float>,
      Divides<Op::kFloorDivide, int32_t>, Divides<Op::kFloorDivide, int64_t>,
      Divides<Op::kFloorModulo, int32_t>, Divides<Op::kFloorModulo, int64_t>,
      Combines<Op::kFloorDivide, float>, Combines<Op::kFloorModulo, float>,
      Combines<Op::kCompare, I>..., Combines<Op::kCompare, uint8_t>, Combines<Op::kCompare, float>,
      Combines<Op::kLogical, uint8_t>, Combines<Op::kPower, float>, Combines<Op::kPower, int32_t>,
      Combines<Op::kTotal, int8_t>, Combines<Op::kTotal, int16_t, int8_t>,
      Combines<Op::kAdd, int16_t, int8_t>
  >(key);
  // clang-format on
}

constexpr Offer<BinaryLoop> select_binary(const BinaryKind& kind) {
  return select_binary_for<int8_t, int16_t, int32_t, int64_t>(
      key_of(kind.op, kind.first, kind.second));
}

}  // namespace tarn::portable
