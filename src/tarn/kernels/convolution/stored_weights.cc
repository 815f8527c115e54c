#include "tarn/kernels/convolution/stored_weights.h"

#include "tarn/backends/portable/copy.h"

namespace tarn {
namespace {

// The weights follow the inner kernel's own scratch.
int32_t staged_offset(const Layout& inner) { return round_up(inner.scratch_bytes, int32_t{8}); }

// The weights that `work` reads. Builds without streaming have no Kernel::footprint to ask.
Region weights_for(const Layout& inner, WeightAxis scaled, const Work& work) {
  Region box = inner.inputs[1].whole();
  if (scaled == WeightAxis::kChannels) {
    box.channels = work.region.channels;
  } else {
    box.columns = work.region.channels;
    if (inner.reduction_extent > 1) box.channels = work.reduction;
  }
  return box;
}

void copy_line(const uint8_t* from, int32_t stride, int32_t count, int32_t bytes, uint8_t* to) {
  const int32_t pieces = stride == bytes ? 1 : count;
  portable::copy_pixels({from, to, 1, pieces, 0, 0, stride, 0, bytes}, count / pieces * bytes);
}

// `from` may be the last quarter of `to`.
void scale_line(const uint8_t* from, int32_t stride, int32_t count, const uint8_t* scales,
                bool scale_each, uint8_t* to) {
  if (stride == 1 && !scale_each) {
    const auto scale = load<float>(scales);
    for (int32_t i = 0; i < count; ++i)
      store(to, i, static_cast<float>(load<int8_t>(from, i)) * scale);
    return;
  }
  for (int32_t i = 0; i < count; ++i) {
    store(to, i,
          static_cast<float>(load<int8_t>(from, i * stride)) *
              load<float>(scales, scale_each ? i : 0));
  }
}

}  // namespace

void StoredWeights::choose_block(int32_t channels, int32_t count, int32_t multiple,
                                 int32_t scratch_limit) {
  constexpr int32_t kMaxBlockBytes = 16384;  // They should stay in the first-level cache.
  const int32_t limit = min(scratch_limit, kMaxBlockBytes);
  const int32_t fitting = limit / element_bytes / count;
  // A micro-kernel that gets too few channels wastes most of its work, which is worth some more
  // memory.
  const int32_t least = clamp(4 * limit / element_bytes / count, int32_t{1}, multiple);
  block_channels =
      min(channels, max(fitting / multiple * multiple, int32_t{1} << floor_log2(least)));
}

void StoredWeights::write_out(const Operands& operands, const Extent& extent, const Line& line,
                              uint8_t* to) const {
  const bool contiguous = line.along == WeightAxis::kChannels;
  if (is_input()) {
    const View& view = operands.inputs[1];
    return copy_line(view.at(line.row, line.column, line.channel),
                     contiguous ? element_bytes : view.column_stride, line.count, element_bytes,
                     to);
  }
  const int32_t first = (line.row * extent.columns + line.column) * extent.channels + line.channel;
  int32_t stride = contiguous ? 1 : extent.channels;
  const uint8_t* from = operands.constants + offset;
  const bool scaled = kHasFloat && scales != kNone;
  if (kHasPacking && packing != Packing::kNone) {
    const auto unpack = packing == Packing::kFloat16 ? unpack_float16 : unpack_int4;
    uint8_t* const unpacked = scaled ? to + 3 * line.count : to;
    const int32_t run = contiguous ? line.count : 1;
    for (int32_t i = 0; i < line.count; i += run) {
      unpack(from, {first + i * stride, first + i * stride + run},
             unpacked + i * (scaled ? 1 : element_bytes));
    }
    from = unpacked;
    stride = 1;
  } else {
    from += first;
  }
  if (!scaled) return;
  const int32_t channel = line.scaled == WeightAxis::kColumns ? line.column : line.channel;
  scale_line(from, stride, line.count,
             operands.constants + scales + (scale_per_channel ? 4 * channel : 0),
             scale_per_channel && line.scaled == line.along, to);
}

Layout staged_layout(const Kernel& inner, const void* params, const WeightStaging& s) {
  Layout layout = inner.layout(params);
  const int32_t each = layout.inputs[1].count() / layout.output.channels * s.weights.element_bytes;
  layout.scratch_bytes = staged_offset(layout) + s.weights.block_channels * each;
  layout.inputs[1] = {};

  return layout;
}

Status run_staged(const Kernel& kernel, const void* params, const WeightStaging& s,
                  const Operands& operands, const Work& work) {
  const Layout inner = kernel.layout(params);
  uint8_t* const staged = operands.scratch + staged_offset(inner);
  Operands block = operands;
  Work part = work;
  Range& channels = part.region.channels;
  for (int32_t first = channels.begin; first < work.region.channels.end; first = channels.end) {
    channels = work.region.channels.piece(first, s.weights.block_channels);
    const Region box = weights_for(inner, s.scaled, part);
    const View& view = block.inputs[1] = View::of(staged, box, s.weights.element_bytes);
    for (int32_t column = box.columns.begin; column < box.columns.end; ++column) {
      s.weights.write_out(
          operands, inner.inputs[1],
          {0, column, box.channels.begin, box.channels.size(), WeightAxis::kChannels, s.scaled},
          view.at(0, column, box.channels.begin));
    }
    TARN_TRY(kernel.run(params, block, part));
    if (block.accumulators != nullptr)
      block.accumulators += part.region.count() * inner.accumulator_bytes;
  }
  return {};
}

}  // namespace tarn
