#include "tarn/backends/arm_dsp/winograd.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/assembly.h"
#include "tarn/backends/arm_dsp/sums.h"
#include "tarn/backends/portable/winograd.h"

namespace tarn::arm_dsp {
namespace {

// ---- The inputs' transform. ----

// The loop needs every register, so it copies this to its stack, and the pixels' addresses after
// it.
struct Transform {
  int32_t depth;    // 0
  uint32_t centre;  // 4: four times the zero point, in both halves. Elsewhere that cancels out.
  int32_t rewind;   // 8: from past the last position to the next two channels' first.
  int32_t position_bytes;
};

// It takes two channels at a time, as halves. r0 is the bytes of a position, r1 the offset in each
// pixel and r2 the outputs. The tile's middle rows are in r4-r7 and r8-r11. Each row of the result
// is worked out down the columns first, and then along itself.
// clang-format off
#define TARN_LOAD(first_pixel, ...)                                                       \
  ".set .Lpixel, " #first_pixel "\n .irp x, " #__VA_ARGS__ "\n"                           \
  "ldr \\x, [sp, #12 + 4 * .Lpixel]\n .set .Lpixel, .Lpixel + 1\n .endr\n"                \
  ".irp x, " #__VA_ARGS__ "\n ldr \\x, [\\x, r1]\n .endr\n"                               \
  ".irp x, " #__VA_ARGS__ "\n .if .Lodd\n sxtb16 \\x, \\x, ror #8\n .else\n sxtb16 \\x, \\x\n .endif\n .endr\n"
#define TARN_PUT(operation, a, b) operation " r3, " a ", " b "\n str r3, [r2]\n add r2, r0\n"
#define TARN_ALONG(a, b, c, d) \
  TARN_PUT("ssub16", a, c) TARN_PUT("sadd16", b, c) TARN_PUT("ssub16", c, b) TARN_PUT("ssub16", b, d)
#define TARN_TWO_CHANNELS_OF_TILE(odd)                                                    \
  ".set .Lodd, " #odd "\n" TARN_LOAD(4, r4, r5, r6, r7, r8, r9, r10, r11)                 \
  TARN_LOAD(0, r3, r12, lr) "ssub16 r3, r3, r8\n ssub16 r12, r12, r9\n ssub16 lr, lr, r10\n" \
  TARN_PUT("ssub16", "r3", "lr") TARN_PUT("sadd16", "r12", "lr") TARN_PUT("ssub16", "lr", "r12") \
  TARN_LOAD(3, lr) "ssub16 lr, lr, r11\n" TARN_PUT("ssub16", "r12", "lr")                 \
  "sadd16 r3, r4, r8\n sadd16 r12, r5, r9\n sadd16 lr, r6, r10\n" TARN_PUT("ssub16", "r3", "lr") \
  "ldr r3, [sp, #4]\n ssub16 r3, r12, r3\n" TARN_PUT("sadd16", "r3", "lr")                \
  TARN_PUT("ssub16", "lr", "r12") "sadd16 lr, r7, r11\n" TARN_PUT("ssub16", "r12", "lr")  \
  "ssub16 r8, r8, r4\n ssub16 r9, r9, r5\n ssub16 r10, r10, r6\n ssub16 r11, r11, r7\n"   \
  TARN_ALONG("r8", "r9", "r10", "r11")                                                    \
  TARN_LOAD(12, r8, r9, r10, r11)                                                         \
  "ssub16 r8, r4, r8\n ssub16 r9, r5, r9\n ssub16 r10, r6, r10\n ssub16 r11, r7, r11\n"   \
  TARN_ALONG("r8", "r9", "r10", "r11")                                                    \
  "ldr r3, [sp, #8]\n ldr r4, [sp]\n add r2, r3\n"

TARN_NAKED void transform_channels(const Transform& /*transform*/,
                                   const Winograd::Pixels& /*pixels*/, uint8_t* /*out*/) {
  __asm__ volatile(
      "push {r4-r11, lr}\n"
      "adds r3, r1, #32\n ldm r3, {r4-r11}\n push {r4-r11}\n"
      "ldm r1, {r4-r11}\n push {r4-r11}\n"
      "ldm r0, {r4-r7}\n push {r4-r6}\n"
      "mov r0, r7\n movs r1, #0\n"
      "1:" TARN_TWO_CHANNELS_OF_TILE(0) TARN_TWO_CHANNELS_OF_TILE(1)
      "adds r1, #4\n cmp r1, r4\n bne 1b\n"
      "add sp, #76\n"
      "pop {r4-r11, pc}\n");
}
// clang-format on

// ---- The products. ----

// The loop uses every register, so it keeps the last three on the stack. After them it has
// the next position's inputs (12), and where to go on after a position's first eight channels (16).
struct Products {
  const uint8_t* inputs;
  const uint8_t* panel;
  int32_t* sums;           // 0
  int32_t position_bytes;  // 4: of the inputs
  const uint8_t* end;      // 8: of the inputs
};

// r0 is the inputs and r1 the panel. Two channels of the two tiles are in r2 and r3, and weights in
// r4 and r5. The sums are r6 to r12 and lr, in the order in which they are stored.
// clang-format off
#define TARN_TWO_CHANNELS(i, multiply)                                     \
  "ldr r2, [r0, #8 * " #i "]\n ldr r3, [r0, #8 * " #i " + 4]\n"            \
  "ldr r4, [r1, #16 * " #i "]\n ldr r5, [r1, #16 * " #i " + 4]\n"          \
  multiply("r6", "r2", "r4") multiply("r7", "r3", "r4")                    \
  multiply("r8", "r2", "r5") multiply("r9", "r3", "r5")                    \
  "ldr r4, [r1, #16 * " #i " + 8]\n ldr r5, [r1, #16 * " #i " + 12]\n"     \
  multiply("r10", "r2", "r4") multiply("r11", "r3", "r4")                  \
  multiply("r12", "r2", "r5") multiply("lr", "r3", "r5")
#define TARN_EIGHT_CHANNELS(first)                                         \
  TARN_TWO_CHANNELS(0, first) TARN_TWO_CHANNELS(1, TARN_ADD)               \
  TARN_TWO_CHANNELS(2, TARN_ADD) TARN_TWO_CHANNELS(3, TARN_ADD)            \
  "adds r0, #32\n adds r1, #64\n"

TARN_NAKED void multiply_positions(const Products& /*products*/) {
  __asm__ volatile(
      "push {r4-r11, lr}\n"
      "ldm r0, {r0-r4}\n"
      "add r5, r0, r3\n"
      // The loop takes sixteen channels, so an odd eight enter it halfway.
      "adr.w r6, 2f\n tst r3, #32\n it eq\n adreq.w r6, 3f\n"
      "cmp r3, #32\n it eq\n adreq.w r6, 4f\n"
      "adds r6, #1\n"
      "push {r2-r6}\n"
      "1:" TARN_EIGHT_CHANNELS(TARN_START)
      "ldr r2, [sp, #16]\n bx r2\n"
      ".balign 4\n"
      "2:" TARN_EIGHT_CHANNELS(TARN_ADD)
      "3:" TARN_EIGHT_CHANNELS(TARN_ADD)
      "ldr r5, [sp, #12]\n cmp r0, r5\n bne 2b\n"
      "4: ldr r2, [sp]\n ldr r3, [sp, #4]\n ldr r4, [sp, #8]\n"
      "add r3, r0\n stm r2!, {r6-r12, lr}\n"
      "str r2, [sp]\n str r3, [sp, #12]\n"
      "cmp r0, r4\n bne 1b\n"
      "add sp, #20\n"
      "pop {r4-r11, pc}\n");
}
// clang-format on

// ---- The sums' transform. ----

// The loop copies this to its stack.
struct Stages {
  const uint8_t* biases;       // 0
  const uint8_t* multipliers;  // 4
  const int8_t* shifts;        // 8
  int32_t end;                 // 12: of the channels.
  int32_t addend;              // As ToElement's.
};

// r0 is a channel's sums, r1 the tiles' output pixels and r2 the channel. A row of positions comes
// in r8-r11, and r4-r7 are four times a tile's sums. r3 and r12 are a Shrink, and lr the addend.
// clang-format off
#define TARN_ROW(tile, row, left, right)                                                  \
  ".set .Lat, 4 * " #tile " + 128 * " #row "\n"                                           \
  "ldr r8, [r0, #.Lat]\n ldr r9, [r0, #.Lat + 32]\n"                                      \
  "ldr r10, [r0, #.Lat + 64]\n ldr r11, [r0, #.Lat + 96]\n"                               \
  "add r8, r9\n sub r9, r10\n add " left ", r8, r10\n sub " right ", r9, r11\n"
#define TARN_FINISH_TILE(tile)                                                            \
  TARN_ROW(tile, 0, "r4", "r5")                                                           \
  TARN_ROW(tile, 1, "r6", "r7") "add r4, r6\n add r5, r7\n"                               \
  TARN_ROW(tile, 2, "r8", "r9") "add r4, r8\n add r5, r9\n sub r6, r8\n sub r7, r9\n"     \
  TARN_ROW(tile, 3, "r8", "r9") "ldr r11, [sp]\n sub r6, r8\n sub r7, r9\n"                               \
  "ldr r8, [r11, r2, lsl #2]\n"                                                                        \
  ".irp x, r4, r5, r6, r7\n add \\x, r8, \\x, asr #2\n"                                   \
  TARN_TO_INT8("\\x", "r3", "r12", "lr") ".endr\n"                                        \
  "ldm r1!, {r8-r11}\n"                                                                   \
  "strb r4, [r8, r2]\n strb r5, [r9, r2]\n strb r6, [r10, r2]\n strb r7, [r11, r2]\n"

static_assert(sizeof(Winograd::Sums) == Winograd::kPositions * 32);

TARN_NAKED void finish_channels(const int32_t* /*sums*/, uint8_t* const* /*pixels*/,
                                int32_t /*first*/, const Stages& /*stages*/) {
  __asm__ volatile(
      "push {r4-r11, lr}\n"
      "ldm r3, {r4-r7, lr}\n push {r4-r7}\n"
      "1: ldr r3, [r5, r2, lsl #2]\n ldrsb r12, [r6, r2]\n lsls r3, #1\n mvn r12, r12\n"
      TARN_FINISH_TILE(0) TARN_FINISH_TILE(1)
      "ldr r5, [sp, #4]\n ldr r6, [sp, #8]\n ldr r7, [sp, #12]\n"
      "adds r0, #8\n subs r1, #32\n adds r2, #1\n cmp r2, r7\n bne 1b\n"
      "add sp, #16\n"
      "pop {r4-r11, pc}\n");
}
// clang-format on

}  // namespace

void transform_tile(const Winograd& job, const Winograd::Pixels& pixels, uint8_t* out) {
  constexpr int32_t kPairBytes = 2 * Winograd::kTiles * kBytes<int16_t>;
  const int32_t position_bytes = job.depth / 2 * kPairBytes;
  transform_channels({job.depth, in_both_halves(4 * job.channels.input_zero_point),
                      kPairBytes - Winograd::kPositions * position_bytes, position_bytes},
                     pixels, out);
}

void multiply_tiles(const Winograd& job, Winograd::Sums& sums) {
  const int32_t position_bytes = job.depth * Winograd::kTiles * kBytes<int16_t>;
  Products products;
  products.inputs = job.inputs;
  products.panel = job.panel;
  products.sums = sums[0][0];
  products.position_bytes = position_bytes;
  products.end = job.inputs + Winograd::kPositions * position_bytes;
  multiply_positions(products);
}

void finish_tiles(const Winograd& job, const Winograd::Sums& sums, int32_t first, int32_t end) {
  const Channels& c = job.channels;
  // The assembly takes only what converters write: biases, per-channel scales and no clamp.
  const bool is_usual = c.per_channel && c.bias != nullptr && is_whole_range<int8_t>(c.limits);
  if (!is_usual) return portable::finish_tiles(job, sums, first, end);
  finish_channels(sums[0][first & (Winograd::kPanelChannels - 1)], job.outputs[0], first,
                  {c.bias, c.multipliers, c.shifts, end, 2 * c.zero_point + 1});
}

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
