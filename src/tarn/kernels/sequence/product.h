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
  WeightForm form = WeightForm::kPlain;
  int8_t zero_point = 0;  // The input's.
  bool wide = false;      // As in Channels.
};

// One matrix and what becomes of its sums. Those of float and int8 are written as they are. Those
// of int16 are rescaled and saturate to int16.
struct Weights {
  const uint8_t* data;
  const uint8_t* bias;  // Of the sums' type, or null.
  // For int16. With WeightForm::kInt8, its value has the bits of the weights' scale instead.
  Multiplier multiplier;
};

class Product {
 public:
  // For up to `most_rows` input rows at a time.
  Product(const ProductParams& params, const MatmulLoops& micro_kernel, int32_t most_rows,
          ScratchArrays& scratch);

  void set_inputs(const uint8_t* inputs, int32_t rows, int32_t stride);
  void multiply(const Weights& weights, uint8_t* out, int32_t out_stride);

 private:
  void multiply_staged(const Weights& weights);

  const ProductParams& params_;
  const MatmulLoops& micro_kernel_;
  int32_t patch_bytes_;  // 0 if the inputs serve as patches.
  uint8_t* patches_;
  uint8_t* staged_;
  Matmul job_;
  int32_t multiplier_ = 0;
  int8_t shift_ = 0;
};

}  // namespace tarn
