#include "tarn/kernels/convolution/batch_matmul.h"

#include "tarn/backends/portable/copy.h"

namespace tarn {
namespace {

using Params = BatchMatmulParams;

const Params& params_of(const void* params) { return *static_cast<const Params*>(params); }

// How many batches there are, without the axes in `left_out`.
int32_t batch_count(const Params& p, uint8_t left_out) {
  int32_t count = 1;
  for (int32_t axis = 0; axis < p.batch_rank; ++axis) {
    if ((left_out >> axis & 1) == 0) count *= p.batch_dims[axis];
  }
  return count;
}

int32_t input_batch(const Params& p, int32_t input, int32_t batch) {
  int32_t result = 0;
  int32_t stride = 1;
  for (int32_t axis = 0; axis < p.batch_rank; batch /= p.batch_dims[axis++]) {
    if ((p.broadcast[input] >> axis & 1) != 0) continue;
    result += batch % p.batch_dims[axis] * stride;
    stride *= p.batch_dims[axis];
  }
  return result;
}

Extent right_extent(const Params& p) {
  const MatmulParams& m = p.each.matmul;
  Extent extent{batch_count(p, p.broadcast[Params::kRight]), m.depth,
                m.requantization.channel_count};
  if (p.right_is_transposed) swap(extent.columns, extent.channels);
  return extent;
}

int32_t staged_offset(const Params& p) {
  return round_up(kFullyConnectedKernel.layout(&p.each).scratch_bytes, int32_t{8});
}

Layout layout(const void* params) {
  const Params& p = params_of(params);
  Layout layout = kFullyConnectedKernel.layout(&p.each);
  layout.inputs[0].rows *= batch_count(p, p.broadcast[Params::kLeft]);
  layout.inputs[1] = p.weights.is_input() ? right_extent(p) : Extent{};
  layout.input_count = p.weights.is_input() ? 2 : 1;
  layout.output.rows *= batch_count(p, 0);
  layout.has_weights = right_extent(p).rows == 1;
  layout.reduction_extent = 1;
  layout.accumulator_bytes = 0;
  layout.scratch_bytes =
      staged_offset(p) + p.weights.block_channels * p.each.matmul.depth * p.weights.element_bytes;
  return layout;
}

// A broadcast input is gone through again and again, so all its batches stay in use.
Region footprint(const void* params, int32_t input, const Work& work) {
  const Params& p = params_of(params);
  const Range rows = work.region.rows;
  const Range depth{0, p.each.matmul.depth};
  const int32_t height = p.each.batches;
  const bool whole = p.broadcast[input] != 0;
  const int32_t batches = batch_count(p, p.broadcast[input]);
  if (input == Params::kLeft) return {whole ? Range{0, batches * height} : rows, depth, {0, 1}};
  Region region{whole ? Range{0, batches} : Range{rows.begin / height, divide_up(rows.end, height)},
                depth, work.region.channels};
  if (p.right_is_transposed) swap(region.columns, region.channels);
  return region;
}

// Gives `channels` of one right matrix as a layer's weights.
View weights_of(const Params& p, const Operands& operands, int32_t batch, Range channels,
                uint8_t* staged) {
  const int32_t depth = p.each.matmul.depth;
  if (p.weights.block_channels == 0) {
    View view = operands.inputs[1];
    view.data += view.slot(batch) * view.row_stride;
    view.first_row = view.line_buffer_rows = 0;
    return view;
  }
  const View view = View::of(staged, {{0, 1}, channels, {0, depth}}, p.weights.element_bytes);
  if (p.weights.is_input() && !p.right_is_transposed) {
    const View& right = operands.inputs[1];
    const int32_t bytes = right.element_bytes;
    portable::copy_pixels({right.at(batch, 0, channels.begin), staged, channels.size(), depth, 0,
                           bytes, right.column_stride, view.column_stride, bytes},
                          bytes);
    return view;
  }
  const Extent extent = right_extent(p);
  for (int32_t channel = channels.begin; channel < channels.end; ++channel) {
    StoredWeights::Line line{batch, channel, 0, depth, WeightAxis::kChannels, WeightAxis::kColumns};
    if (!p.right_is_transposed) {
      swap(line.column, line.channel);
      swap(line.along, line.scaled);
    }
    p.weights.write_out(operands, extent, line, view.at(0, channel, 0));
  }
  return view;
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const Params& p = params_of(params);
  const Region& all = work.region;
  const int32_t height = p.each.batches;
  const int32_t block =
      p.weights.block_channels == 0 ? all.channels.size() : p.weights.block_channels;
  uint8_t* const staged = operands.scratch + staged_offset(p);
  Operands layer = operands;
  Work part{all, {0, p.each.matmul.depth}};
  Range& rows = part.region.rows;
  Range& channels = part.region.channels;
  for (int32_t row = all.rows.begin; row < all.rows.end; row = rows.end) {
    const int32_t batch = row / height;
    rows = {row, min(all.rows.end, (batch + 1) * height)};
    // The layer numbers its input's rows as it does the output's.
    layer.inputs[0].first_row =
        operands.inputs[0].first_row + (batch - input_batch(p, Params::kLeft, batch)) * height;
    for (int32_t first = all.channels.begin; first < all.channels.end; first = channels.end) {
      channels = all.channels.piece(first, block);
      layer.inputs[1] =
          weights_of(p, operands, input_batch(p, Params::kRight, batch), channels, staged);
      TARN_TRY(kFullyConnectedKernel.run(&p.each, layer, part));
    }
  }
  return {};
}

}  // namespace

constexpr Kernel kBatchMatmulKernel{layout, footprint, run};

}  // namespace tarn
