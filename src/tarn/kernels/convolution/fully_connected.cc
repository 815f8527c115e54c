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

// Micro-kernels take the weights' zero point to be 0. What a row's sums then have too much is the
// same for every channel, so it comes off the biases, in a copy that follows the patches.
const uint8_t* offset_biases(const FullyConnectedParams& p, const Matmul& product,
                             const uint8_t* inputs, const uint8_t* biases, uint8_t* scratch) {
  const MatmulParams& m = p.matmul;
  int32_t sum = -product.depth * m.requantization.input_zero_point;
  for (int32_t k = 0; k < product.depth; ++k) sum += load<int8_t>(inputs, k);
  const uint32_t excess = static_cast<uint32_t>(sum) * static_cast<uint32_t>(p.weight_zero_point);
  uint8_t* const copy = scratch + m.scratch_bytes();
  const int32_t count = product.channel_count;
  using Four __attribute__((vector_size(16))) = uint32_t;
  int32_t i = 0;
  if (!kSmallCode && biases == nullptr) {
    const Four four = Four{} - excess;
    TARN_ROLLED for (; i + 4 <= count; i += 4) memcpy(copy + 4 * i, &four, sizeof four);
  }
  TARN_ROLLED for (; i < count; ++i) {
    store(copy, i, (biases == nullptr ? 0 : load<uint32_t>(biases, i)) - excess);
  }
  return copy;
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
  const bool singly = in_pieces || p.weight_zero_point != 0;
  const uint8_t* biases = product.channels.bias;
  Range rows;
  for (int32_t row = region.rows.begin; row < region.rows.end; row = rows.end) {
    rows = out.unwrapped(in.unwrapped({row, singly ? row + 1 : region.rows.end}));
    product.out = out.at(row, 0, region.channels.begin);
    if (in_pieces) {
      uint8_t* sums = operands.accumulators + (row - region.rows.begin) * region.channels.size() *
                                                  m.requantization.sum_bytes();
      if (depth.begin > 0) biases = sums;
      if (product.raw_sums) product.out = sums;
    }
    const uint8_t* const inputs = in.at(row, depth.begin, 0);
    product.channels.bias = p.weight_zero_point == 0
                                ? biases
                                : offset_biases(p, product, inputs, biases, operands.scratch);
    m.multiply(product, inputs, rows.size(), in.row_stride, operands);
  }
  return {};
}

}  // namespace

constexpr Kernel kFullyConnectedKernel{layout, footprint, run};
constexpr Kernel kStagedFullyConnectedKernel =
    staged<kFullyConnectedKernel, FullyConnectedParams>();

}  // namespace tarn
