#include "tarn/kernels/convolution/depthwise.h"

#include "tarn/kernels/convolution/stored_weights.h"

namespace tarn {
namespace {

const DepthwiseParams& params_of(const void* params) {
  return *static_cast<const DepthwiseParams*>(params);
}

int32_t tap_count(const DepthwiseParams& p) { return p.window.y.taps * p.window.x.taps; }

Layout layout(const void* params) {
  const DepthwiseParams& p = params_of(params);
  const int32_t channels = p.requantization.channel_count;
  Layout layout;
  layout.inputs[0] = p.window.input_extent(channels / p.depth_multiplier);

  layout.output = p.window.output_extent(channels);
  layout.scratch_bytes = tap_count(p) * kBytes<Tap>;
  layout.table_bytes = p.requantization.table_bytes();
  p.requantization.describe_weights({1, tap_count(p), channels}, layout);
  return layout;
}

Region footprint(const void* params, int32_t input, const Work& work) {
  const DepthwiseParams& p = params_of(params);
  const Range channels = work.region.channels;
  if (input == 2) return Requantization::bias_footprint(work);
  if (input == 1) return {{0, 1}, {0, tap_count(p)}, channels};
  return p.window.footprint(work.region, {channels.begin / p.depth_multiplier,
                                          (channels.end - 1) / p.depth_multiplier + 1});
}

// Lists the taps column by column, so that a window that the tensor's sides cut needs only the
// start of the list. Offsets are from the first column that is inside. Returns how many there are.
TARN_INLINE int32_t list_taps(const Window& window, const RowGroup& group, const View& in,
                              int32_t weight_stride, Tap* taps) {
  const Slide& x = window.x;
  const int32_t rows = group.taps.size();
  const int32_t columns =
      x.dilation == 1 ? min(x.taps, x.input) : min(x.taps, divide_up(x.input, x.dilation));
  const int32_t input_stride = columns > 1 ? x.dilation * in.column_stride : 0;
  // A window spans no more rows than a line buffer holds, so it wraps at most once.
  const int32_t slots = in.line_buffer_rows != 0 ? in.line_buffer_rows : INT32_MAX;
  int32_t slot = rows > 0 ? in.slot(group.first_input_row) : 0;
  int32_t weight = group.taps.begin * x.taps * weight_stride;
  for (int32_t row = 0; row < rows; ++row, weight += x.taps * weight_stride) {
    taps[row] = {slot * in.row_stride, weight};
    slot += slot < slots - window.y.dilation ? window.y.dilation : window.y.dilation - slots;
  }
  for (int32_t i = rows; i < rows * columns; ++i) {
    taps[i] = {taps[i - rows].input + input_stride, taps[i - rows].weight + weight_stride};
  }
  return rows * columns;
}

// Makes each of the listed taps one for each part of its weights.
void split_taps(int32_t count, int32_t parts, int32_t part_bytes, Tap* taps) {
  for (int32_t i = count * parts - 1; i >= 0; --i) {
    taps[i] = {taps[i / parts].input, taps[i / parts].weight + i % parts * part_bytes};
  }
}

template <bool kInParts>
TARN_INLINE void convolve_region(const DepthwiseParams& p, int32_t parts, const Operands& operands,
                                 const Work& work) {
  const Slide& x = p.window.x;
  const View& in = operands.inputs[0];
  const View& out = operands.output;
  const Region& region = work.region;
  const int32_t first = region.channels.begin;
  const int32_t weight_stride = operands.inputs[1].column_stride;
  const uint8_t* const weights = operands.inputs[1].at(0, 0, first);
  const uint8_t* const inputs =
      in.data + (first / p.depth_multiplier - in.first_channel) * in.element_bytes;
  auto* const taps = reinterpret_cast<Tap*>(operands.scratch);
  Depthwise job{{inputs, nullptr, 0, 0, region.channels.size(), p.window.y.stride * in.row_stride,
                 x.stride * in.column_stride, out.row_stride, out.column_stride},
                weights,
                taps,
                0,
                p.depth_multiplier,
                first % p.depth_multiplier,
                p.requantization.channels_from(first, operands.constants, operands.tables)};
  p.requantization.use_fed_bias(operands, first, &job.channels);
  const auto convolve = operands.micro_kernel<DepthwiseLoop>().convolve;

  p.window.for_each_row_group(region.rows, in, out, [&](const RowGroup& group) {
    const int32_t listed = list_taps(p.window, group, in, weight_stride, taps);
    if (kInParts) split_taps(listed, parts, p.requantization.channel_count, taps);
    const int32_t tap_rows = max(group.taps.size(), int32_t{0}) * parts;
    uint8_t* const outputs = out.at(group.rows.begin, region.columns.begin, first);
    job.rows = group.rows.size();
    p.window.for_each_column_group(region.columns, [&](Range columns, Range inside) {
      job.out = outputs + (columns.begin - region.columns.begin) * out.column_stride;
      job.pixels = columns.size();
      job.tap_count = 0;
      if (!inside.empty()) {
        const int32_t column = x.start(columns.begin) + inside.begin * x.dilation;
        job.in = inputs + (column - in.first_column) * in.column_stride;
        job.weights = weights + inside.begin * weight_stride;
        job.tap_count = inside.size() * tap_rows;
      }
      convolve(job);
    });
  });
}

Status run(const void* params, const Operands& operands, const Work& work) {
  convolve_region<false>(params_of(params), 1, operands, work);
  return {};
}

}  // namespace

void convolve_in_parts(const DepthwiseParams& p, int32_t parts, const Operands& operands,
                       const Work& work) {
  convolve_region<true>(p, parts, operands, work);
}

constexpr Kernel kDepthwiseKernel{layout, footprint, run};
constexpr Kernel kStagedDepthwiseKernel = staged<kDepthwiseKernel, DepthwiseParams>();

}  // namespace tarn
