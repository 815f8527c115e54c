#include "tarn/backends/arm_dsp/planes_3x3.h"

#include "tarn/backends/arm_dsp/detect.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/assembly.h"
#include "tarn/backends/arm_dsp/sums.h"

namespace tarn::arm_dsp {
namespace {

// One channel. The loops read it by offset.
struct Frame {
  uint32_t weights[3][2];  // 0: for each line, taps 0 and 1, then taps 1 and 2.
  int32_t bias;            // 24
  uint32_t multiplier;     // 28: these three are for TARN_TO_INT8, or its rectified form.
  int32_t bits;            // 32
  int32_t addend;          // 36
  int32_t out_stride;      // 40
  int32_t length;          // 44
  const uint8_t* line;     // 48: these three move on with each line of outputs.
  uint8_t* line_out;       // 52
  int32_t lines;           // 56
  int32_t line_advance;    // 60
  int32_t out_advance;     // 64
  int32_t line_step;       // 68
};
static_assert(sizeof(Frame) == 72);

// r0 is the frame, r1 the inputs, r2 their line step, r3 the outputs and lr how many are left in
// the line. r8-r11 are the sums. Inputs come in r4-r6, and the two words of weights in r7 and r12.
// The first line's sums start from the bias, which is in r11, so that one is the last to start.
// clang-format off
#define TARN_WEIGHTS(line) "ldr r7, [r0, #8 * " line "]\n ldr r12, [r0, #8 * " line " + 4]\n"
// An output whose window starts with the word `a`, and one that starts in its middle.
#define TARN_ALIGNED(sum, from, a, b) "smlad " sum ", " a ", r7, " from "\n smlabt " sum ", " b ", r12, " sum "\n"
#define TARN_BETWEEN(sum, from, a, b) "smlatb " sum ", " a ", r7, " from "\n smlad " sum ", " b ", r12, " sum "\n"

#define TARN_FOUR_BY_ONES(line, move, s0, s1, s2)                                       \
  "ldr r4, [r1]\n ldr r5, [r1, #4]\n ldr r6, [r1, #8]\n" TARN_WEIGHTS(line) move        \
  TARN_ALIGNED("r8", s0, "r4", "r5") TARN_BETWEEN("r9", s1, "r4", "r5")                 \
  TARN_ALIGNED("r10", s2, "r5", "r6") TARN_BETWEEN("r11", "r11", "r5", "r6")
#define TARN_TWO_BY_ONES(line, move, s0, s1, s2)                                        \
  "ldr r4, [r1]\n ldr r5, [r1, #4]\n" TARN_WEIGHTS(line) move                           \
  TARN_ALIGNED("r8", s0, "r4", "r5") TARN_BETWEEN("r9", s1, "r4", "r5")
#define TARN_FOUR_BY_TWOS(line, move, s0, s1, s2)                                       \
  "ldr r4, [r1]\n ldr r5, [r1, #4]\n ldr r6, [r1, #8]\n" TARN_WEIGHTS(line)             \
  TARN_ALIGNED("r8", s0, "r4", "r5") TARN_ALIGNED("r9", s1, "r5", "r6")                 \
  "ldr r4, [r1, #12]\n ldr r5, [r1, #16]\n" move                                        \
  TARN_ALIGNED("r10", s2, "r6", "r4") TARN_ALIGNED("r11", "r11", "r4", "r5")
#define TARN_TWO_BY_TWOS(line, move, s0, s1, s2)                                        \
  "ldr r4, [r1]\n ldr r5, [r1, #4]\n ldr r6, [r1, #8]\n" TARN_WEIGHTS(line) move        \
  TARN_ALIGNED("r8", s0, "r4", "r5") TARN_ALIGNED("r9", s1, "r5", "r6")

// The whole window, and then the output stage's numbers. The inputs move on by `bytes`.
#define TARN_WINDOW(add_line, bytes)                                                    \
  "ldr r11, [r0, #24]\n"                                                                \
  add_line("0", "add r1, r2\n", "r11", "r11", "r11")                                    \
  add_line("1", "add r1, r2\n", "r8", "r9", "r10")                                      \
  add_line("2", "sub r1, r1, r2, lsl #1\n adds r1, #" bytes "\n", "r8", "r9", "r10")    \
  "ldr r4, [r0, #28]\n ldr r5, [r0, #32]\n ldr r6, [r0, #36]\n ldr r7, [r0, #40]\n"
#define TARN_WRITE(sum)                                                                 \
  ".if .Lrectifies\n" TARN_TO_RECTIFIED_INT8(sum, "r4", "r5", "r6")                     \
  ".else\n" TARN_TO_INT8(sum, "r4", "r5", "r6") ".endif\n"                              \
  "strb " sum ", [r3]\n add r3, r7\n"

#define TARN_LINES(four, two, stride, rectifies)                                        \
  __asm__ volatile(                                                                     \
      ".set .Lrectifies, " rectifies "\n"                                               \
      "push {r4-r11, lr}\n"                                                             \
      "ldr r2, [r0, #68]\n ldr r1, [r0, #48]\n ldr r3, [r0, #52]\n ldr lr, [r0, #44]\n" \
      "1: subs lr, #4\n blo 3f\n"                                                       \
      "2:" TARN_WINDOW(four, "8 * " stride)                                             \
      TARN_WRITE("r8") TARN_WRITE("r9") TARN_WRITE("r10") TARN_WRITE("r11")             \
      "subs lr, #4\n bhs 2b\n"                                                          \
      "3: adds lr, #4\n beq 5f\n"                                                       \
      "4:" TARN_WINDOW(two, "4 * " stride)                                              \
      TARN_WRITE("r8") "subs lr, #1\n beq 5f\n"                                         \
      TARN_WRITE("r9") "subs lr, #1\n bne 4b\n"                                         \
      "5: ldr r1, [r0, #48]\n ldr r3, [r0, #52]\n ldr r4, [r0, #56]\n"                  \
      "ldr r5, [r0, #60]\n ldr r6, [r0, #64]\n ldr lr, [r0, #44]\n"                     \
      "add r1, r5\n add r3, r6\n subs r4, #1\n"                                         \
      "str r1, [r0, #48]\n str r3, [r0, #52]\n str r4, [r0, #56]\n"                     \
      "bne 1b\n"                                                                        \
      "pop {r4-r11, pc}\n")

#define TARN_FUNCTION(name) TARN_NAKED void name(Frame& /*frame*/)

TARN_FUNCTION(slide_by_ones) { TARN_LINES(TARN_FOUR_BY_ONES, TARN_TWO_BY_ONES, "1", "0"); }
TARN_FUNCTION(slide_rectified) { TARN_LINES(TARN_FOUR_BY_ONES, TARN_TWO_BY_ONES, "1", "1"); }
TARN_FUNCTION(slide_by_twos) { TARN_LINES(TARN_FOUR_BY_TWOS, TARN_TWO_BY_TWOS, "2", "0"); }
// clang-format on

}  // namespace

void convolve_planes_3x3(const Planes& job) {
  Frame frame;
  const int32_t addend = 2 * job.channels.zero_point + 1;
  // Few layers come here with a stride of 2, so that has no rectified form.
  const auto slide = job.along.stride == 1 ? slide_by_ones : slide_by_twos;
  const bool may_rectify =
      job.along.stride == 1 && job.channels.limits.low >= job.channels.zero_point;
  frame.out_stride = job.along.out_step;
  frame.length = job.along.outputs;
  frame.line_advance = job.across.stride * job.line_step;
  frame.out_advance = job.across.out_step;
  frame.line_step = job.line_step;
  const uint8_t* plane = job.planes;
  for (int32_t lane = 0, phase = job.phase; lane < job.lanes; ++lane) {
    const Multiplier m = job.channels.multiplier(lane);
    const auto bias = portable::bias_of<int32_t>(job.channels, lane);
    // The rectified form takes doubled sums, so it gets doubled weights.
    const int32_t rectifies = may_rectify && is_rectifiable(m, bias) ? 1 : 0;
    const int32_t step = job.along.weight_step;
    const uint8_t* weights = job.weights + lane;
    const int32_t line_step = job.across.weight_step;
    TARN_UNROLL for (int32_t line = 0; line < 3; ++line, weights += line_step) {
      int32_t taps[3];
      TARN_UNROLL for (int32_t i = 0; i < 3; ++i) {
        taps[i] = load<int8_t>(weights + i * step) * (1 << rectifies);
      }
      frame.weights[line][0] = low_halves(taps[0], taps[1]);
      frame.weights[line][1] = low_halves(taps[1], taps[2]);
    }
    frame.bias = bias * (1 << rectifies);
    frame.multiplier = static_cast<uint32_t>(m.value) << (1 - rectifies);
    frame.bits = ~m.shift;
    frame.addend = rectifies != 0 ? addend * (1 << ~m.shift) : addend;
    frame.line = plane;
    frame.line_out = job.out + lane;
    frame.lines = job.across.outputs;
    rectifies != 0 ? slide_rectified(frame) : slide(frame);
    if (++phase == job.depth_multiplier) {
      phase = 0;
      plane += job.plane_step;
    }
  }
}

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
