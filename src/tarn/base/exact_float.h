// Float arithmetic that no compiler option changes, for floats that decide an integer result, a
// plan or a refusal.
//
// -ffast-math lets a compiler regroup operations, divide by a reciprocal, and assume that no value
// is NaN or infinite. Even without it, a product may be fused with a sum. Pragmas don't stop all of
// that, and macros don't reveal it, so each result passes through an empty piece of assembly, which
// the compiler can't see into.
#pragma once

#include "tarn/base/basics.h"

// The registers that floats are in anyway, so that the assembly costs no instruction.
#if defined(__SSE2_MATH__)
#define TARN_FLOAT_REGISTER "x"
#elif defined(__aarch64__) && defined(__ARM_FP)
#define TARN_FLOAT_REGISTER "w"
#elif defined(__ARM_FP)
#define TARN_FLOAT_REGISTER "t"
#elif defined(__riscv_flen) || \
    (defined(__XTENSA__) && !defined(__clang__) && !defined(__XTENSA_SOFT_FLOAT__))
#define TARN_FLOAT_REGISTER "f"
#endif

namespace tarn {

// Returns x, of which the compiler then knows nothing.
TARN_INLINE int32_t opaque(int32_t x) {
  __asm__("" : "+r"(x));
  return x;
}

TARN_INLINE float opaque(float x) {
#ifdef TARN_FLOAT_REGISTER
  __asm__("" : "+" TARN_FLOAT_REGISTER(x));
  return x;
#else
  return bit_cast<float>(opaque(bit_cast<int32_t>(x)));
#endif
}

// Doubles are rare enough to go through memory.
TARN_INLINE double opaque(double x) {
  __asm__("" : "+m"(x));
  return x;
}

// The same, and the result seems to change whenever `other` does.
TARN_INLINE float opaque_with(float x, float other) {
#ifdef TARN_FLOAT_REGISTER
  __asm__("" : "+" TARN_FLOAT_REGISTER(x) : TARN_FLOAT_REGISTER(other));
  return x;
#else
  auto bits = bit_cast<int32_t>(x);
  __asm__("" : "+r"(bits) : "r"(bit_cast<int32_t>(other)));
  return bit_cast<float>(bits);
#endif
}

TARN_INLINE double opaque_with(double x, double other) {
  __asm__("" : "+m"(x) : "m"(other));
  return x;
}

TARN_INLINE int32_t bits_of(float x) { return opaque(bit_cast<int32_t>(x)); }
TARN_INLINE bool is_finite(float x) { return (bits_of(x) & INT32_MAX) < kInfinityBits; }
TARN_INLINE bool is_nan(float x) { return (bits_of(x) & INT32_MAX) > kInfinityBits; }

// A float or a double whose every operation is rounded once, as IEEE 754 says. One such operand is
// enough: `Exact(a) * b / c` is a product and then a quotient. The others must not themselves be
// the results of plain arithmetic.
template <class T>
class Exact {
 public:
  TARN_INLINE constexpr Exact(T value = 0) : value_(value) {}
  TARN_INLINE constexpr operator T() const { return value_; }

  TARN_INLINE Exact operator-() const { return -value_; }

  // Each has a form for either side, to be a better match than the built-in operator.
#define TARN_EXACT_OPERATOR(op, result)                            \
  friend TARN_INLINE Exact operator op(Exact left, Exact right) {  \
    const T a = left.value_;                                       \
    const T b = right.value_;                                      \
    return opaque(result);                                         \
  }                                                                \
  template <class Number>                                          \
  friend TARN_INLINE Exact operator op(Exact left, Number right) { \
    return left op Exact(static_cast<T>(right));                   \
  }                                                                \
  template <class Number>                                          \
  friend TARN_INLINE Exact operator op(Number left, Exact right) { \
    return Exact(static_cast<T>(left)) op right;                   \
  }
  TARN_EXACT_OPERATOR(+, a + b)
  TARN_EXACT_OPERATOR(-, a - b)
  TARN_EXACT_OPERATOR(*, a* b)
  // A divisor that is known, or the same each time, would invite its reciprocal.
  TARN_EXACT_OPERATOR(/, a / opaque_with(b, a))
#undef TARN_EXACT_OPERATOR

 private:
  T value_;
};

using ExactFloat = Exact<float>;

TARN_INLINE ExactFloat exact_sqrt(float x) {
#ifdef __SSE2_MATH__
  // Clang may estimate a float's root there, but not a double's, which rounds to the same float.
  double wide = x;
  __asm__("" : "+x"(wide));
  return opaque(static_cast<float>(__builtin_sqrt(wide)));
#else
  return opaque(__builtin_sqrtf(x));
#endif
}

}  // namespace tarn
