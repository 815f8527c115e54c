#include "tarn/backends/pie/depthwise.h"

#if TARN_HAS_PIE

#include "tarn/backends/pie/vectors.h"
#include "tarn/backends/portable/depthwise.h"
#include "tarn/backends/word/output_stage.h"
#include "tarn/backends/word/sliding_window.h"

namespace tarn::pie {
namespace {

// A 20-bit lane holds the sum of 31 products of bytes.
constexpr int32_t kTapsAtOnce = 27;
constexpr int32_t kPixelsAtOnce = 16;

// How a tap's inputs get into a register.
enum Access : uint8_t { kWholeVector, kHalfVector, kUnaligned, kOneForAllLanes };

// Convolves one vector of lanes at a time, with the accumulators in QACC.
template <class T>
class VectorLanes {
 public:
  TARN_INLINE VectorLanes(const Depthwise& d, uint32_t input_bits)
      : d_(d), input_bits_(input_bits), lines_(d), stage_(d.channels, d.tap_count, false) {}

  TARN_NOINLINE void convolve() {
    const int32_t multiplier = d_.depth_multiplier;
    for (first_ = 0; first_ < d_.lanes; first_ += lanes_) {
      const int32_t input = (d_.phase + first_) / multiplier;
      lanes_ = min(d_.lanes - first_, kLanes);
      if (multiplier != 1) lanes_ = min(lanes_, (input + 1) * multiplier - d_.phase - first_);
      prepare_outputs();
      lines_.for_each_piece(d_.in + input * kBytes<T>, d_.out + first_ * kBytes<T>, kPixelsAtOnce,
                            [this](const uint8_t* in, uint8_t* out, int32_t pixels) {
                              convolve_piece(in, out, pixels);
                            });
    }
  }

 private:
  static constexpr int32_t kLanes = kVectorBytes / sizeof(T);

  // It leaves the last taps' weights loaded.
  TARN_NOINLINE void prepare_outputs() {
    int32_t tap = 0;
    do {
      load_weights(tap);
      tap == 0 ? unpack<false>(sums_[0]) : unpack<true>(sums_[0]);
      tap += kTapsAtOnce;
    } while (tap < d_.tap_count);
    stage_.prepare(first_, lanes_, outputs_);
    for (int32_t lane = 0; lane < lanes_; ++lane) outputs_[lane].add_to_bias(-sums_[lane][0]);
  }

  // Copies the weights of up to kTapsAtOnce taps into aligned vectors. It leaves their sum times
  // the zero point in QACC.
  TARN_NOINLINE void load_weights(int32_t first_tap) {
    const Tap* taps = taps_ = d_.taps + first_tap;
    tap_count_ = min(d_.tap_count - first_tap, kTapsAtOnce);
    broadcast<7>(static_cast<int8_t>(d_.channels.input_zero_point));
    uint8_t* to = weights_.data();
    const uint8_t* at;
    asm volatile(
        "ee.zero.qacc\n"
        "loopnez %[count], 1f\n"
        "l32i %[at], %[taps], 4\n"
        "addi %[taps], %[taps], 8\n"
        "add %[at], %[at], %[weights]\n"
        "ee.ld.128.usar.ip q0, %[at], 0\n"
        "add %[at], %[at], %[to_last]\n"
        "ee.vld.128.ip q1, %[at], 0\n"
        "ee.src.q q0, q0, q1\n"
        ".if %[bytes] == 1\n"
        "ee.vmulas.s8.qacc q0, q7\n"
        ".else\n"
        "ee.vcmp.lt.s8 q1, q0, q7\n"
        "ee.vzip.8 q0, q1\n"
        ".endif\n"
        "ee.vst.128.ip q0, %[to], 16\n"
        "1:"
        : [at] "=&r"(at), [taps] "+&r"(taps), [to] "+&r"(to)
        : [count] "r"(tap_count_), [weights] "r"(d_.weights + first_), [to_last] "r"(lanes_ - 1),
          [bytes] "n"(sizeof(T))
        : "memory");
  }

  TARN_INLINE void convolve_piece(const uint8_t* in, uint8_t* out, int32_t pixels) {
    const bool in_parts = d_.tap_count > kTapsAtOnce;
    if (in_parts) load_weights(0);
    accumulate_by_alignment<false>(in, pixels);
    for (int32_t tap = kTapsAtOnce; tap < d_.tap_count; tap += kTapsAtOnce) {
      load_weights(tap);
      accumulate_by_alignment<true>(in, pixels);
    }
    write(out, pixels);
  }

  TARN_NOINLINE void write(uint8_t* out, int32_t pixels) const {
    const int32_t* sums = sums_[0];
    for (const auto* output = outputs_; output != outputs_ + lanes_; ++output) {
      output->write(sums, pixels, out, lines_.out_stride());
      sums += kPixelsAtOnce;
      out += sizeof(T);
    }
  }

  template <bool kMerge>
  TARN_INLINE void accumulate_by_alignment(const uint8_t* in, int32_t pixels) {
    if (d_.depth_multiplier != 1) return accumulate<kOneForAllLanes, kMerge>(in, pixels);
    if (!kSmallCode && !kMerge) {
      if (input_bits_ % 16 == 0) return accumulate<kWholeVector, false>(in, pixels);
      if (input_bits_ % 8 == 0 && lanes_ <= kLanes / 2)
        return accumulate<kHalfVector, false>(in, pixels);
    }
    accumulate<kUnaligned, kMerge>(in, pixels);
  }

  template <Access kAccess, bool kMerge>
  TARN_NOINLINE void accumulate(const uint8_t* in, int32_t pixels) {
    const int32_t stride = lines_.in_stride();
    for (int32_t *sums = sums_[0], *const end = sums + pixels; sums != end; ++sums, in += stride) {
      multiply_window<kAccess>(in);
      unpack<kMerge>(sums);
    }
  }

  // Each round multiplies what the one before loaded: inputs into q0, and weights into q1.
  template <Access kAccess>
  TARN_INLINE void multiply_window(const uint8_t* in) const {
    const Tap* taps = taps_;
    const uint8_t* weights = weights_.data();
    const uint8_t* at;
    asm volatile(
        "ee.zero.q q0\n"
        "ee.zero.qacc\n"
        "loopnez %[count], 1f\n"
        "l32i %[at], %[taps], 0\n"
        "ee.vmulas.s%[bits].qacc.ld.ip q1, %[weights], 16, q0, q1\n"
        "add %[at], %[at], %[in]\n"
        ".if %[access] == 0\n"
        "ee.vld.128.ip q0, %[at], 0\n"
        ".elseif %[access] == 1\n"
        "ee.vld.l.64.ip q0, %[at], 0\n"
        ".elseif %[access] == 2\n"
        "ee.ld.128.usar.ip q0, %[at], 0\n"
        "add %[at], %[at], %[to_last]\n"
        "ee.vld.128.ip q2, %[at], 0\n"
        ".else\n"
        "ee.vldbc.%[bits] q0, %[at]\n"
        ".endif\n"
        "addi %[taps], %[taps], 8\n"
        ".if %[access] == 2\n"
        "ee.src.q q0, q0, q2\n"
        ".endif\n"
        "1: ee.vmulas.s%[bits].qacc q0, q1"
        : [at] "=&r"(at), [taps] "+&r"(taps), [weights] "+&r"(weights)
        : [count] "r"(tap_count_), [in] "r"(in), [to_last] "r"(lanes_ * kBytes<T> - 1),
          [bits] "n"(8 * sizeof(T)), [access] "n"(int{kAccess})
        : "memory");
  }

  template <bool kMerge>
  TARN_INLINE void unpack(int32_t* sums) const {
    unpack_qacc<T, kPixelsAtOnce, kMerge>(qacc_.data(), lanes_ > kLanes / 2, sums);
  }

  // The small members come first, where a short offset reaches them.
  const Depthwise& d_;
  const uint32_t input_bits_;
  const word::Lines lines_;
  const word::OutputStage<T> stage_;
  int32_t first_;
  int32_t lanes_;
  const Tap* taps_;  // Those whose weights are loaded.
  int32_t tap_count_;
  VectorBuffer<4> qacc_;
  VectorBuffer<kTapsAtOnce> weights_;
  word::ChannelOutput outputs_[kLanes];
  int32_t sums_[kLanes][kPixelsAtOnce];
};

}  // namespace

template <class T>
void convolve(const Depthwise& d) {
  const uint32_t bits = word::input_address_bits(d);
  if (kSame<T, int16_t> && (d.channels.wide || (d.depth_multiplier != 1 && bits % 2 != 0))) {
    return portable::convolve<T>(d);
  }
  VectorLanes<T>(d, bits).convolve();
}
template void convolve<int8_t>(const Depthwise&);
template void convolve<int16_t>(const Depthwise&);

}  // namespace tarn::pie

#endif  // TARN_HAS_PIE
