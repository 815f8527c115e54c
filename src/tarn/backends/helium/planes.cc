// A vector's lanes are neighbours along a line, so a weight is a scalar, and one instruction
// multiplies and adds. Gathering and scattering take a cycle for each lane, but happen once for
// each element, and not for each tap.
#include "tarn/backends/helium/planes.h"

#include "tarn/backends/helium/detect.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/output_stage.h"

namespace tarn::helium {
namespace {

struct WeightedTap {
  int32_t offset;
  int32_t weight;
};

template <int32_t kStride>
TARN_INLINE int32x4_t four_inputs(const uint8_t* in) {
  if (kStride == 1) return load_as<int16_t, int32_t>(in);
  return vmovlbq_s16(Vector<int16_t>::load(in));
}

template <class T>
class LaneWriter {
 public:
  TARN_INLINE LaneWriter(const Planes& job, int32_t lane)
      : multiplier_(job.channels.multiplier(lane)),
        quantize_(job.channels.zero_point, job.channels.limits),
        stride_(job.along.out_step),
        offsets_(vmulq_n_u32(vidupq_n_u32(0, 1), stride_)) {}

  TARN_INLINE int32_t stride() const { return stride_; }

  // With no predicate, Lanes is All.
  template <class Lanes>
  TARN_INLINE void write(int32x4_t sums, uint8_t* out, Lanes lanes) const {
    int32x4_t high;
    if constexpr (kSame<T, int8_t>) {
      high = vqrdmulhq_n_s32(sums, multiplier_.value);
      high = vaddq_s32(high, vshrq_n_s32(high, 31));
    } else {
      high = vqdmulhq_n_s32(sums, multiplier_.value);
    }
    const int32x4_t result = quantize_(vrshlq_n_s32(high, multiplier_.shift));
    // A byte at a time, since an int16's address may be odd.
    TARN_UNROLL for (int32_t i = 0; i < kBytes<T>; ++i) {
      auto* const to = reinterpret_cast<int8_t*>(out + i);
      const int32x4_t bytes = i == 0 ? result : vshrq_n_s32(result, 8);
      if constexpr (kSame<Lanes, All>) {
        vstrbq_scatter_offset_s32(to, offsets_, bytes);
      } else {
        vstrbq_scatter_offset_p_s32(to, offsets_, bytes, lanes);
      }
    }
  }

 private:
  Multiplier multiplier_;
  ToQuantized quantize_;
  int32_t stride_;
  uint32x4_t offsets_;
};

// The outputs of each line from `first`, in `blocks` of kVectors vectors. If the line ends within
// the last vector, kIsLast is set and there is one block.
template <class T, int32_t kStride, int32_t kVectors, bool kIsLast>
TARN_NOINLINE void convolve_blocks(const Planes& job, int32_t lane, Span<const WeightedTap> taps,
                                   int32_t first, int32_t blocks) {
  const LaneWriter<T> writer(job, lane);
  const auto bias = portable::bias_of<int32_t>(job.channels, lane);
  const Some last_lanes = Vector<int32_t>::first(job.along.outputs - first - 4 * (kVectors - 1));
  const uint8_t* line =
      job.planes + (job.phase + lane) / job.depth_multiplier * job.plane_step + 2 * kStride * first;
  uint8_t* line_out = job.out + lane * kBytes<T> + first * writer.stride();
  if (taps.size < 1) __builtin_unreachable();
  TARN_ROLLED for (int32_t lines = job.across.outputs; lines != 0; --lines) {
    const uint8_t* in = line;
    uint8_t* out = line_out;
    TARN_ROLLED for (int32_t left = kIsLast ? 1 : blocks; left != 0;
                     --left, in += 8 * kStride * kVectors) {
      int32x4_t sums[kVectors];
      TARN_UNROLL for (int32x4_t& sum : sums) sum = vdupq_n_s32(bias);
      TARN_ROLLED for (int32_t t = 0; t < taps.size; ++t) {
        const WeightedTap tap = taps[t];
        TARN_UNROLL for (int32_t i = 0; i < kVectors; ++i) {
          sums[i] = vmlaq_n_s32(sums[i], four_inputs<kStride>(in + tap.offset + 8 * kStride * i),
                                tap.weight);
        }
      }
      TARN_UNROLL for (int32_t i = 0; i < kVectors; ++i, out += 4 * writer.stride()) {
        if (kIsLast && i == kVectors - 1) {
          writer.write(sums[i], out, last_lanes);
        } else {
          writer.write(sums[i], out, All{});
        }
      }
    }
    line += job.across.stride * job.line_step;
    line_out += job.across.out_step;
  }
}

template <class T, int32_t kStride>
TARN_INLINE void convolve_lane(const Planes& job, int32_t lane, Span<const WeightedTap> taps) {
  const int32_t length = job.along.outputs;
  int32_t done = length & -16;
  if (done != 0) convolve_blocks<T, kStride, 4, false>(job, lane, taps, 0, done / 16);
  if (length - done > 8) {
    if (length - done <= 12) return convolve_blocks<T, kStride, 3, true>(job, lane, taps, done, 1);
    convolve_blocks<T, kStride, 2, true>(job, lane, taps, done, 1);
    done += 8;
  }
  if (length - done > 4) return convolve_blocks<T, kStride, 2, true>(job, lane, taps, done, 1);
  if (length != done) convolve_blocks<T, kStride, 1, true>(job, lane, taps, done, 1);
}

}  // namespace

template <class T>
void spread(const Block& block, const Planes& job) {
  const Block b = block;
  const int32_t plane_step = job.plane_step;
  const int32_t zero_point = job.channels.input_zero_point;
  const auto minus_zero = static_cast<int16_t>(-zero_point);
  const uint16x8_t offsets =
      vmulq_n_u16(vidupq_n_u16(0, 1), static_cast<uint16_t>(b.in_pixel_step));
  const bool can_gather = b.in_pixel_step <= UINT16_MAX / 7;
  for (int32_t lane = 0; lane < b.lanes; ++lane) {
    const uint8_t* line = b.in + lane * kBytes<T>;
    uint8_t* line_out = b.out + lane * plane_step;
    TARN_ROLLED for (int32_t row = b.rows; row != 0;
                     --row, line += b.in_row_step, line_out += b.out_row_step) {
      if (!can_gather) {
        TARN_ROLLED for (int32_t i = 0; i < b.pixels; ++i) {
          store(line_out, i,
                static_cast<int16_t>(load<T>(line + i * b.in_pixel_step) - zero_point));
        }
        continue;
      }
      const uint8_t* in = line;
      uint8_t* out = line_out;
      int16x8_t x;
      int16x8_t low;
      __asm__ volatile(
          "dlstp.16 lr, %[count]\n"
          "1: .if %c[bytes] == 1\n"
          "vldrb.s16 %q[x], [%[in], %q[offsets]]\n vadd.i16 %q[x], %q[x], %[minus_zero]\n"
          ".else\n"  // A byte at a time, since the address may be odd.
          "vldrb.u16 %q[low], [%[in], %q[offsets]]\n adds %[in], #1\n"
          "vldrb.u16 %q[x], [%[in], %q[offsets]]\n subs %[in], #1\n"
          "vshl.i16 %q[x], %q[x], #8\n vorr %q[x], %q[x], %q[low]\n"
          ".endif\n"
          "add %[in], %[eight]\n vstrh.16 %q[x], [%[out]], #16\n"
          "letp lr, 1b\n"
          : [x] "=&w"(x), [low] "=&w"(low), [in] "+&r"(in), [out] "+&r"(out)
          : [count] "r"(b.pixels), [offsets] "w"(offsets), [minus_zero] "r"(minus_zero),
            [eight] "r"(8 * b.in_pixel_step), [bytes] "i"(sizeof(T))
          : "lr", "cc", "memory");
    }
  }
}

template <class T>
void convolve_planes(const Planes& job) {
  WeightedTap taps[Planes::kMaxTapLines * Planes::kMaxTapsInLine];
  const Span<const WeightedTap> list{taps, job.across.taps * job.along.taps};
  for (int32_t lane = 0; lane < job.lanes; ++lane) {
    WeightedTap* next = taps;
    TARN_ROLLED for (int32_t line = 0; line < job.across.taps; ++line) {
      const uint8_t* const weights = job.weights + line * job.across.weight_step + lane;
      TARN_ROLLED for (int32_t i = 0; i < job.along.taps; ++i) {
        *next++ = {line * job.line_step + 2 * i, load<int8_t>(weights + i * job.along.weight_step)};
      }
    }
    job.along.stride == 1 ? convolve_lane<T, 1>(job, lane, list)
                          : convolve_lane<T, 2>(job, lane, list);
  }
}

template void spread<int8_t>(const Block&, const Planes&);
template void spread<int16_t>(const Block&, const Planes&);
template void convolve_planes<int8_t>(const Planes&);
template void convolve_planes<int16_t>(const Planes&);

}  // namespace tarn::helium
#endif  // TARN_HAS_HELIUM
