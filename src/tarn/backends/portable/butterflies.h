// The arithmetic of Fourier transforms. Integers are fractions, every product is rounded with
// halves up, and sums wrap. A butterfly divides its inputs by its radix first. Each rounding is
// TFLM's.
#pragma once

#include "tarn/backends/signal_loops.h"

namespace tarn::portable {

template <class T>
struct Scalar {
  using Product = Select<sizeof(T) == 2, int32_t, int64_t>;
  static constexpr int32_t kBits = 8 * sizeof(T) - 1;

  static constexpr T nearest(double x) {
    return static_cast<T>(x * highest<T>() + (x < 0 ? -0.5 : 0.5));
  }
  static TARN_INLINE T rounded(Product x) {
    return static_cast<T>((x + (Product{1} << (kBits - 1))) >> kBits);
  }
  static TARN_INLINE T add(T a, T b) { return static_cast<T>(wrapping_add(a, b)); }
  static TARN_INLINE T subtract(T a, T b) {
    return static_cast<T>(static_cast<uint32_t>(a) - static_cast<uint32_t>(b));
  }
  // An int16 sum is halved before it could wrap.
  static TARN_INLINE T half_sum(T a, T b) { return static_cast<T>(wrapping_add(a, b) >> 1); }
  static TARN_INLINE T half_difference(T a, T b) {
    return static_cast<T>(Scalar<int32_t>::subtract(a, b) >> 1);
  }
  static TARN_INLINE T divided(T x, int32_t radix) {
    return rounded(Product{x} * (highest<T>() / radix));
  }
};

template <>
struct Scalar<float> {
  using Product = float;

  static constexpr float nearest(double x) { return static_cast<float>(x); }
  static TARN_INLINE float rounded(float x) { return x; }
  static TARN_INLINE float add(float a, float b) { return a + b; }
  static TARN_INLINE float subtract(float a, float b) { return a - b; }
  static TARN_INLINE float half_sum(float a, float b) { return (a + b) * 0.5F; }
  static TARN_INLINE float half_difference(float a, float b) { return (a - b) * 0.5F; }
  static TARN_INLINE float divided(float x, int32_t /*radix*/) { return x; }
};

template <class T>
struct __attribute__((may_alias)) Complex {
  using S = Scalar<T>;
  using Product = typename S::Product;

  T re;
  T im;

  TARN_INLINE Complex operator+(Complex b) const { return {S::add(re, b.re), S::add(im, b.im)}; }
  TARN_INLINE Complex operator-(Complex b) const {
    return {S::subtract(re, b.re), S::subtract(im, b.im)};
  }
  TARN_INLINE Complex operator*(Complex b) const {
    return {S::rounded(Product{re} * b.re - Product{im} * b.im),
            S::rounded(Product{re} * b.im + Product{im} * b.re)};
  }
  TARN_INLINE Complex operator*(T factor) const {
    return {S::rounded(Product{re} * factor), S::rounded(Product{im} * factor)};
  }
  TARN_INLINE Complex conjugate() const { return {re, S::subtract(0, im)}; }
  TARN_INLINE Complex times_i() const { return {S::subtract(0, im), re}; }
  TARN_INLINE Complex divided(int32_t radix) const {
    return {S::divided(re, radix), S::divided(im, radix)};
  }
};

// Calls butterfly(inputs, first, span) for each butterfly of a pass. The inputs are divided and
// turned by their twiddles, and output k belongs at first[k * span].
template <class T, int32_t kRadix, class Butterfly>
TARN_INLINE void for_each_butterfly(const Butterflies& pass, Butterfly butterfly) {
  const int32_t span = pass.span;
  auto* first = reinterpret_cast<Complex<T>*>(pass.data);
  const auto* const twiddles = reinterpret_cast<const Complex<T>*>(pass.twiddles);
  for (int32_t left = pass.groups; left != 0; --left, first += (kRadix - 1) * span) {
    for (const Complex<T>* twiddle = twiddles; twiddle != twiddles + span; ++twiddle, ++first) {
      Complex<T> x[kRadix];
      x[0] = first->divided(kRadix);
      TARN_UNROLL for (int32_t k = 1; k < kRadix; ++k) {
        x[k] = first[k * span].divided(kRadix) * twiddle[(k - 1) * span];
      }
      butterfly(x, first, span);
    }
  }
}

template <class T>
void combine_fours(const Butterflies& pass) {
  // The inverse transform turns the other way, which swaps two outputs.
  const int32_t behind = pass.inverse ? 3 * pass.span : pass.span;
  const int32_t ahead = 4 * pass.span - behind;
  for_each_butterfly<T, 4>(pass, [=](const Complex<T>* x, Complex<T>* out, int32_t span) {
    const Complex<T> even = x[0] + x[2];
    const Complex<T> odd = x[1] + x[3];
    const Complex<T> along = x[0] - x[2];
    const Complex<T> across = (x[1] - x[3]).times_i();
    out[0] = even + odd;
    out[2 * span] = even - odd;
    out[behind] = along - across;
    out[ahead] = along + across;
  });
}

}  // namespace tarn::portable
