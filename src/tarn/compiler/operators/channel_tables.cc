#include "tarn/compiler/operators/channel_tables.h"

#include "tarn/backends/devices.h"
#include "tarn/kernels/elementwise/channel_tables.h"

namespace tarn::ops {
namespace {

constexpr int32_t kEntries = ChannelTablesParams::kEntries;

void fill_tables(const TableSources& sources, uint8_t* table) {
  const auto& p = *static_cast<const ChannelTablesParams*>(sources.params);
  for (int32_t channel = 0; channel < p.extent.channels; ++channel, table += kEntries) {
    for (int32_t i = 0; i < kEntries; ++i) table[i] = static_cast<uint8_t>(i);
    for (const auto& link : Span<const ChannelTablesParams::Link>{p.links, p.link_count}) {
      const uint8_t* const constant =
          sources.constants + link.constants + (link.has_one_constant ? 0 : channel);
      portable::kBackend.binary({link.op, Lane::kI8})
          .loops->combine({{table, table, 1, 1, kEntries, 0, 0, 0, 0}, constant, 0, 0, true},
                          link.arithmetic);
    }
  }
}

constexpr TableFiller kFiller{fill_tables};

// The others are quick anyway, or can fail.
bool is_worth_tables(BinaryOp kind) {
  return adds_terms(kind) || kind == BinaryOp::kMultiply || kind == BinaryOp::kPrelu;
}

}  // namespace

bool try_channel_tables(Operation& op, BinaryOp kind, const Tensor& first, const Tensor& second,
                        BroadcastParams binary) {
  constexpr int32_t kFewestPixels = 64;
  constexpr int32_t kMaxChannels = 4096;
  constexpr int64_t kCyclesSavedEach = 8;
  const Extent extent = op.extent_of(first.shape);
  const int32_t constants = second.shape.count();
  const bool is_per_channel =
      constants == extent.channels && op.extent_of(second.shape).channels == constants;
  // A host's vectors do the arithmetic faster than it can look anything up.
  if (op.budget.roomy || op.budget.wants_small_code() || !is_worth_tables(kind) ||
      first.type != Type::kInt8 || second.type != Type::kInt8 || second.data == nullptr ||
      second.packing != Packing::kNone || (constants != 1 && !is_per_channel) ||
      extent.channels > kMaxChannels || extent.rows * extent.columns < kFewestPixels ||
      !op.may_spend_flash(FlashRequest::Use::kTable, extent.channels * kEntries,
                          extent.count() * kCyclesSavedEach)) {
    return false;
  }
  auto& p = op.emit<ChannelTablesParams>(kChannelTablesKernel, first, second);
  p.extent = extent;
  p.is_monotonic = binary.is_monotonic;
  p.links[p.link_count++] = {binary.arithmetic, op.offset_for_tables(second.data), kind,
                             constants == 1};
  op.set_table_filler(kFiller);
  op.chooser.set_method("a table for each channel");
  return true;
}

}  // namespace tarn::ops
