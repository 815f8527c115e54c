// The accumulators of a few neighbouring lanes, held in registers. Each class here has:
//
//   kLanes                        how many lanes it holds
//   kInAlignment, kOutAlignment   what it needs of addresses
//   kMaxTaps                      how many taps it can take
//   begin(in), take(in)           the first tap, and each later one
//   write(out, taps, merge)
#pragma once

#include "tarn/backends/portable/fold.h"
#include "tarn/backends/word/aligned.h"
#include "tarn/backends/word/core.h"

namespace tarn::word {

constexpr uint32_t kTopBits = 0x80808080;
constexpr uint32_t kLowBits = 0x01010101;
constexpr uint32_t kEvenBytes = 0x00FF00FF;

// Makes four elements unsigned, and keeps their order and differences.
template <class Byte>
constexpr uint32_t kBias = kSame<Byte, int8_t> ? kTopBits : 0;

// One lane in a 32-bit register, so that nothing is narrowed until it is stored.
template <FoldOp kOp, class In, class Out>
struct Scalar {
  using Register = Select<kIsFloat<Out>, float, int32_t>;

  static TARN_INLINE Register term(In x) { return kOp == FoldOp::kSquares ? x * x : x; }
  static TARN_INLINE Register combine(Register accumulator, Register x) {
    return portable::ReduceOp<kOp, Register, Register>::combine(accumulator, x);
  }
  static TARN_INLINE Register first(const uint8_t* in, int32_t lane) {
    return term(load_aligned<In>(in, lane));
  }
  static TARN_INLINE Register next(Register accumulator, const uint8_t* in, int32_t lane) {
    return combine(accumulator, first(in, lane));
  }
  static TARN_INLINE void write(Register accumulator, uint8_t* out, int32_t lane, bool merge) {
    if (merge) accumulator = combine(accumulator, load_aligned<Out>(out, lane));
    store_aligned(out, lane, static_cast<Out>(accumulator));
  }
};

// With a negative float's magnitude inverted, floats order as integers do, and need no library
// call. NaNs lie beyond the infinities.
template <FoldOp kOp>
struct FloatExtreme {
  using Register = int32_t;

  // Its own inverse.
  static TARN_INLINE int32_t key(int32_t bits) { return bits < 0 ? bits ^ INT32_MAX : bits; }

  static TARN_INLINE int32_t first(const uint8_t* in, int32_t lane) {
    return next(kOp == FoldOp::kMax ? ~kInfinityBits : kInfinityBits, in, lane);
  }
  static TARN_INLINE int32_t next(int32_t accumulator, const uint8_t* in, int32_t lane) {
    const int32_t x = key(load_aligned<int32_t>(in, lane));
    if constexpr (kOp == FoldOp::kMax)
      return x > accumulator && x <= kInfinityBits ? x : accumulator;
    return x < accumulator && x >= ~kInfinityBits ? x : accumulator;
  }
  static TARN_INLINE void write(int32_t accumulator, uint8_t* out, int32_t lane, bool merge) {
    store_aligned(out, lane, key(merge ? next(accumulator, out, lane) : accumulator));
  }
};

template <>
struct Scalar<FoldOp::kMax, float, float> : FloatExtreme<FoldOp::kMax> {};
template <>
struct Scalar<FoldOp::kMin, float, float> : FloatExtreme<FoldOp::kMin> {};

// A register for each lane. Elements of 16 bits and more gain nothing from sharing one.
template <FoldOp kOp, class In, class Out, int32_t kCount>
class Separate {
 public:
  static constexpr int32_t kLanes = kCount;
  static constexpr int32_t kInAlignment = kBytes<In>;
  static constexpr int32_t kOutAlignment = kBytes<Out>;
  static constexpr int32_t kMaxTaps = INT32_MAX;

  TARN_INLINE void begin(const uint8_t* in) {
#pragma GCC unroll 4
    for (int32_t i = 0; i < kCount; ++i) accumulators_[i] = One::first(in, i);
  }
  TARN_INLINE void take(const uint8_t* in) {
    keep_loop_scalar();
#pragma GCC unroll 4
    for (int32_t i = 0; i < kCount; ++i) accumulators_[i] = One::next(accumulators_[i], in, i);
  }
  TARN_INLINE void write(uint8_t* out, int32_t /*taps*/, bool merge) const {
#pragma GCC unroll 4
    for (int32_t i = 0; i < kCount; ++i) One::write(accumulators_[i], out, i, merge);
  }

 private:
  using One = Scalar<kOp, In, Out>;
  typename One::Register accumulators_[kCount];
};

// The maxima or minima of four bytes in one word. With kEarlyOut, a quick test skips a tap that
// changes nothing. That pays in long reductions, where few taps after the first few dozen do.
template <FoldOp kOp, class Byte, bool kEarlyOut = false>
class ByteExtremes {
 public:
  static constexpr int32_t kLanes = 4;
  static constexpr int32_t kInAlignment = 4;
  static constexpr int32_t kOutAlignment = 4;
  static constexpr int32_t kMaxTaps = INT32_MAX;

  TARN_INLINE void begin(const uint8_t* in) { best_ = unsigned_bytes(in); }

  TARN_INLINE void take(const uint8_t* in) {
    const uint32_t x = unsigned_bytes(in);
    const uint32_t differing = x ^ best_;
    if constexpr (kEarlyOut) {
      // A byte that is beaten borrows from the one above it.
      const uint32_t high = kOp == FoldOp::kMax ? best_ : x;
      const uint32_t low = kOp == FoldOp::kMax ? x : best_;
      if (__builtin_expect(high >= low && (((high - low) ^ differing) & kLowBits) == 0, 1)) return;
    }
    // Each byte is 128 plus half of x's lead, so none borrows, and its top bit says if x wins.
    const uint32_t leads =
        (differing >> 1 | kTopBits) - (differing & (kOp == FoldOp::kMax ? best_ : x));
    best_ ^= differing & (leads >> 7 & kLowBits) * 0xFF;
  }

  TARN_INLINE void write(uint8_t* out, int32_t /*taps*/, bool merge) const {
    ByteExtremes result = *this;
    if (merge) result.take(out);
    store_aligned(out, 0, result.best_ ^ kBias<Byte>);
  }

 private:
  static TARN_INLINE uint32_t unsigned_bytes(const uint8_t* in) {
    return load_aligned<uint32_t>(in) ^ kBias<Byte>;
  }

  uint32_t best_;
};

// The sums of four bytes, in 16 bits each. Only the odd bytes are picked out of each word: the even
// ones' sums are what remains of the sum of whole words.
template <class Byte, class Out>
class ByteSums {
 public:
  static constexpr int32_t kLanes = 4;
  static constexpr int32_t kInAlignment = 4;
  static constexpr int32_t kOutAlignment = kBytes<Out>;
  static constexpr int32_t kMaxTaps = 256;

  TARN_INLINE void begin(const uint8_t* in) {
    words_ = 0;
    odd_ = 0;
    take(in);
  }

  TARN_INLINE void take(const uint8_t* in) {
    const uint32_t x = load_aligned<uint32_t>(in) ^ kBias<Byte>;
    words_ += x;
    odd_ += x >> 8 & kEvenBytes;
  }

  TARN_INLINE void write(uint8_t* out, int32_t taps, bool merge) const {
    const uint32_t halves[] = {even(), odd_, even() >> 16, odd_ >> 16};
#pragma GCC unroll 4
    for (int32_t i = 0; i < 4; ++i) {
      const uint32_t sum = sizeof(Out) == 2 ? halves[i] : halves[i] & 0xFFFF;
      Scalar<FoldOp::kSum, Byte, Out>::write(static_cast<int32_t>(sum - bias(taps)), out, i, merge);
    }
  }

  TARN_INLINE int32_t sum_of_lanes(int32_t taps) const {
    const uint32_t sum = (even() & 0xFFFF) + (even() >> 16) + (odd_ & 0xFFFF) + (odd_ >> 16);
    return static_cast<int32_t>(sum - bias(4 * taps));
  }

 private:
  static constexpr uint32_t bias(int32_t terms) { return (kBias<Byte> & 0xFF) * terms; }
  TARN_INLINE uint32_t even() const { return words_ - (odd_ << 8); }

  uint32_t words_;
  uint32_t odd_;
};

// The fastest way to hold four lanes.
template <FoldOp kOp, class In, class Out>
using Four =
    Select<sizeof(In) != 1 || (kOp != FoldOp::kSum && kComparesBytes), Separate<kOp, In, Out, 4>,
           Select<kOp == FoldOp::kSum, ByteSums<In, Out>, ByteExtremes<kOp, In>>>;

}  // namespace tarn::word
