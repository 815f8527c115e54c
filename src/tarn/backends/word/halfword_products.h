// Matrix products for cores whose multiply-accumulate instructions take 16-bit operands into one
// wide accumulator, as Xtensa's MAC16 and ARC's QMACH do. A back end supplies Dot, with
//
//   // sums[p] (+)= the dot product of patch p and the weights, which are 4 * groups int16 each.
//   static void accumulate(const int16_t* weights, int32_t groups, const uint8_t* patches,
//                          int32_t patch_stride, int32_t pixels, bool merge, int32_t* sums);
//   // The dot product of 4 * groups int16, each four in the order 0, 2, 1, 3, and as many bytes.
//   // It may read one word past the inputs.
//   static int32_t with_bytes(const int16_t* inputs, const uint8_t* weights, int32_t groups);
//
// All those pointers are multiples of 4.
#pragma once

#include "tarn/backends/word/operands.h"

namespace tarn::word {

// im2col into patches of int16, less their zero point.
void im2col_widened(const Block& block, int32_t zero_point);

// A Panel, as operands.h describes it: one channel's weights, widened.
template <class Dot>
class HalfwordPanel {
 public:
  using Patch = int16_t;
  static constexpr int32_t kChannels = 1;
  static constexpr int32_t kDepth = 288;
  static constexpr int32_t kPatchMultiple = 2;

  explicit HalfwordPanel(int32_t /*input_zero_point*/) {}

  template <class OffsetOf>
  TARN_INLINE void load(const WeightRows<OffsetOf>& rows, bool /*merge*/) {
    groups_ = (rows.depth + 3) >> 2;
    auto* const bytes = reinterpret_cast<uint8_t*>(weights_);
    store_aligned<uint32_t>(bytes, 2 * groups_ - 2, 0);
    store_aligned<uint32_t>(bytes, 2 * groups_ - 1, 0);
    if constexpr (kSame<OffsetOf, Contiguous>) {
      widen<int8_t>(rows.data, rows.depth, 0, bytes);
    } else {
      for (int32_t k = 0; k < rows.depth; ++k) {
        weights_[k] = tarn::load<int8_t>(rows.data, rows.offset_of(k));
      }
    }
  }

  TARN_INLINE void accumulate(const uint8_t* patches, int32_t patch_stride, int32_t pixels,
                              bool merge, TileSums* sums) const {
    Dot::accumulate(weights_, groups_, patches, patch_stride, pixels, merge, sums[0]);
  }

  static int32_t offset(int32_t /*channel*/) { return 0; }

 private:
  int32_t groups_;
  alignas(8) int16_t weights_[kDepth];
};

// A Vector, as operands.h describes it, for rows of weights that are a multiple of 4 bytes
// apart. They are read in aligned words, wherever the model lies: the inputs are shifted to match,
// and the bytes beside a row meet inputs of 0.
template <class T, class Dot>
class HalfwordVector {
 public:
  static constexpr int32_t kDepth = 496;

  void load(const uint8_t* input, int32_t depth, int32_t zero_point, const uint8_t* weights) {
    phase_ = address_bits(weights) & 3;
    groups_ = (phase_ + depth + 3) >> 2;
    auto* const bytes = reinterpret_cast<uint8_t*>(inputs_);
    memset(inputs_, 0, 4 * sizeof(int16_t));
    memset(inputs_ + 4 * (groups_ - 1), 0, 4 * sizeof(int16_t));
    widen<T>(input, depth, zero_point, bytes + phase_ * sizeof(int16_t));
    for (int16_t* four = inputs_; four != inputs_ + 4 * groups_; four += 4) swap(four[1], four[2]);
  }

  void accumulate(const uint8_t* weights, int32_t weight_stride, int32_t channels,
                  int32_t* sums) const {
    const int32_t groups = groups_;
    const uint8_t* row = weights - phase_;
    for (const int32_t* const end = sums + channels; sums != end; ++sums, row += weight_stride) {
      *sums = wrapping_add(*sums, Dot::with_bytes(inputs_, row, groups));
    }
  }

 private:
  int32_t phase_;
  int32_t groups_;
  alignas(8) int16_t inputs_[kDepth + 8];
};

}  // namespace tarn::word
