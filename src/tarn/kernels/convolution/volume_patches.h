// im2col for the less common convolutions. The patches are plain copies in a part of the scratch of
// their own, which MatmulParams::multiply then takes as its inputs.
#pragma once

#include "tarn/kernels/convolution/matmul.h"
#include "tarn/kernels/core/volume.h"

namespace tarn {

struct VolumeConvolution {
  MatmulParams matmul;
  Volume volume;
  int32_t input_channels = 0;
  int32_t pixels_at_once = 0;

  // The requantisation, the volume and the channels must be set.
  // The weights are read where they lie, and no bias is precomputed.
  Status prepare(int32_t scratch_limit, Chooser& chooser, const MatmulLoops** micro_kernel);

  int32_t patch_bytes() const { return matmul.depth * size_of(matmul.requantization.element); }
  int32_t patches_offset() const { return round_up(matmul.scratch_bytes(), int32_t{8}); }
  int32_t scratch_bytes() const {
    return round_up(patches_offset() + pixels_at_once * patch_bytes(), int32_t{8});
  }

  Layout layout() const;
  Region footprint(int32_t input, const Work& work) const;

  // Calls multiply(row, columns, their patches) until the region is covered.
  template <class Multiply>
  void for_each_patches(const Operands& operands, const Region& region, Multiply multiply) const {
    uint8_t* const patches = operands.scratch + patches_offset();
    for_each_block(region, {1, pixels_at_once, region.channels.size()}, [&](const Region& block) {
      copy_patches(operands.inputs[0], block.rows.begin, block.columns, patches);
      multiply(block.rows.begin, block.columns, patches);
    });
  }

 private:
  void copy_patches(const View& in, int32_t row, Range columns, uint8_t* patches) const;
};

// CONV_3D, whose weights are [outputs][depth][height][width][inputs]. Takes VolumeConvolution.
extern const Kernel kConvolution3dKernel;

}  // namespace tarn
