// A position of the plane is one vector of four channels, so nothing is gathered or scattered.
// Helium multiplies two vectors and adds in one instruction only in floats, and those hold a sum of
// nine int8 products exactly.
#include "tarn/backends/helium/planes_3x3.h"

#include "tarn/backends/helium/detect.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/output_stage.h"

namespace tarn::helium {
namespace {

// The loop needs all eight vector registers, so it reads these from memory.
struct Constants {
  float32x4_t weights[9];
  int32x4_t bias;  // 144
  Rescale rescale;
  int32x4_t low;  // 192
  int32x4_t high;
};

// clang-format off
// Position `at` of a line is tap `at - output` of an output, if it has such a tap.
#define TARN_TAP(line, output, tap)                                                  \
  ".if " #output " < %c[outputs] && \\at == " #output " + " #tap "\n"                \
  ".if " #line " + " #tap " == 0\n vmul.f32 q" #output ", q7, q4\n"                  \
  ".else\n vfma.f32 q" #output ", q7, " TARN_WEIGHTS_##tap "\n .endif\n .endif\n"
#define TARN_WEIGHTS_0 "q4"
#define TARN_WEIGHTS_1 "q5"
#define TARN_WEIGHTS_2 "q6"
#define TARN_OUTPUT(line, output) \
  TARN_TAP(line, output, 0) TARN_TAP(line, output, 1) TARN_TAP(line, output, 2)
#define TARN_LOAD_WEIGHTS(line, tap) \
  ".if \\at == " #tap "\n vldrw.32 " TARN_WEIGHTS_##tap ", [%[constants], #48 * " #line " + 16 * " #tap "]\n .endif\n"
#define TARN_LINE(line, pointer)                                                     \
  ".irp at, 0, 1, 2, 3, 4, 5\n .if \\at < %c[outputs] + 2\n"                         \
  TARN_LOAD_WEIGHTS(line, 0) TARN_LOAD_WEIGHTS(line, 1) TARN_LOAD_WEIGHTS(line, 2)   \
  "vldrw.32 q7, [" pointer ", #16 * \\at]\n"                                         \
  TARN_OUTPUT(line, 0) TARN_OUTPUT(line, 1) TARN_OUTPUT(line, 2) TARN_OUTPUT(line, 3) \
  ".endif\n .endr\n"
#define TARN_EACH_OUTPUT(code) ".irp i, 0, 1, 2, 3\n .if \\i < %c[outputs]\n" code ".endif\n .endr\n"
// clang-format on

// kOutputs neighbours in every line, from `first`. One at a time, it stores only the job's lanes.
template <int32_t kOutputs>
TARN_INLINE void convolve_strip(const Planes& job, const Constants& constants, int32_t first) {
  const uint8_t* in = job.planes + first * Planes::kInterleavedBytes;
  uint8_t* out = job.out + first * job.along.out_step;
  // Registers are short, so these two each have a second use.
  int32_t spare = job.across.outputs;
  int32_t step = kOutputs == 1 ? job.lanes : job.along.out_step;
  // clang-format off
  __asm__ volatile(
      "dls lr, %[spare]\n"
      // Not every compiler can be told that the predicate changes, so it is saved.
      ".if %c[outputs] == 1\n vmrs %[spare], p0\n vctp.32 %[step]\n mov %[step], %[spare]\n .endif\n"
      "1:" TARN_LINE(0, "%[in]")
      "add %[in], %[line_step]\n add %[spare], %[in], %[line_step]\n"
      TARN_LINE(1, "%[in]") TARN_LINE(2, "%[spare]")
      "vldrw.32 q4, [%[constants], #144]\n vldrw.32 q5, [%[constants], #160]\n"
      "vldrw.32 q6, [%[constants], #176]\n"
      TARN_EACH_OUTPUT(  // Rescale::shrink
          "vcvt.s32.f32 q\\i, q\\i\n vadd.i32 q\\i, q\\i, q4\n vqrdmulh.s32 q\\i, q\\i, q5\n"
          "vshr.s32 q7, q\\i, #31\n vadd.i32 q\\i, q\\i, q7\n vrshl.s32 q\\i, q\\i, q6\n")
      "vldrw.32 q4, [%[constants], #192]\n vldrw.32 q5, [%[constants], #208]\n"
      TARN_EACH_OUTPUT(
          "vqadd.s32 q\\i, q\\i, %[zero_point]\n vmax.s32 q\\i, q\\i, q4\n vmin.s32 q\\i, q\\i, q5\n"
          ".if %c[outputs] == 1\n vpst\n vstrbt.32 q\\i, [%[out]]\n"
          ".else\n vstrb.32 q\\i, [%[out]]\n .endif\n"
          ".if \\i + 1 < %c[outputs]\n add %[out], %[step]\n .endif\n")
      "add %[out], %[to_next_line]\n"
      "le lr, 1b\n"
      ".if %c[outputs] == 1\n vmsr p0, %[step]\n .endif\n"
      // A narrowing store takes only a low register.
      : [in] "+&r"(in), [out] "+&l"(out), [spare] "+&r"(spare), [step] "+&r"(step)
      : [constants] "r"(&constants), [line_step] "r"(job.line_step),
        [to_next_line] "r"(job.across.out_step - (kOutputs - 1) * job.along.out_step),
        [zero_point] "r"(job.channels.zero_point), [outputs] "i"(kOutputs)
      : "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "lr", "cc", "memory");
  // clang-format on
}

template <class Lanes>
TARN_INLINE void fill_constants(const Planes& job, Lanes lanes, Constants& constants) {
  TARN_UNROLL for (int32_t line = 0; line < 3; ++line) {
    const uint8_t* from = job.weights + line * job.across.weight_step;
    TARN_UNROLL for (int32_t i = 0; i < 3; ++i, from += job.along.weight_step) {
      const int32x4_t weights = load_as<int8_t, int32_t>(from, lanes);
      constants.weights[3 * line + i] = vcvtq_f32_s32(weights);
    }
  }
  constants.bias = bias_at(job.channels, 0, lanes);
  constants.rescale = Rescale::of(job.channels, 0, lanes);
  constants.low = vdupq_n_s32(job.channels.limits.low);
  constants.high = vdupq_n_s32(job.channels.limits.high);
}

template <class Lanes>
TARN_INLINE void interleave_lanes(const Block& block, int32_t zero_point, Lanes lanes) {
  const Block b = block;
  const uint8_t* line = b.in;
  uint8_t* line_out = b.out;
  if (b.pixels < 1) __builtin_unreachable();
  TARN_ROLLED for (int32_t rows = b.rows; rows != 0;
                   --rows, line += b.in_row_step, line_out += b.out_row_step) {
    const uint8_t* in = line;
    auto* out = reinterpret_cast<float*>(line_out);
    TARN_ROLLED for (int32_t left = b.pixels; left != 0; --left, in += b.in_pixel_step, out += 4) {
      const int32x4_t x = load_as<int8_t, int32_t>(in, lanes);
      vstrwq_f32(out, vcvtq_f32_s32(vsubq_n_s32(x, zero_point)));
    }
  }
}

}  // namespace

void interleave(const Block& block, const Planes& job) {
  const int32_t zero_point = job.channels.input_zero_point;
  block.lanes == 4 ? interleave_lanes(block, zero_point, All{})
                   : interleave_lanes(block, zero_point, Vector<int32_t>::first(block.lanes));
}

void convolve_planes_3x3(const Planes& job) {
  Constants constants;
  const int32_t length = job.along.outputs;
  int32_t done = 0;
  if (job.lanes == 4) {
    fill_constants(job, All{}, constants);
    // Fours and then threes cover every length but 1, 2 and 5 exactly.
    const int32_t by_fours = length - 3 * (-length & 3);
    for (; done < by_fours; done += 4) convolve_strip<4>(job, constants, done);
    for (; done + 3 <= length; done += 3) convolve_strip<3>(job, constants, done);
  } else {
    fill_constants(job, Vector<int32_t>::first(job.lanes), constants);
  }
  for (; done < length; ++done) convolve_strip<1>(job, constants, done);
}

}  // namespace tarn::helium
#endif  // TARN_HAS_HELIUM
