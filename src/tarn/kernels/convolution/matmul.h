// The matrix product (GEMM) of im2col patches and weights, which convolutions and fully connected
// layers have in common. Their micro-kernel is MatmulLoops.
#pragma once

#include "tarn/backends/backend_table.h"
#include "tarn/kernels/convolution/requantization.h"
#include "tarn/kernels/core/kernel.h"

namespace tarn {

struct MatmulParams {
  Requantization requantization;
  int32_t depth = 0;
  int16_t patch_count = 0;  // That the scratch holds. 0 if the input serves as patches.
  // The model has the weights as [depth][channels], so the tables end with them the usual way
  // round.
  bool transposes_weights = false;

  // What the micro-kernel asks for, so that a layout needs only the parameters.
  bool has_plain_patches = false;  // im2col writes those, and they are then packed.
  int32_t panel_bytes = 0;         // 0 unless the weights are repacked.
  uint8_t panel_channels_log2 = 0;
  uint8_t depth_multiple_log2 = 0;
  Lane patch = Lane::kF32;
  bool precomputes_bias = false;

  // The requantisation must be set. `input_is_patches` says that each output pixel's inputs are
  // contiguous already.
  Status prepare(MatmulKind kind, bool input_is_patches, int32_t scratch_limit, Chooser& chooser,
                 const MatmulLoops** micro_kernel);

  // Small code never repacks.
  TARN_INLINE bool is_packed() const { return !kSmallCode && panel_bytes != 0; }

  int32_t patch_bytes(int32_t of_depth) const { return padded_depth(of_depth) * size_of(patch); }

  // The same for what im2col writes, which ends where the scratch for patches does.
  bool gathers_plainly() const { return kPacksPatches && has_plain_patches; }
  Lane gathered() const { return gathers_plainly() ? requantization.element : patch; }
  int32_t gathered_bytes() const { return padded_depth(depth) * size_of(gathered()); }

  int32_t scratch_bytes() const {
    return patch_count * patch_bytes(depth) + (gathers_plainly() ? gathered_bytes() : 0);
  }

  // They come first in the tables.
  int32_t precomputed_bias_bytes() const {
    return precomputes_bias ? 4 * requantization.channel_count : 0;
  }

  int32_t transposed_weights_offset() const {
    return (precomputed_bias_bytes() + requantization.table_bytes() + 3) & -4;
  }

  // Fills in the weights, the bias, the scratch and the tables.
  void describe(Layout& layout) const;

  // Sets `bytes` of what im2col writes to real zero.
  void clear_patches(uint8_t* patches, int32_t bytes) const;

  // A product for `channels` over a part of the depth, with its patches and output yet to be set.
  Matmul product(const Operands& operands, Range channels, Range reduction) const;

  // Multiplies pixels whose inputs are each contiguous and `stride` apart, by way of the scratch if
  // the micro-kernel needs that. The product's output must be set for the first of them.
  void multiply(Matmul& product, const uint8_t* inputs, int32_t pixels, int32_t stride,
                const Operands& operands) const;

 private:
  int32_t padded_depth(int32_t of_depth) const {
    const int32_t multiple = 1 << depth_multiple_log2;
    return (of_depth + multiple - 1) & -multiple;
  }
};

// From int8 [depth][channels] to [channels][depth].
void transpose_weights(const uint8_t* from, int32_t depth, int32_t channels, uint8_t* to);

// For any parameters that start with MatmulParams. Its micro-kernel is the kernel's.
extern const TableFiller kMatmulTables;

}  // namespace tarn
