#include "tarn/kernels/elementwise/channel_tables.h"

#include "tarn/kernels/core/blocks.h"

namespace tarn {
namespace {

constexpr int32_t kEntries = ChannelTablesParams::kEntries;

// One channel at a time, so that its table stays in even a small cache.
void look_up_row(const Block b, const uint8_t* table) {
  for (int32_t lane = 0; lane < b.lanes; ++lane, table += kEntries) {
    const uint8_t* in = b.in + lane;
    uint8_t* out = b.out + lane;
    int32_t left = b.pixels;
    TARN_ROLLED for (; left >= 4; left -= 4) {
      uint8_t four[4];
      TARN_UNROLL for (uint8_t& x : four) {
        x = *in;
        in += b.in_pixel_step;
      }
      TARN_UNROLL for (uint8_t& x : four) x = table[x];
      TARN_UNROLL for (const uint8_t x : four) {
        *out = x;
        out += b.out_pixel_step;
      }
    }
    TARN_ROLLED for (; left != 0; --left, in += b.in_pixel_step, out += b.out_pixel_step) {
      *out = table[*in];
    }
  }
}

Layout layout(const void* params) {
  Layout layout;
  layout.inputs[0] = layout.output = static_cast<const ChannelTablesParams*>(params)->extent;
  layout.table_bytes = layout.output.channels * kEntries;
  layout.elementwise = true;
  return layout;
}

Status run(const void* /*params*/, const Operands& operands, const Work& work) {
  const View& in = operands.inputs[0];
  for_each_unwrapped(work.region, in, operands.output, [&](const Region& part) {
    Block block = block_of(in, operands.output, part);
    merge_rows(block);
    for (int32_t row = 0; row < block.rows; ++row) {
      Block one = block;
      one.in += row * block.in_row_step;
      one.out += row * block.out_row_step;
      look_up_row(one, operands.tables + part.channels.begin * kEntries);
    }
  });
  return {};
}

}  // namespace

constexpr Kernel kChannelTablesKernel{layout, elementwise_footprint, run};

}  // namespace tarn
