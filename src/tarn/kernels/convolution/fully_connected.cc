#include "tarn/kernels/convolution/fully_connected.h"

#include "tarn/kernels/convolution/stored_weights.h"

namespace tarn {
namespace {

const FullyConnectedParams& params_of(const void* params) {
  return *static_cast<const FullyConnectedParams*>(params);
}

// Packed weights can't be entered part of the way along their depth.
bool takes_pieces(const MatmulParams& m) { return !m.is_packed(); }

Range depth_of(const MatmulParams& m, const Work& work) {
  return takes_pieces(m) ? work.reduction : Range{0, m.depth};
}

Layout layout(const void* params) {
  const FullyConnectedParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = {p.batches, p.matmul.depth, 1};
  layout.output = {p.batches, 1, p.matmul.requantization.channel_count};
  layout.reduction_extent = takes_pieces(p.matmul) ? p.matmul.depth : 1;
  layout.accumulator_bytes = p.matmul.requantization.sum_bytes();
  p.matmul.describe(layout);
  if (p.weight_zero_point != 0) layout.scratch_bytes += 4 * layout.output.channels;
  return layout;
}

Region footprint(const void* params, int32_t input, const Work& work) {
  const Range depth = depth_of(params_of(params).matmul, work);
  if (input == 2) return Requantization::bias_footprint(work);
  if (input == 1) return {{0, 1}, work.region.channels, depth};
  return {work.region.rows, depth, {0, 1}};
}

// Four sums. Compilers make it a vector where the core has them.
using FourSums __attribute__((vector_size(16))) = uint32_t;

uint32_t sum_of(const uint8_t* elements, int32_t count) {
  int32_t sum = 0;
  for (int32_t k = 0; k < count; ++k) sum += load<int8_t>(elements, k);
  return static_cast<uint32_t>(sum);
}

// Micro-kernels take the weights' zero point to be 0. What a row's sums then have too much is the
// same for every channel, so it comes off the biases, in a copy that follows the patches. The copy
// goes from row to row by the difference.
TARN_NOINLINE void multiply_with_offset(const FullyConnectedParams& p, const Operands& operands,
                                        Matmul product, const uint8_t* inputs, int32_t rows) {
  const MatmulParams& m = p.matmul;
  const int32_t count = product.channel_count;
  const int32_t depth = product.depth;
  const auto input_zero = static_cast<uint32_t>(int32_t{m.requantization.input_zero_point});
  uint8_t* const biases = operands.scratch + m.scratch_bytes();
  const uint8_t* const own = product.channels.bias;
  // With many rows, it pays to take the input's zero point off here too, once. Patches that are
  // gathered may have lost it already.
  const bool precomputes = !kSmallCode && rows >= 8 && !m.precomputes_bias && m.patch_count == 0;
  for (int32_t i = 0; i < count; ++i) {
    const uint32_t weights =
        precomputes ? sum_of(product.weights + i * product.weight_step, depth) : 0;
    store(biases, i, (own == nullptr ? 0 : load<uint32_t>(own, i)) - weights * input_zero);
  }
  if (precomputes) product.channels.input_zero_point = 0;
  product.channels.bias = biases;

  const int32_t stride = operands.inputs[0].row_stride;
  uint8_t* out = product.out;
  uint32_t taken_off = 0;
  for (; rows != 0; --rows, inputs += stride, out += product.out_step) {
    const uint32_t excess =
        (sum_of(inputs, depth) - depth * input_zero) * static_cast<uint32_t>(p.weight_zero_point);
    const uint32_t change = taken_off - excess;
    taken_off = excess;
    int32_t i = 0;
    TARN_ROLLED for (; !kSmallCode && i + 4 <= count; i += 4) {
      FourSums four;
      memcpy(&four, biases + 4 * i, sizeof four);
      four += change;
      memcpy(biases + 4 * i, &four, sizeof four);
    }
    TARN_ROLLED for (; i < count; ++i) store(biases, i, load<uint32_t>(biases, i) + change);
    product.out = out;
    m.multiply(product, inputs, 1, stride, operands);
  }
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const FullyConnectedParams& p = params_of(params);
  const MatmulParams& m = p.matmul;
  const Region& region = work.region;
  const View& in = operands.inputs[0];
  const View& out = operands.output;
  const Range depth = depth_of(m, work);
  Matmul product = m.product(operands, region.channels, depth);
  product.raw_sums = depth.end < m.depth;
  product.out_step = out.row_stride;

  // In pieces, each row's sums so far stand in for the bias, so rows go one at a time.
  const bool in_pieces = depth.size() < m.depth;
  Range rows;
  for (int32_t row = region.rows.begin; row < region.rows.end; row = rows.end) {
    rows = out.unwrapped(in.unwrapped({row, in_pieces ? row + 1 : region.rows.end}));
    product.out = out.at(row, 0, region.channels.begin);
    if (in_pieces) {
      uint8_t* sums = operands.accumulators + (row - region.rows.begin) * region.channels.size() *
                                                  m.requantization.sum_bytes();
      if (depth.begin > 0) product.channels.bias = sums;
      if (product.raw_sums) product.out = sums;
    }
    const uint8_t* const inputs = in.at(row, depth.begin, 0);
    if (p.weight_zero_point == 0) {
      m.multiply(product, inputs, rows.size(), in.row_stride, operands);
    } else {
      multiply_with_offset(p, operands, product, inputs, rows.size());
    }
  }
  return {};
}

}  // namespace

constexpr Kernel kFullyConnectedKernel{layout, footprint, run};
constexpr Kernel kStagedFullyConnectedKernel =
    staged<kFullyConnectedKernel, FullyConnectedParams>();

}  // namespace tarn
