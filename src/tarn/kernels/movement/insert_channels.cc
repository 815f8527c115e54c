#include "tarn/kernels/movement/insert_channels.h"

#include "tarn/backends/portable/copy.h"
#include "tarn/kernels/core/blocks.h"

namespace tarn {
namespace {

const InsertChannelsParams& params_of(const void* params) {
  return *static_cast<const InsertChannelsParams*>(params);
}

Layout layout(const void* params) {
  const InsertChannelsParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = {p.output.rows, p.output.columns, p.computed_count};
  layout.output = p.output;
  layout.whole_channels = true;
  return layout;
}

Region footprint(const void* params, int32_t /*input*/, const Work& work) {
  return {work.region.rows, work.region.columns, {0, params_of(params).computed_count}};
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const InsertChannelsParams& p = params_of(params);
  const View& in = operands.inputs[0];
  const uint8_t* const places = operands.constants + p.table;
  const uint8_t* const pixel = places + p.computed_count * kBytes<uint16_t>;
  for_each_unwrapped(work.region, in, operands.output, [&](const Region& part) {
    const Range wanted = part.channels;
    const Block constants = block_of(pixel + wanted.begin, 0, 0, operands.output, part);
    portable::copy_pixels(constants, wanted.size());
    Block block = block_of(in.at(part.rows.begin, part.columns.begin, 0), in.row_stride,
                           in.column_stride, operands.output, part);
    merge_rows(block);
    for (int32_t i = 0; i < p.computed_count; ++i, ++block.in) {
      const int32_t place = load<uint16_t>(places, i);
      block.out = constants.out + (place - wanted.begin);
      if (place >= wanted.begin && place < wanted.end) portable::copy_pixels(block, 1);
    }
  });
  return {};
}

}  // namespace

constexpr Kernel kInsertChannelsKernel{layout, footprint, run};

}  // namespace tarn
