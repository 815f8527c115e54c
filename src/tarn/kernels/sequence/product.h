// The matrix products inside recurrent layers, which multiply the same few input rows by several
// matrices. Their micro-kernel is MatmulLoops, with the weights where they lie.
#pragma once

#include "tarn/backends/weighted_loops.h"
#include "tarn/kernels/core/whole_tensors.h"

namespace tarn {

// How a float layer's weights are stored. Any but kPlain are written out a few rows at a time.
enum class WeightForm : uint8_t { kPlain, kFloat16, kInt8 };

struct ProductParams {
  int32_t depth = 0;
  int32_t channels = 0;
  Lane element = Lane::kF32;
  Lane output = Lane::kF32;  // The elements' type, or int16 from int8. Its zero point is 0.
  WeightForm form = WeightForm::kPlain;
  int8_t zero_point = 0;  // The input's.

  bool widens() const { return element != output; }
};

struct Weights {
  const uint8_t* data;
  const uint8_t* bias;  // Of the sums' type, or null.
  // For integers. With WeightForm::kInt8, its value has the bits of the weights' scale instead.
  Multiplier multiplier;
};

class Product {
 public:
  // For up to `most_rows` input rows at a time. One that widens needs `rescale`, from int32 to
  // int16. `wide` is as in Channels.
  Product(const ProductParams& params, bool wide, const MatmulLoops& micro_kernel,
          const MapLoop* rescale, int32_t most_rows, ScratchArrays& scratch);

  void set_inputs(const uint8_t* inputs, int32_t rows, int32_t stride);
  void multiply(const Weights& weights, uint8_t* out, int32_t out_stride);

  // If it widens: room for an int32 for each output, which is free between calls.
  uint8_t* spare() const { return spare_; }

 private:
  void multiply_staged(const Weights& weights);
  void multiply_and_rescale(Multiplier multiplier);

  const ProductParams& params_;
  const MatmulLoops& micro_kernel_;
  const MapLoop* rescale_;
  int32_t patch_bytes_;  // 0 if the inputs serve as patches.
  uint8_t* patches_;
  uint8_t* spare_;  // For staged weights, or raw sums.
  int32_t multiplier_ = 0;
  int8_t shift_ = 0;
  Matmul job_;
};

}  // namespace tarn
