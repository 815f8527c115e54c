#include "tarn/kernels/convolution/depthwise_3x3.h"

namespace tarn {
namespace {

constexpr int32_t kLanes = Depthwise3x3::kLanes;

// The job has its lanes, weights and output stage. The region has the same channels.
void convolve_rows(const Window& window, const View& in, const View& out, const Region& region,
                   Depthwise3x3& job, const DepthwiseLoop& micro_kernel) {
  const Slide& x = window.x;
  const int32_t centre = x.start(region.columns.begin) + 1;
  const int32_t input = region.channels.begin / job.depth_multiplier;
  job.pixels = region.columns.size();
  job.stride = x.stride;
  job.column_step = in.column_stride;
  job.in_pixel_step = x.stride * in.column_stride;
  job.in_row_step = window.y.stride * in.row_stride;
  job.out_pixel_step = out.column_stride;
  job.out_row_step = out.row_stride;
  job.starts_in_padding = centre == 0;
  job.ends_in_padding = x.start(region.columns.end - 1) + 2 == x.input;
  window.for_each_row_group(region.rows, in, out, [&](const RowGroup& group) {
    // No padding is wide enough to hold a window's centre.
    const int32_t middle = group.first_input_row + 1 - group.taps.begin;
    const int32_t slot = in.slot(middle);
    job.in = in.at(middle, centre, input);
    job.above = group.taps.begin == 0 ? (in.slot(middle - 1) - slot) * in.row_stride : 0;
    job.below = group.taps.end == 3 ? (in.slot(middle + 1) - slot) * in.row_stride : 0;
    job.out = out.at(group.rows.begin, region.columns.begin, region.channels.begin);
    job.rows = group.rows.size();
    micro_kernel.convolve_3x3(job);
  });
}

Layout layout(const void* params) { return kDepthwiseKernel.layout(params); }

Region footprint(const void* params, int32_t input, const Work& work) {
  return kDepthwiseKernel.footprint(params, input, work);
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const auto& p = *static_cast<const DepthwiseParams*>(params);
  const Region& region = work.region;
  const Range channels = region.channels;
  const bool has_whole_groups = p.depth_multiplier == 1
                                    ? channels.size() >= kLanes
                                    : channels.begin % kLanes == 0 && channels.end % kLanes == 0;
  if (!has_whole_groups) return kDepthwiseKernel.run(params, operands, work);

  Depthwise3x3 job;
  job.lanes = channels.size();
  job.depth_multiplier = p.depth_multiplier;
  job.phase = channels.begin % p.depth_multiplier;
  job.weights = operands.inputs[1].at(0, 0, channels.begin);
  job.weight_column_step = operands.inputs[1].column_stride;
  job.weight_row_step = 3 * job.weight_column_step;
  job.channels =
      p.requantization.channels_from(channels.begin, operands.constants, operands.tables);
  p.requantization.use_fed_bias(operands, channels.begin, &job.channels);

  const auto& micro_kernel = operands.micro_kernel<DepthwiseLoop>();
  const View& in = operands.inputs[0];
  const View& out = operands.output;
  const bool can_turn =
      p.window.batches == 1 && in.line_buffer_rows == 0 && out.line_buffer_rows == 0;
  // Each row has a cost of its own, so a tall region is taken on its side.
  if (can_turn && region.rows.size() > region.columns.size()) {
    swap(job.weight_row_step, job.weight_column_step);
    convolve_rows({1, p.window.x, p.window.y}, in.transposed(), out.transposed(),
                  {region.columns, region.rows, channels}, job, micro_kernel);
  } else {
    convolve_rows(p.window, in, out, region, job, micro_kernel);
  }
  return {};
}

}  // namespace

bool suits_3x3_kernel(const DepthwiseParams& p) {
  const auto suits = [](const Slide& s) { return s.taps == 3 && s.dilation == 1 && s.stride <= 2; };
  const Requantization& r = p.requantization;
  return r.element == Lane::kI8 && r.shrinks && r.channel_count >= kLanes && suits(p.window.y) &&
         suits(p.window.x) && (p.depth_multiplier == 1 || p.depth_multiplier % kLanes == 0);
}

constexpr Kernel kDepthwise3x3Kernel{layout, footprint, run};

}  // namespace tarn
