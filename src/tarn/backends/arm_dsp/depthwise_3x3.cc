// A word holds four lanes of a pixel. In each column of the window, the top two rows are unpacked
// into pairs for SMLAD, and the bottom row is multiplied singly.
#include "tarn/backends/arm_dsp/depthwise_3x3.h"

#include "tarn/backends/arm_dsp/detect.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/assembly.h"
#include "tarn/backends/arm_dsp/sums.h"

namespace tarn::arm_dsp {
namespace {

// Four lanes. The loops read it by offset.
struct Frame {
  struct Column {
    uint32_t pairs[4];   // For each lane, the top row's weight and the middle one's.
    uint32_t bottom[2];  // Lanes 0 and 2, then 1 and 3.
    int32_t advance;     // To the next column's inputs, or the next window's.
  } columns[3];
  int32_t biases[4];  // 84
  Shrink shrinks[4];  // 100
  // These five move on with each row.
  uintptr_t in;            // 132: at the first column that is inside.
  uintptr_t padded_after;  // 136: the centre of the window that ends in padding, if there is one.
  uint8_t* out;            // 140: this one with each pixel too.
  uint8_t* out_end;        // 144
  int32_t rows;            // 148
  int32_t in_row_step;     // 152
  int32_t out_row_step;    // 156
  int32_t row_bytes;       // 160: of the outputs.
  int32_t out_step;        // 164
  int32_t addend;          // 168: as ToElement's.
  int32_t above;           // 172
  int32_t below;           // 176
  uint32_t minus_zero;     // 180: in both halves.
  int32_t starts_in_padding;  // 184
};
static_assert(sizeof(Frame) == 188);

// r0 is the frame, r1 the middle row's inputs, r2 and r3 lead to the rows above and below, lr is
// minus_zero, and r8-r11 are the sums. The middle column leaves the flags equal if it is the last.
// clang-format off
#define TARN_WEIGHT(to, column, word) "ldr " to ", [r0, #28 * " #column " + 4 * " #word "]\n"
#define TARN_CHECK_END(column, spare) \
  ".if " #column " == 1\n ldr " spare ", [r0, #136]\n cmp r1, " spare "\n .endif\n"

#define TARN_OWN_INPUTS(column)                                                                 \
  "ldr r4, [r1, r2]\n ldr r5, [r1]\n" TARN_WEIGHT("r7", column, 0) TARN_WEIGHT("r12", column, 1) \
  TARN_CHECK_END(column, "r6")                                                                  \
  "pkhbt r6, r4, r5, lsl #16\n pkhtb r4, r5, r4, asr #16\n"                                     \
  "sxtab16 r5, lr, r6\n smlad r8, r5, r7, r8\n"                                                 \
  "sxtab16 r6, lr, r6, ror #8\n smlad r9, r6, r12, r9\n"                                        \
  "ldr r6, [r1, r3]\n" TARN_WEIGHT("r7", column, 2) TARN_WEIGHT("r12", column, 3)               \
  "sxtab16 r5, lr, r4\n smlad r10, r5, r7, r10\n"                                               \
  "sxtab16 r4, lr, r4, ror #8\n smlad r11, r4, r12, r11\n"                                      \
  TARN_WEIGHT("r7", column, 4) TARN_WEIGHT("r12", column, 5) TARN_WEIGHT("r4", column, 6)       \
  "add r1, r4\n sxtab16 r5, lr, r6\n sxtab16 r6, lr, r6, ror #8\n"                              \
  "smlabb r8, r5, r7, r8\n smlabb r9, r6, r12, r9\n"                                            \
  "smlatt r10, r5, r7, r10\n smlatt r11, r6, r12, r11\n"

#define TARN_SHARED_INPUT(column)                                                               \
  "ldrsb r4, [r1, r2]\n ldrsb r5, [r1]\n ldrsb r6, [r1, r3]\n" TARN_WEIGHT("r7", column, 6)     \
  TARN_CHECK_END(column, "r12")                                                                 \
  "add r1, r7\n pkhbt r4, r4, r5, lsl #16\n sadd16 r4, r4, lr\n add r6, lr\n"                   \
  TARN_WEIGHT("r5", column, 0) TARN_WEIGHT("r7", column, 1) TARN_WEIGHT("r12", column, 2)       \
  "smlad r8, r4, r5, r8\n smlad r9, r4, r7, r9\n smlad r10, r4, r12, r10\n"                     \
  TARN_WEIGHT("r5", column, 3) TARN_WEIGHT("r7", column, 4) TARN_WEIGHT("r12", column, 5)       \
  "smlad r11, r4, r5, r11\n smlabb r8, r6, r7, r8\n smlabb r9, r6, r12, r9\n"                   \
  "smlabt r10, r6, r7, r10\n smlabt r11, r6, r12, r11\n"

#define TARN_BIASES "ldr r8, [r0, #84]\n ldr r9, [r0, #88]\n ldr r10, [r0, #92]\n ldr r11, [r0, #96]\n"
#define TARN_FINISH_TWO(offset, first, second)                                                  \
  "ldr r4, [r0, #" offset "]\n ldr r5, [r0, #" offset " + 4]\n"                                 \
  "ldr r6, [r0, #" offset " + 8]\n ldr r7, [r0, #" offset " + 12]\n"                            \
  TARN_TO_INT8(first, "r4", "r5", "r12") TARN_TO_INT8(second, "r6", "r7", "r12")

#define TARN_ROWS(add_column)                                                                   \
  __asm__ volatile(                                                                             \
      "push {r4-r11, lr}\n"                                                                     \
      "ldr r1, [r0, #132]\n ldr r2, [r0, #172]\n ldr r3, [r0, #176]\n ldr lr, [r0, #180]\n"     \
      "1: ldr r4, [r0, #184]\n" TARN_BIASES "cmp r4, #0\n bne 3f\n"                             \
      "2:" TARN_BIASES add_column(0)                                                            \
      "3:" add_column(1) "beq 4f\n" add_column(2)                                               \
      "4: ldr r12, [r0, #168]\n"                                                                \
      TARN_FINISH_TWO("100", "r8", "r9") TARN_FINISH_TWO("116", "r10", "r11")                   \
      "ldr r4, [r0, #140]\n ldr r5, [r0, #164]\n ldr r6, [r0, #144]\n"                          \
      "strb r8, [r4]\n strb r9, [r4, #1]\n strb r10, [r4, #2]\n strb r11, [r4, #3]\n"           \
      "add r4, r5\n str r4, [r0, #140]\n cmp r4, r6\n bne 2b\n"                                 \
      "ldr r1, [r0, #132]\n ldr r4, [r0, #136]\n ldr r7, [r0, #148]\n"  /* The next row. */     \
      "ldr r8, [r0, #152]\n ldr r9, [r0, #156]\n ldr r10, [r0, #160]\n"                         \
      "add r1, r8\n add r4, r8\n add r6, r9\n sub r5, r6, r10\n subs r7, #1\n"                  \
      "str r1, [r0, #132]\n str r4, [r0, #136]\n str r5, [r0, #140]\n str r6, [r0, #144]\n"     \
      "str r7, [r0, #148]\n bne 1b\n"                                                           \
      "pop {r4-r11, pc}\n")

TARN_NAKED void convolve_own_inputs(Frame& /*frame*/) {
  TARN_ROWS(TARN_OWN_INPUTS);
}

TARN_NAKED void convolve_shared_input(Frame& /*frame*/) {
  TARN_ROWS(TARN_SHARED_INPUT);
}
// clang-format on

// A row in the padding has no weights.
TARN_INLINE void unpack_weights(const Depthwise3x3& job, int32_t lane, Frame& frame) {
  const uint32_t top_mask = job.above != 0 ? UINT32_MAX : 0;
  const uint32_t bottom_mask = job.below != 0 ? UINT32_MAX : 0;
  const int32_t row_step = job.weight_row_step;
  const int32_t column_step = job.weight_column_step;
  const uint8_t* weights = job.weights + lane;
  TARN_UNROLL for (Frame::Column& column : frame.columns) {
    const uint32_t top = load<uint32_t>(weights) & top_mask;
    const auto middle = load<uint32_t>(weights + row_step);
    const uint32_t bottom = load<uint32_t>(weights + 2 * row_step) & bottom_mask;
    const uint32_t halves[] = {low_halves(top, middle), high_halves(top, middle)};
    TARN_UNROLL for (int32_t i = 0; i < 2; ++i) {
      column.pairs[2 * i] = even_int8(halves[i]);
      column.pairs[2 * i + 1] = odd_int8(halves[i]);
    }
    column.bottom[0] = even_int8(bottom);
    column.bottom[1] = odd_int8(bottom);
    weights += column_step;
  }
}

TARN_INLINE void read_output_stage(const Channels& channels, int32_t lane, Frame& frame) {
  const uint8_t* const biases = channels.bias != nullptr
                                    ? channels.bias + 4 * lane
                                    : reinterpret_cast<const uint8_t*>(kNoBiases);
  TARN_UNROLL for (int32_t i = 0; i < 4; ++i) frame.biases[i] = load<int32_t>(biases, i);
  if (!channels.per_channel) {
    for (Shrink& shrink : frame.shrinks) shrink = Shrink(channels.multiplier(0));
    return;
  }
  const uint8_t* const multipliers = channels.multipliers + 4 * lane;
  const int8_t* const shifts = channels.shifts + lane;
  TARN_UNROLL for (int32_t i = 0; i < 4; ++i) {
    frame.shrinks[i] = Shrink({load<int32_t>(multipliers, i), shifts[i]});
  }
}

}  // namespace

void convolve_3x3(const Depthwise3x3& job) {
  Frame frame;
  frame.columns[0].advance = frame.columns[1].advance = job.column_step;
  frame.columns[2].advance = job.in_pixel_step - 2 * job.column_step;
  frame.in_row_step = job.in_row_step;
  frame.out_row_step = job.out_row_step;
  frame.row_bytes = job.pixels * job.out_pixel_step;
  frame.out_step = job.out_pixel_step;
  frame.addend = 2 * job.channels.zero_point + 1;
  frame.above = job.above;
  frame.below = job.below;
  frame.minus_zero = in_both_halves(-job.channels.input_zero_point);
  frame.starts_in_padding = job.starts_in_padding ? 1 : 0;
  // Both are from the first window's centre, and no centre lies before that.
  const int32_t to_start = job.starts_in_padding ? 0 : -job.column_step;
  const int32_t to_padded = job.ends_in_padding ? (job.pixels - 1) * job.in_pixel_step : -1;
  job.for_each_group([&](int32_t lane, const uint8_t* centre) {
    unpack_weights(job, lane, frame);
    read_output_stage(job.channels, lane, frame);
    frame.in = reinterpret_cast<uintptr_t>(centre) + to_start;
    frame.padded_after = reinterpret_cast<uintptr_t>(centre) + to_padded;
    frame.out = job.out + lane;
    frame.out_end = frame.out + frame.row_bytes;
    frame.rows = job.rows;
    job.depth_multiplier == 1 ? convolve_own_inputs(frame) : convolve_shared_input(frame);
  });
  if (!is_whole_range<int8_t>(job.channels.limits)) clamp_outputs<int8_t>(job, job.channels.limits);
}

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
