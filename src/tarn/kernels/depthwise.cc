#include "tarn/kernels/depthwise.h"

#include "tarn/kernels/blocks.h"

namespace tarn {
namespace {

const DepthwiseParams& params_of(const void* params) {
  return *static_cast<const DepthwiseParams*>(params);
}

int32_t tap_count(const DepthwiseParams& p) { return p.window.y.taps * p.window.x.taps; }

Layout layout(const void* params) {
  const DepthwiseParams& p = params_of(params);
  const int32_t channels = p.weighting.channel_count;
  Layout layout;
  layout.inputs[0] = p.window.input_extent(channels / p.depth_multiplier);
  layout.inputs[1] = {1, tap_count(p), channels};
  layout.output = p.window.output_extent(channels);
  layout.scratch_bytes = tap_count(p) * kBytes<Tap>;
  layout.table_bytes = p.weighting.table_bytes();
  layout.input_count = 2;
  layout.second_is_weights = true;
  return layout;
}

Region footprint(const void* params, int32_t input, const Work& work) {
  const DepthwiseParams& p = params_of(params);
  const Range channels = work.region.channels;
  if (input == 1) return {{0, 1}, {0, tap_count(p)}, channels};
  return p.window.footprint(work.region, {channels.begin / p.depth_multiplier,
                                          (channels.end - 1) / p.depth_multiplier + 1});
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const DepthwiseParams& p = params_of(params);
  const Slide& x = p.window.x;
  const Slide& y = p.window.y;
  const View& in = operands.inputs[0];
  const View& weights = operands.inputs[1];
  const Range channels = work.region.channels;
  const int32_t input_channel = channels.begin / p.depth_multiplier;
  auto* const taps = reinterpret_cast<Tap*>(operands.scratch);
  Depthwise job{{},
                weights.at(0, 0, channels.begin),
                taps,
                0,
                p.depth_multiplier,
                channels.begin % p.depth_multiplier,
                p.weighting.channels_from(channels.begin, operands.model, operands.tables)};

  p.window.for_each_row_group(work.region.rows, in, operands.output, [&](const RowGroup& group) {
    p.window.for_each_column_group(work.region.columns, [&](Range columns, Range inside) {
      static_cast<Block&>(job) =
          block_of(in.data, y.stride * in.row_stride, x.stride * in.column_stride, operands.output,
                   {group.rows, columns, channels});
      job.tap_count = 0;
      for (int32_t tap_y = group.taps.begin; tap_y < group.taps.end && !inside.empty(); ++tap_y) {
        const int32_t row = group.first_input_row + (tap_y - group.taps.begin) * y.dilation;
        const int32_t column = x.start(columns.begin) + inside.begin * x.dilation;
        const auto first = static_cast<int32_t>(in.at(row, column, input_channel) - in.data);
        for (int32_t i = 0; i < inside.size(); ++i) {
          taps[job.tap_count++] = {first + i * x.dilation * in.column_stride,
                                   (tap_y * x.taps + inside.begin + i) * weights.column_stride};
        }
      }
      p.loop->convolve(job);
    });
  });
  return {};
}

void fill_tables(const void* params, const uint8_t* model, const uint8_t* /*weights*/,
                 uint8_t* tables) {
  params_of(params).weighting.fill_table(model, tables);
}

}  // namespace

constexpr Kernel kDepthwiseKernel{layout, footprint, run, fill_tables};

}  // namespace tarn
