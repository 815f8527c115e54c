// Requantises a weighted sum of two int16 vectors to int8. Sums, products and requantisation of
// int8 all come to that.
//
// PIE can't multiply 32 bits, as TFLM's roundings need. So this finds each result to within 1/512,
// and keeps 8 bits of its fraction. Only where those are all ones can the exact result differ, and
// there the caller's scalar arithmetic decides: in about one lane of 256.
#pragma once

#include "tarn/backends/pie/vectors.h"

#if TARN_HAS_PIE

namespace tarn::pie {

class WeightedPair {
 public:
  // Weights have this many bits of fraction.
  static constexpr int32_t kWeightBits = 27;

  // value * 2^exponent as a weight, for 0 <= value < 2^62. False if it is too large: about 16.
  static bool to_weight(int64_t value, int32_t exponent, int32_t* weight);

  // The result is first * `first_weight` + second * `second_weight`, rounded as `rescale` would
  // with `shift`. Unless that is below -kSumBits, the weights must be equal.
  WeightedPair(int32_t first_weight, int32_t second_weight, int32_t shift, int32_t zero_point,
               ClampRange limits);

  // The 16 lanes of the first vector are in q0 and q1, and of the second in q2 and q3. q7 must be
  // 0. It writes the first `count`, and exact(lane) gives any one of them.
  template <class Exact>
  TARN_INLINE void write(uint8_t* out, int32_t count, Exact exact) const {
    if (estimate()) {
      uint8_t* const results = spare_.data();
      store_aligned<1>(results);
      store_aligned<0>(results + kVectorBytes);
      for (int32_t lane = 0; lane < count; ++lane) {
        if (results[kVectorBytes + lane] != 0) results[lane] = static_cast<uint8_t>(exact(lane));
      }
      load_aligned<1>(results);
    }
    store_bytes<1>(out, count, spare_.data());
  }

  static constexpr int32_t kSumBits = kWeightBits - 16;

 private:
  // Leaves the results in q1, and in q0 a mask of those in doubt. Returns whether any is.
  TARN_INLINE bool estimate() const {
    const uint8_t* constants = constants_.data();
    int32_t doubts;
    // The weights' low halves go first, and what they add is carried into the sum of the high ones.
    // clang-format off
#define TARN_EIGHT_LANES(first, second)                \
  "ee.vld.128.ip q4, %[constants], 16\n"               \
  "ee.vld.128.ip q5, %[constants], 16\n"               \
  "ee.zero.qacc\n"                                     \
  "ee.vmulas.s16.qacc " first ", q4\n"                 \
  "ee.vmulas.s16.qacc " second ", q5\n"                \
  "ee.vld.128.ip q4, %[constants], 16\n"               \
  "ee.vld.128.ip q5, %[constants], 16\n"               \
  "ee.srcmb.s16.qacc q6, %[sixteen], 0\n"              \
  "ee.zero.qacc\n"                                     \
  "ee.vmulas.s16.qacc " first ", q4\n"                 \
  "ee.vmulas.s16.qacc " second ", q5\n"                \
  "ee.vld.128.ip q4, %[constants], 16\n"               \
  "ee.vld.128.ip q5, %[constants], 16\n"               \
  "ee.vadds.s16 " first ", " first ", " second "\n"    \
  "ee.vcmp.lt.s16 " first ", " first ", q7\n"          \
  "ee.vld.128.ip " second ", %[constants], 16\n"       \
  "ee.vmulas.s16.qacc " first ", q4\n"                 \
  "ee.vmulas.s16.qacc q6, q5\n"                        \
  "ee.vld.128.ip q4, %[constants], 16\n"               \
  "ee.vld.128.ip q6, %[constants], -128\n"             \
  "ee.vmulas.s16.qacc " second ", q5\n"                \
  "ee.vmulas.s16.qacc q4, q6\n"                        \
  "ee.srcmb.s16.qacc " first ", %[to_eight_bits], 0\n"
    asm volatile(
        TARN_EIGHT_LANES("q0", "q2")
        TARN_EIGHT_LANES("q1", "q3")
        "ee.vldbc.8 q4, %[low]\n"
        "ee.vldbc.8 q5, %[high]\n"
        "ee.vldbc.8 q6, %[minus_two]\n"
        "ee.vunzip.8 q0, q1\n"
        "ee.vcmp.lt.s8 q6, q6, q0\n"
        "ee.vcmp.lt.s8 q0, q0, q7\n"
        "ee.andq q0, q0, q6\n"
        // What has reached the top of the range can't be too low.
        "ee.vcmp.lt.s8 q6, q1, q5\n"
        "ee.andq q0, q0, q6\n"
        "ee.vmax.s8 q1, q1, q4\n"
        "ee.vmin.s8 q1, q1, q5\n"
        "ee.zero.accx\n"
        "ee.vmulas.s8.accx q0, q0\n"
        "rur.accx_0 %[doubts]"
        : [doubts] "=r"(doubts), [constants] "+&r"(constants)
        : [sixteen] "r"(16), [to_eight_bits] "r"(kSumBits - 8), [low] "r"(&low_), [high] "r"(&high_),
          [minus_two] "r"(&minus_two_)
        : "memory");
    // clang-format on
#undef TARN_EIGHT_LANES
    return doubts != 0;
  }

  int8_t low_;
  int8_t high_;
  int8_t minus_two_ = -2;
  VectorBuffer<2> spare_;
  VectorBuffer<9> constants_;
};

}  // namespace tarn::pie

#endif  // TARN_HAS_PIE
