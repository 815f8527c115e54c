#include "tarn/kernels/movement/join.h"

#include "tarn/backends/portable/copy.h"
#include "tarn/kernels/core/blocks.h"

namespace tarn {
namespace {

const JoinParams& params_of(const void* params) { return *static_cast<const JoinParams*>(params); }

Layout layout_of(const void* params) {
  const JoinParams& p = params_of(params);
  Layout layout;
  for (int32_t i = 0; i < 2; ++i) {
    layout.inputs[i] = {p.rows, p.groups, p.spans[i].size()};
  }
  layout.output = {p.rows, p.groups, p.width};
  layout.input_count = 2;
  layout.whole_channels = true;
  layout.elementwise = p.continues;
  return layout;
}

Region footprint_of(const void* params, int32_t input, const Work& work) {
  return {work.region.rows, work.region.columns, {0, params_of(params).spans[input].size()}};
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const JoinParams& p = params_of(params);
  const View& output = operands.output;
  for (int32_t i = 0; i < 2; ++i) {
    const View& input = operands.inputs[i];
    for_each_unwrapped(work.region, input, output, [&](Region part) {
      part.channels = p.spans[i];
      Block block = block_of(input.at(part.rows.begin, part.columns.begin, 0), input.row_stride,
                             input.column_stride, output, part);
      if (block.in == block.out && block.in_row_step == block.out_row_step) return;
      merge_rows(block);
      portable::copy_pixels(block, block.lanes * output.element_bytes);
    });
  }
  return {};
}

}  // namespace

const Kernel kJoinKernel{layout_of, footprint_of, run};

}  // namespace tarn
