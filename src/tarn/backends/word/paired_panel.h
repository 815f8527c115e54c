// int8 products, two to a multiplication.
//
// The weights of two channels lie in the halves of a word, so one multiplication by an input gives
// both products. The sum of two such words, plus a constant that makes both halves positive, still
// fits. That is added to one accumulator as it is, and its upper half to another, which between
// them determine both channels' sums. So four multiply-accumulates take seven instructions, and
// half the loads.
#pragma once

#include "tarn/backends/word/operands.h"

namespace tarn::word {

// A Panel, as operands.h describes it.
class PairedPanel {
 public:
  using Patch = int8_t;
  static constexpr int32_t kChannels = 4;
  static constexpr int32_t kDepth = 144;
  static constexpr int32_t kPatchMultiple = 1;
  // The constant that makes a half positive: two products sum to at least its negative.
  static constexpr uint32_t kLift = 2 * 127 * 128;

  // The weights of two neighbouring inputs, for channels 0 and 1, and for channels 2 and 3.
  struct Step {
    uint32_t pairs[2][2];
  };

  explicit PairedPanel(int32_t input_zero_point) : zero_point_(input_zero_point) {}

  template <class OffsetOf>
  TARN_NOINLINE void load(const WeightRows<OffsetOf>& rows, bool merge) {
    depth_ = rows.depth;
    pairs_ = rows.channels > 2 ? 2 : 1;
    for (int32_t pair = 0; pair < pairs_; ++pair) {
      const uint8_t* const low = rows.data + 2 * pair * rows.channel_stride;
      const uint8_t* const high = 2 * pair + 1 < rows.channels ? low + rows.channel_stride : low;
      const uint32_t total = load_pair(low, high, rows.depth, rows.offset_of, pair);
      set_offsets(total, merge, offsets_ + 2 * pair);
    }
  }

  void accumulate(const uint8_t* patches, int32_t patch_stride, int32_t pixels, bool merge,
                  TileSums* sums) const;

  int32_t offset(int32_t channel) const { return offsets_[channel]; }

 private:
  // Returns the sum of the words. An odd depth starts with half a step.
  template <class OffsetOf>
  TARN_INLINE uint32_t load_pair(const uint8_t* low, const uint8_t* high, int32_t depth,
                                 OffsetOf offset_of, int32_t pair) {
    uint32_t total = 0;
    const auto word_at = [&](int32_t k) {
      const int32_t at = offset_of(k);
      const auto word =
          static_cast<uint32_t>(tarn::load<int8_t>(low, at) + tarn::load<int8_t>(high, at) * 65536);
      total += word;
      return word;
    };
    Step* step = steps_;
    if (depth % 2 != 0) {
      step->pairs[pair][0] = 0;
      step++->pairs[pair][1] = word_at(0);
    }
    for (int32_t k = depth % 2; k != depth; k += 2, ++step) {
      const uint32_t first = word_at(k);
      const uint32_t second = word_at(k + 1);
      step->pairs[pair][0] = first;
      step->pairs[pair][1] = second;
    }
    return total;
  }

  // Takes off the lifts, and the zero point times the sum of each channel's weights.
  TARN_INLINE void set_offsets(uint32_t total, bool merge, int32_t* offsets) const {
    static_assert(kDepth * 128 <= INT16_MAX, "each half of the total must fit");
    const int32_t low = static_cast<int16_t>(total);
    const int32_t high = static_cast<int32_t>(total - low) >> 16;
    const int32_t lifts = (depth_ + 1) / 2 * int32_t{kLift};
    offsets[0] = wrapping_add(merge ? offsets[0] : 0, -lifts - zero_point_ * low);
    offsets[1] = wrapping_add(merge ? offsets[1] : 0, -lifts - zero_point_ * high);
  }

  int32_t zero_point_;
  int32_t depth_;
  int32_t pairs_;
  int32_t offsets_[kChannels];
  Step steps_[kDepth / 2];
};

}  // namespace tarn::word
