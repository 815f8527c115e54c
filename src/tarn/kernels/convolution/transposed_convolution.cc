#include "tarn/kernels/convolution/transposed_convolution.h"

#include "tarn/kernels/convolution/convolution.h"

namespace tarn {
namespace {

using Params = TransposedConvolutionParams;

const Params& params_of(const void* params) { return *static_cast<const Params*>(params); }

// Along one axis, the outputs from `first` up to `end` that are a stride apart.
struct Phase {
  Slide slide;       // The convolution that gives them.
  Range outputs;     // In its coordinates.
  int32_t last_tap;  // Of the filter, which is the slide's first. Negative if they meet none.

  Phase(const Scatter& s, int32_t first, int32_t end) {
    const int32_t offset = (first + s.pad) % s.stride;
    const int32_t taps = offset < s.taps ? divide_up(s.taps - offset, s.stride) : 0;
    outputs.begin = (first + s.pad) / s.stride;
    outputs.end = outputs.begin + divide_up(end - first, s.stride);
    last_tap = offset + (taps - 1) * s.stride;
    // With no taps, one that lies before the input leaves just the bias.
    slide = {s.input, outputs.end, max(taps, int32_t{1}), 1, 1, taps == 0 ? outputs.end : taps - 1};
  }
};

Extent weights_extent(const Params& p) {
  return {1, p.matmul.requantization.channel_count, p.y.taps * p.x.taps * p.input_channels};
}

int32_t staged_offset(const Params& p) { return round_up(p.matmul.scratch_bytes(), int32_t{8}); }

Layout layout(const void* params) {
  const Params& p = params_of(params);
  Layout layout;
  layout.inputs[0] = {p.batches * p.y.input, p.x.input, p.input_channels};
  layout.output = {p.batches * p.y.output, p.x.output, p.matmul.requantization.channel_count};
  p.matmul.describe(layout);
  layout.inputs[1] = p.weights.is_input() ? weights_extent(p) : Extent{};

  layout.scratch_bytes =
      staged_offset(p) + p.weights.block_channels * p.matmul.depth * p.weights.element_bytes;
  return layout;
}

Region footprint(const void* params, int32_t input, const Work& work) {
  const Params& p = params_of(params);
  const Region& region = work.region;
  if (input == 2) return Requantization::bias_footprint(work);
  if (input == 1) return {{0, 1}, region.channels, {0, weights_extent(p).channels}};
  return {p.y.input_rows_of(region.rows), p.x.inputs_of(region.columns), {0, p.input_channels}};
}

void write_part_of_filter(const Params& p, const Operands& operands, const Phase& y, const Phase& x,
                          Range channels, uint8_t* to) {
  const int32_t tap_bytes = p.input_channels * p.weights.element_bytes;
  if (y.last_tap < 0 || x.last_tap < 0) {
    memset(to, 0, static_cast<size_t>(channels.size()) * y.slide.taps * x.slide.taps * tap_bytes);
    return;
  }
  for (int32_t channel = channels.begin; channel < channels.end; ++channel) {
    for (int32_t row = y.last_tap; row >= 0; row -= p.y.stride) {
      for (int32_t column = x.last_tap; column >= 0; column -= p.x.stride, to += tap_bytes) {
        p.weights.write_out(operands, weights_extent(p),
                            {0, channel, (row * p.x.taps + column) * p.input_channels,
                             p.input_channels, WeightAxis::kChannels, WeightAxis::kColumns},
                            to);
      }
    }
  }
}

// The views of `operands` are in the phases' coordinates.
void run_phase(const Params& p, const Operands& operands, const Phase& y, const Phase& x,
               Range all_channels) {
  MatmulParams m = p.matmul;
  m.depth = y.slide.taps * x.slide.taps * p.input_channels;
  const Window window{1, y.slide, x.slide};
  uint8_t* const staged = operands.scratch + staged_offset(p);
  Operands block = operands;
  Range channels;
  for (int32_t first = all_channels.begin; first < all_channels.end; first = channels.end) {
    channels = all_channels.piece(first, p.weights.block_channels);
    write_part_of_filter(p, operands, y, x, channels, staged);
    block.inputs[1] = View::of(staged, {{0, 1}, channels, {0, m.depth}}, p.weights.element_bytes);
    Matmul product = m.product(block, channels, {0, m.depth});
    product.out_step = operands.output.column_stride;
    convolve_patches(m, window, operands, {0, p.input_channels}, {y.outputs, x.outputs, channels},
                     product);
  }
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const Params& p = params_of(params);
  const View& out = operands.output;
  const Region& region = work.region;
  const Range first_columns = region.columns.piece(region.columns.begin, p.x.stride);
  Operands phase = operands;
  Range rows;
  for (int32_t begin = region.rows.begin; begin < region.rows.end; begin = rows.end) {
    const int32_t batch = begin / p.y.output;
    const int32_t top = batch * p.y.output;
    rows = out.unwrapped({begin, min(region.rows.end, top + p.y.output)});
    phase.inputs[0].first_row = operands.inputs[0].first_row - batch * p.y.input;
    for (int32_t row = begin; row < rows.piece(begin, p.y.stride).end; ++row) {
      const Phase y(p.y, row - top, rows.end - top);
      for (int32_t column = first_columns.begin; column < first_columns.end; ++column) {
        const Phase x(p.x, column, region.columns.end);
        phase.output = {out.at(row, column, region.channels.begin),
                        out.row_stride * min(p.y.stride, rows.size()),
                        out.column_stride * first_columns.size(),
                        out.element_bytes,
                        y.outputs.begin,
                        x.outputs.begin,
                        region.channels.begin,
                        0};
        run_phase(p, phase, y, x, region.channels);
      }
    }
  }
  return {};
}

}  // namespace

constexpr Kernel kTransposedConvolutionKernel{layout, footprint, run};

}  // namespace tarn
