// A vector holds four lanes of a pixel. Each column of the input is loaded once for a row of
// outputs, and added to all the windows that have it. Helium multiplies two vectors and adds in one
// instruction only in floats, and those hold a sum of nine int8 products exactly.
#include "tarn/backends/helium/depthwise_3x3.h"

#include "tarn/backends/helium/detect.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/output_stage.h"

namespace tarn::helium {
namespace {

// Three rows of inputs, or of weights.
struct Column {
  float32x4_t rows[3];

  TARN_INLINE float32x4_t times(const Column& weights) const {
    const float32x4_t top = vmulq_f32(rows[0], weights.rows[0]);
    return vfmaq_f32(vfmaq_f32(top, rows[1], weights.rows[1]), rows[2], weights.rows[2]);
  }
  TARN_INLINE float32x4_t add_to(float32x4_t sum, const Column& weights) const {
    TARN_UNROLL for (int32_t i = 0; i < 3; ++i) sum = vfmaq_f32(sum, rows[i], weights.rows[i]);
    return sum;
  }
};

// What four lanes need for all their outputs.
struct Group {
  Column weights[3];
  // The inputs keep their zero point, so the bias makes up for that, and padding counts too.
  int32x4_t bias;
  float32x4_t padding_before;
  float32x4_t padding_after;
  Rescale rescale;

  TARN_INLINE Group(const Depthwise3x3& job, int32_t lane)
      : rescale(Rescale::of(job.channels, lane)) {
    const uint8_t* top = job.weights + lane;
    int32x4_t totals[3];
    TARN_UNROLL for (int32_t x = 0; x < 3; ++x, top += job.weight_column_step) {
      int32x4_t taps[3];
      TARN_UNROLL for (int32_t y = 0; y < 3; ++y) taps[y] =
          load_as<int8_t, int32_t>(top + y * job.weight_row_step);
      if (job.above == 0) taps[0] = vdupq_n_s32(0);
      if (job.below == 0) taps[2] = vdupq_n_s32(0);
      TARN_UNROLL for (int32_t y = 0; y < 3; ++y) weights[x].rows[y] = vcvtq_f32_s32(taps[y]);
      totals[x] = vmulq_n_s32(vaddq_s32(vaddq_s32(taps[0], taps[1]), taps[2]),
                              job.channels.input_zero_point);
    }
    bias = vsubq_s32(bias_at(job.channels, lane, All{}),
                     vaddq_s32(vaddq_s32(totals[0], totals[1]), totals[2]));
    padding_before = vcvtq_f32_s32(totals[0]);
    padding_after = vcvtq_f32_s32(totals[2]);
  }
};

template <int32_t kStride, bool kSharesInput>
TARN_NOINLINE void convolve_rows(const Depthwise3x3& block) {
  const Depthwise3x3 job = block;  // A local copy, which stores through byte pointers can't alias.
  job.for_each_group([&](int32_t lane, const uint8_t* centre) {
    const Group group(job, lane);
    uint8_t* row_out = job.out + lane;
    TARN_ROLLED for (int32_t rows = job.rows; rows != 0;
                     --rows, centre += job.in_row_step, row_out += job.out_row_step) {
      const uint8_t* in = job.starts_in_padding ? centre : centre - job.column_step;
      uint8_t* out = row_out;
      const auto next_column = [&]() __attribute__((always_inline)) {
        const uint8_t* const from[] = {in + job.above, in, in + job.below};
        in += job.column_step;
        Column column;
        TARN_UNROLL for (int32_t y = 0; y < 3; ++y) {
          const int32x4_t values =
              kSharesInput ? vdupq_n_s32(load<int8_t>(from[y])) : load_as<int8_t, int32_t>(from[y]);
          column.rows[y] = vcvtq_f32_s32(values);
        }
        return column;
      };
      const auto write = [&](float32x4_t sum) __attribute__((always_inline)) {
        const int32x4_t scaled = group.rescale.shrink(vaddq_s32(vcvtq_s32_f32(sum), group.bias));
        store_as<int8_t>(out, saturate_to_int8(vqaddq_n_s32(scaled, job.channels.zero_point)));
        out += job.out_pixel_step;
      };

      // The sums of the windows that have had one column, and two.
      float32x4_t begun =
          job.starts_in_padding ? group.padding_before : next_column().times(group.weights[0]);
      float32x4_t waiting = begun;
      const auto add_middle = [&](const Column& column) __attribute__((always_inline)) {
        waiting = column.add_to(begun, group.weights[1]);
        if (kStride == 1) begun = column.times(group.weights[0]);
      };
      if (kStride == 1) add_middle(next_column());
      _Pragma("GCC unroll 2") for (int32_t left = job.pixels - (job.ends_in_padding ? 1 : 0);
                                   left != 0; --left) {
        if (kStride == 2) add_middle(next_column());
        const Column column = next_column();
        const float32x4_t sum = column.add_to(waiting, group.weights[2]);
        if (kStride == 1) add_middle(column);
        if (kStride == 2) begun = column.times(group.weights[0]);
        write(sum);
      }
      if (!job.ends_in_padding) continue;
      if (kStride == 2) add_middle(next_column());
      write(vaddq_f32(waiting, group.padding_after));
    }
  });
}

}  // namespace

void convolve_3x3(const Depthwise3x3& job) {
  if (job.depth_multiplier == 1) {
    job.stride == 1 ? convolve_rows<1, false>(job) : convolve_rows<2, false>(job);
  } else {
    job.stride == 1 ? convolve_rows<1, true>(job) : convolve_rows<2, true>(job);
  }
  const ClampRange limits = job.channels.limits;
  if (is_whole_range<int8_t>(limits)) return;
  // Converters choose scales for which saturation already applies the activation, so this is rare.
  const int8x16_t low = vdupq_n_s8(static_cast<int8_t>(limits.low));
  const int8x16_t high = vdupq_n_s8(static_cast<int8_t>(limits.high));
  for_each_vector<int8_t>(job.lanes, [&](int32_t lane, auto lanes) {
    portable::for_each_pixel(job, [&](const uint8_t* /*in*/, uint8_t* out) {
      const int8x16_t x = Vector<int8_t>::load(out + lane, lanes);
      Vector<int8_t>::store(out + lane, smaller(larger(x, low), high), lanes);
    });
  });
}

}  // namespace tarn::helium
#endif  // TARN_HAS_HELIUM
