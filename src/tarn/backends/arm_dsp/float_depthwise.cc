#include "tarn/backends/arm_dsp/float_depthwise.h"

#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/portable/depthwise.h"

#if TARN_HAS_ARM_DSP
namespace tarn::arm_dsp {

#ifdef __ARM_FP
namespace {

// The four products come before their sums, because an instruction that needs the result of the one
// before it waits.
TARN_INLINE void add_four(const uint8_t*& in, const uint8_t*& weights, float* sums) {
  __asm__(
      "vldmia %[in]!, {s0-s3}\n vldmia %[weights]!, {s4-s7}\n"
      "vmul.f32 s0, s0, s4\n vmul.f32 s1, s1, s5\n vmul.f32 s2, s2, s6\n vmul.f32 s3, s3, s7\n"
      "vadd.f32 %0, %0, s0\n vadd.f32 %1, %1, s1\n vadd.f32 %2, %2, s2\n vadd.f32 %3, %3, s3"
      : "+t"(sums[0]), "+t"(sums[1]), "+t"(sums[2]),
        "+t"(sums[3]), [in] "+r"(in), [weights] "+r"(weights)
      :
      : "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "memory");
}

template <int32_t kLanes>
TARN_NOINLINE void convolve_lanes(const Depthwise& d, int32_t lane) {
  const ClampRange limits = d.channels.limits;
  const bool clamps = portable::clamps_floats(limits);
  const uint8_t* const weights = d.weights + lane * kBytes<float>;
  const Tap* const taps_end = d.taps + d.tap_count;
  float biases[kLanes];
  TARN_UNROLL for (int32_t i = 0; i < kLanes; ++i) biases[i] =
      portable::bias_of<float>(d.channels, lane + i);
  portable::for_each_pixel(
      d, [&](const uint8_t* in, uint8_t* out) __attribute__((always_inline)) {
        float sums[kLanes];
        TARN_UNROLL for (int32_t i = 0; i < kLanes; ++i) sums[i] = biases[i];
        in += lane * kBytes<float>;
        TARN_ROLLED for (const Tap* tap = d.taps; tap != taps_end; ++tap) {
          const uint8_t* x = in + tap->input;
          const uint8_t* w = weights + tap->weight;
          TARN_UNROLL for (int32_t i = 0; i < kLanes; i += 4) add_four(x, w, sums + i);
        }
        if (clamps) {
          TARN_UNROLL for (float& sum : sums) sum = portable::clamp_float(sum, limits);
        }
        TARN_UNROLL for (int32_t i = 0; i < kLanes; ++i) store(out, lane + i, sums[i]);
      });
}

}  // namespace

void convolve_floats(const Depthwise& d) {
  // The FPU loads only aligned floats.
  uintptr_t addresses = reinterpret_cast<uintptr_t>(d.in) | d.in_row_step | d.in_pixel_step |
                        reinterpret_cast<uintptr_t>(d.weights);
  for (int32_t t = 0; t < d.tap_count; ++t) addresses |= d.taps[t].input | d.taps[t].weight;
  int32_t lane = 0;
  if (addresses % sizeof(float) == 0) {
    for (; !kSmallCode && lane + 8 <= d.lanes; lane += 8) convolve_lanes<8>(d, lane);
    for (; lane + 4 <= d.lanes; lane += 4) convolve_lanes<4>(d, lane);
  }
  for (; lane < d.lanes; ++lane) portable::convolve_lane<float>(d, lane);
}

#else

void convolve_floats(const Depthwise& d) { portable::convolve<float>(d); }

#endif  // __ARM_FP

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
