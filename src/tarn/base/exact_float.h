// Float arithmetic that no compiler option changes, for floats that decide an integer result, a
// plan or a refusal.
//
// -ffast-math lets a compiler regroup operations, divide by a reciprocal, and assume that no value
// is NaN or infinite. Even without it, a product may be fused with a sum. Where no pragma stops
// that and no macro rules it out, a result passes through an empty piece of assembly, which the
// compiler can't see into.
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

// Assembly keeps a loop from being vectorised, so it is used only where it may be needed.
#if defined(__clang__) && __clang_major__ >= 18
#define TARN_MAY_REGROUP 0
#define TARN_KEEP_ORDER _Pragma("clang fp reassociate(off) reciprocal(off)")
#elif defined(__clang__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (__GNUC__ < 12 && __GCC_IEC_559 == 0)
#define TARN_MAY_REGROUP 1
#define TARN_KEEP_ORDER
#else
#define TARN_MAY_REGROUP 0
#define TARN_KEEP_ORDER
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

// With TARN_KEEP_ORDER at the start of the function, what gave x isn't regrouped with what takes
// it.
template <class T>
TARN_INLINE T settled(T x) {
  return TARN_MAY_REGROUP ? opaque(x) : x;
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

  friend TARN_INLINE Exact operator+(Exact a, Exact b) {
    TARN_KEEP_ORDER
    return settled(a.value_ + b.value_);
  }
  friend TARN_INLINE Exact operator-(Exact a, Exact b) {
    TARN_KEEP_ORDER
    return settled(a.value_ - b.value_);
  }
  friend TARN_INLINE Exact operator*(Exact a, Exact b) {
    TARN_KEEP_ORDER
#ifdef TARN_NEVER_FUSES
    return settled(a.value_ * b.value_);
#else
    return opaque(a.value_ * b.value_);  // Or it might be fused with a sum.
#endif
  }
  // A divisor that is known, or the same each time, would invite its reciprocal.
  friend TARN_INLINE Exact operator/(Exact a, Exact b) {
    TARN_KEEP_ORDER
    return settled(a.value_ / (TARN_MAY_REGROUP ? opaque_with(b.value_, a.value_) : b.value_));
  }

  // With a plain number on either side, these are a better match than the built-in operators.
#define TARN_WITH_NUMBERS(op)                               \
  template <class Number>                                   \
  friend TARN_INLINE Exact operator op(Exact a, Number b) { \
    return a op Exact(static_cast<T>(b));                   \
  }                                                         \
  template <class Number>                                   \
  friend TARN_INLINE Exact operator op(Number a, Exact b) { \
    return Exact(static_cast<T>(a)) op b;                   \
  }
  TARN_WITH_NUMBERS(+)
  TARN_WITH_NUMBERS(-)
  TARN_WITH_NUMBERS(*)
  TARN_WITH_NUMBERS(/)
#undef TARN_WITH_NUMBERS

 private:
  T value_;
};

using ExactFloat = Exact<float>;

// Compilers only estimate a root if they may assume that it is finite.
TARN_INLINE ExactFloat exact_sqrt(float x) {
  if constexpr (!kFiniteMathOnly && !TARN_MAY_REGROUP) return __builtin_sqrtf(x);
#ifdef __SSE2_MATH__
  // There they never estimate a double's, which rounds to the same float.
  return opaque(static_cast<float>(__builtin_sqrt(opaque(double{x}))));
#else
  return opaque(__builtin_sqrtf(x));
#endif
}

}  // namespace tarn
