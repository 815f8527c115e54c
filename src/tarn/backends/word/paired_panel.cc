#include "tarn/backends/word/paired_panel.h"

namespace tarn::word {
namespace {

using Step = PairedPanel::Step;

constexpr uint32_t kLifts = PairedPanel::kLift * 0x10001;

// The accumulators of one pixel and two channels.
struct PairSums {
  uint32_t words;
  uint32_t upper_halves;

  TARN_INLINE void add(const uint32_t (&weights)[2], int32_t first, int32_t second) {
    uint32_t word = weights[0] * first + weights[1] * second + kLifts;
    keep_in_register(word);
    words += word;
    upper_halves += word >> 16;
    keep_in_register(words);
    keep_in_register(upper_halves);
  }

  // `low` is the first channel's sum, and the second's is a row further on.
  TARN_INLINE void write(int32_t* low, bool merge) const {
    const auto lower = static_cast<int32_t>(words - (upper_halves << 16));
    const auto upper = static_cast<int32_t>(upper_halves);
    if (merge) {
      low[0] = wrapping_add(low[0], lower);
      low[kTilePixels] = wrapping_add(low[kTilePixels], upper);
    } else {
      low[0] = lower;
      low[kTilePixels] = upper;
    }
  }
};

template <int32_t kPixels, int32_t kPairs>
TARN_INLINE void multiply_block(const Step* step, int32_t depth, const uint8_t* patch,
                                int32_t patch_stride, PairSums (&sums)[kPixels][kPairs]) {
  constexpr int32_t kUnroll = kSmallCode ? 1 : 4;
  const Step* const end = step + (depth + 1) / 2;
  const uint8_t* inputs[kPixels];
  TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) inputs[p] = patch + p * patch_stride;
  const auto take = [&](const Step& weights, int32_t at, bool whole)
      __attribute__((always_inline)) {
    TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) {
      const int32_t first = whole ? load<int8_t>(inputs[p], at - 1) : 0;
      const int32_t second = load<int8_t>(inputs[p], at);
      TARN_UNROLL for (int32_t i = 0; i < kPairs; ++i) {
        sums[p][i].add(weights.pairs[i], first, second);
      }
    }
  };
  const auto advance = [&](int32_t steps, int32_t bytes) __attribute__((always_inline)) {
    step += steps;
    TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) inputs[p] += bytes;
  };
  if (depth % 2 != 0) {
    take(*step, 0, false);
    advance(1, 1);
  }
  if constexpr (kUnroll > 1) {
    const Step* const last = end - (depth >> 1 & (kUnroll - 1));
    while (step != last) {
      TARN_UNROLL for (int32_t i = 0; i < kUnroll; ++i) take(step[i], 2 * i + 1, true);
      advance(kUnroll, 2 * kUnroll);
    }
  }
  TARN_ROLLED while (step != end) {
    take(*step, 1, true);
    advance(1, 2);
  }
}

#if TARN_THUMB1
// The accumulators live in the high registers, which only assembly puts to use. It leaves r7 alone,
// since that may be the frame pointer.
template <>
TARN_INLINE void multiply_block<1, 2>(const Step* step, int32_t depth, const uint8_t* patch,
                                      int32_t /*patch_stride*/, PairSums (&sums)[1][2]) {
  register const Step* weights asm("r0") = step;
  register const uint8_t* end asm("r1") = patch + depth;
  register int32_t index asm("r2") = -depth;
  register uint32_t words0 asm("r8") = 0;
  register uint32_t upper0 asm("r9") = 0;
  register uint32_t words1 asm("r10") = 0;
  register uint32_t upper1 asm("r11") = 0;
  register uint32_t lifts asm("r12") = kLifts;
#define TARN_ADD_PAIR(words, upper) \
  "ldmia r0!, {r5, r6}\n"           \
  "muls r5, r3, r5\n"               \
  "muls r6, r4, r6\n"               \
  "adds r5, r5, r6\n"               \
  "add r5, r12\n"                   \
  "add " words                      \
  ", r5\n"                          \
  "lsrs r5, r5, #16\n"              \
  "add " upper ", r5\n"
  asm(".syntax unified\n"
      "lsls r3, r2, #31\n"
      "bne 2f\n"  // The half step's first weights are 0, so r3 may hold anything.
      "1: ldrsb r3, [r1, r2]\n"
      "adds r2, #1\n"
      "2: ldrsb r4, [r1, r2]\n"  //
      TARN_ADD_PAIR("r8", "r9") TARN_ADD_PAIR("r10", "r11")
      "adds r2, #1\n"
      "bne 1b\n"
      : "+r"(weights), "+r"(index), "+h"(words0), "+h"(upper0), "+h"(words1), "+h"(upper1)
      : "r"(end), "h"(lifts)
      : "r3", "r4", "r5", "r6", "cc", "memory");
#undef TARN_ADD_PAIR
  sums[0][0] = {words0, upper0};
  sums[0][1] = {words1, upper1};
}
#endif

// For a multiple of kPixels.
template <int32_t kPixels, int32_t kPairs>
TARN_NOINLINE void multiply_pixels(const Step* steps, int32_t depth, const uint8_t* patch,
                                   int32_t patch_stride, int32_t pixels, bool merge,
                                   int32_t* sums) {
  for (const int32_t* const end = sums + pixels; sums != end; sums += kPixels) {
    PairSums block[kPixels][kPairs] = {};
    multiply_block(steps, depth, patch, patch_stride, block);
    TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) {
      TARN_UNROLL for (int32_t i = 0; i < kPairs; ++i) {
        block[p][i].write(sums + 2 * i * kTilePixels + p, merge);
      }
    }
    if (sums + kPixels != end) patch += kPixels * patch_stride;
  }
}

}  // namespace

void PairedPanel::accumulate(const uint8_t* patches, int32_t patch_stride, int32_t pixels,
                             bool merge, TileSums* sums) const {
  int32_t* const first = reinterpret_cast<int32_t*>(sums);
  if (pairs_ == 1) {
    return multiply_pixels<1, 1>(steps_, depth_, patches, patch_stride, pixels, merge, first);
  }
  const int32_t done = kManyRegisters && !kSmallCode ? pixels & ~1 : 0;
  if (done != 0) multiply_pixels<2, 2>(steps_, depth_, patches, patch_stride, done, merge, first);
  if (done == pixels) return;
  multiply_pixels<1, 2>(steps_, depth_, patches + done * patch_stride, patch_stride, pixels - done,
                        merge, first + done);
}

}  // namespace tarn::word
