// The few pieces of the standard library that src/ needs. Some of its compilers ship none.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "tarn/base/trimming.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "models are read in place");

#define TARN_INLINE inline __attribute__((always_inline))
#define TARN_NOINLINE __attribute__((noinline))

// For the loop that follows. At -O2, GCC would leave even a short fixed loop, and keep the array
// that it indexes in memory.
#define TARN_UNROLL _Pragma("GCC unroll 16")
#define TARN_ROLLED _Pragma("GCC unroll 1")

// For code outside the inner loops, which is inlined only to spare a call.
#if TARN_SMALL_CODE
#define TARN_INLINE_FOR_SPEED inline
#else
#define TARN_INLINE_FOR_SPEED TARN_INLINE
#endif

// The same for pools and reductions, which also heed -Os: there every caller shares one copy.
#if TARN_SMALL_CODE || defined(__OPTIMIZE_SIZE__)
#define TARN_SHARED_FOR_SIZE inline TARN_NOINLINE
#else
#define TARN_SHARED_FOR_SIZE TARN_INLINE
#endif

namespace tarn {

// Variants and short cuts that only save time are left out.
inline constexpr bool kSmallCode = TARN_SMALL_CODE != 0;

// This file is compiled with -Os or -Oz. Others of the same firmware may not be.
#ifdef __OPTIMIZE_SIZE__
constexpr bool kOptimizesSize = true;
#else
constexpr bool kOptimizesSize = false;
#endif

template <class A, class B>
inline constexpr bool kSame = false;
template <class A>
inline constexpr bool kSame<A, A> = true;

template <class T>
inline constexpr bool kIsFloat = kSame<T, float> || kSame<T, double>;

template <bool kCondition, class A, class B>
struct Selection {
  using Type = A;
};
template <class A, class B>
struct Selection<false, A, B> {
  using Type = B;
};
template <bool kCondition, class A, class B>
using Select = typename Selection<kCondition, A, B>::Type;

template <class T>
constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}

// A NaN passes through.
template <class T>
constexpr T clamp(T value, T low, T high) {
  return min(max(value, low), high);
}

template <class T>
constexpr void swap(T& a, T& b) {
  const T old_a = a;
  a = b;
  b = old_a;
}

// For a >= 0 and b > 0.
template <class T>
constexpr T divide_up(T a, T b) {
  return a == 0 ? 0 : (a - 1) / b + 1;
}

template <class T>
constexpr T round_up(T a, T multiple) {
  return divide_up(a, multiple) * multiple;
}

// For value > 0.
constexpr int32_t floor_log2(uint32_t value) { return 31 - __builtin_clz(value); }

template <class T>
inline constexpr int32_t kBytes = sizeof(T);

constexpr int32_t kInfinityBits = 0x7F800000;
constexpr int32_t kMinusInfinityBits = INT32_MIN | kInfinityBits;

// With -ffast-math or -ffinite-math-only, code that names an infinity or a NaN is undefined, and
// Clang deletes it. The largest float then stands for both.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
constexpr bool kFiniteMathOnly = true;
constexpr float kFloatInfinity = __FLT_MAX__;
constexpr float kFloatNan = __FLT_MAX__;
#else
constexpr bool kFiniteMathOnly = false;
constexpr float kFloatInfinity = __builtin_inff();
constexpr float kFloatNan = __builtin_nanf("");
#endif

// The ends of a type's order. For float they are the infinities.
template <class T>
constexpr T highest() {
  if constexpr (kSame<T, float>) {
    return kFloatInfinity;
  } else {
    return static_cast<T>(~uint64_t{0} >> (64 - 8 * sizeof(T) + (T(-1) < 0 ? 1 : 0)));
  }
}

template <class T>
constexpr T lowest() {
  if constexpr (kSame<T, float>) {
    return -kFloatInfinity;
  } else {
    return static_cast<T>(T(-1) < 0 ? -highest<T>() - 1 : 0);
  }
}

// Holds x to the range of T, which is int8 or int16. GCC finds Arm's instruction for that only in
// the simplest functions.
template <class T>
TARN_INLINE int32_t saturated(int32_t x) {
#ifdef __ARM_FEATURE_SAT
  return static_cast<int32_t>(__builtin_arm_ssat(x, 8 * sizeof(T)));
#else
  return clamp<int32_t>(x, lowest<T>(), highest<T>());
#endif
}

template <class To, class From>
TARN_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

// GCC turns unaligned halfwords and words into Helium's VLDRH, VLDRW, VSTRH and VSTRW, which fault
// unless their elements are aligned. It leaves volatile accesses alone.
#if defined(__ARM_FEATURE_MVE) && !defined(__clang__)
template <class T>
inline constexpr bool kMustStayScalar = __is_trivial(T) && sizeof(T) > 1 && 8 % sizeof(T) == 0;
#else
template <class T>
inline constexpr bool kMustStayScalar = false;
#endif

template <class T>
struct __attribute__((packed, may_alias)) UnalignedScalar {
  using Bits = Select<sizeof(T) == 2, uint16_t, Select<sizeof(T) == 4, uint32_t, uint64_t>>;
  volatile Bits bits;
};

// Element `index` of an array at any alignment. Models and callers promise none.
template <class T>
TARN_INLINE T load(const uint8_t* array, int32_t index = 0) {
  const uint8_t* const from = array + index * kBytes<T>;
  if constexpr (kMustStayScalar<T>) {
    return bit_cast<T>(reinterpret_cast<const UnalignedScalar<T>*>(from)->bits);
  } else {
    T value;
    __builtin_memcpy(&value, from, sizeof(T));
    return value;
  }
}

// The same from an array of int16, int32 or int64.
inline int64_t load_integer(const uint8_t* array, int32_t index, int32_t element_bytes) {
  if (element_bytes == 2) return load<int16_t>(array, index);
  return element_bytes == 4 ? load<int32_t>(array, index) : load<int64_t>(array, index);
}

template <class T>
TARN_INLINE void store(uint8_t* array, int32_t index, T value) {
  uint8_t* const to = array + index * kBytes<T>;
  if constexpr (kMustStayScalar<T>) {
    using Scalar = UnalignedScalar<T>;
    reinterpret_cast<Scalar*>(to)->bits = bit_cast<typename Scalar::Bits>(value);
  } else {
    __builtin_memcpy(to, &value, kBytes<T>);
  }
}

inline bool overlap(const void* a, size_t a_bytes, const void* b, size_t b_bytes) {
  const auto a_begin = reinterpret_cast<uintptr_t>(a);
  const auto b_begin = reinterpret_cast<uintptr_t>(b);
  return a_bytes != 0 && b_bytes != 0 &&
         (a_begin < b_begin ? b_begin - a_begin < a_bytes : a_begin - b_begin < b_bytes);
}

// The first address from `data` on that is a multiple of `alignment`, a power of two.
inline uint8_t* align_up(void* data, int32_t alignment) {
  return static_cast<uint8_t*>(data) + (-reinterpret_cast<uintptr_t>(data) & (alignment - 1));
}

// The same for an offset. Unlike round_up, it needs no 64-bit division.
constexpr int64_t align_up(int64_t offset, int32_t alignment) {
  return (offset + alignment - 1) & -int64_t{alignment};
}

// A pointer that takes 8 bytes on every machine. Whatever lives in the arena holds these and no
// size_t, so it has one size everywhere and a host can state a device's arena to the byte.
template <class T>
class alignas(8) Pointer {
 public:
  constexpr Pointer(T* pointer = nullptr) : pointer_(pointer) {}
  constexpr operator T*() const { return pointer_; }
  constexpr T* operator->() const { return pointer_; }

 private:
  T* pointer_;
};

// GCC 13 takes a named reference to an element of a temporary Span for a dangling one, and ESP-IDF
// makes that warning an error. Such code indexes `data`.
template <class T>
struct Span {
  T* data = nullptr;
  int32_t size = 0;

  constexpr T* begin() const { return data; }
  constexpr T* end() const { return data + size; }
  constexpr T& operator[](int32_t index) const { return data[index]; }
};

}  // namespace tarn
