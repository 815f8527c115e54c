#include "tarn/compiler/operators/constant_channels.h"

#include "tarn/backends/portable/weighted.h"
#include "tarn/compiler/operators/sum_bounds.h"
#include "tarn/kernels/movement/insert_channels.h"

namespace tarn::ops {
namespace {

// Micro-kernels take channels in fours.
constexpr int32_t kChannelMultiple = 4;

// Requantisation is monotonic, so equal results at the two ends of the sums' range settle it.
bool is_constant(const Operation& op, const uint8_t* constants, const Requantization& all,
                 int32_t channel, int8_t* value) {
  const Tensor& weights = op.inputs[1];
  const int32_t depth = weights.shape.count() / all.channel_count;
  const ChannelStage stage(all, constants, channel);
  const int64_t bias = stage.bias();
  const SumBounds sums = bounds_of(weights.data + channel * depth, depth, all.input_zero_point);
  if (!all.shrinks || bias + sums.low < INT32_MIN || bias + sums.high > INT32_MAX) return false;
  const auto output_for = [&](int64_t sum) {
    return portable::Weighted<int8_t>::finish(static_cast<int32_t>(bias + sum), stage.channels(),
                                              0);
  };
  *value = output_for(sums.low);
  return *value == output_for(sums.high);
}

// Copies the listed rows of `bytes` each.
const uint8_t* keep_rows(const uint8_t* rows, int32_t bytes, const uint8_t* places, int32_t count,
                         uint8_t*& room) {
  const uint8_t* const kept = room;
  for (int32_t i = 0; i < count; ++i, room += bytes)
    memcpy(room, rows + load<uint16_t>(places, i) * bytes, bytes);
  return kept;
}

}  // namespace

bool ConstantChannels::remove(Operation& op, AheadOfTime& host,
                              const Requantization& requantization) {
  Tensor& weights = op.inputs[1];
  Tensor& bias = op.inputs[2];
  const int32_t channels = requantization.channel_count;
  const int32_t depth = weights.shape.count() / channels;
  if (requantization.element != Lane::kI8 || weights.values == nullptr || weights.data == nullptr ||
      requantization.has_fed_bias() || weights.shape[3] != op.inputs[0].shape[3] ||
      channels > UINT16_MAX) {
    return false;
  }
  int8_t value = 0;
  int32_t varying = 0;
  for (int32_t c = 0; c < channels; ++c)
    varying += is_constant(op, host.constants, requantization, c, &value) ? 0 : 1;
  const int32_t count = round_up(max(varying, int32_t{1}), kChannelMultiple);
  // Moving a channel takes about as long as this many products do on a vector unit.
  constexpr int32_t kCostOfInserting = 32;
  if (int64_t{channels - count} * depth <= int64_t{count} * kCostOfInserting) return false;

  uint8_t* room = host.room_for_constant(channels + count * (2 + 4 + 4 + depth));
  if (room == nullptr) return false;
  uint8_t* const pixel = room + count * kBytes<uint16_t>;
  for (int32_t c = 0, kept = 0, spare = count - varying; c < channels; ++c) {
    value = 0;
    if (!is_constant(op, host.constants, requantization, c, &value) || spare-- > 0)
      store(room, kept++, static_cast<uint16_t>(c));
    store(pixel, c, value);
  }
  table_ = room;
  room = pixel + channels;
  if (weights.scales.size > 1) {
    weights.scales.data = keep_rows(weights.scales.data, kBytes<float>, table_, count, room);
    weights.scales.size = count;
  }
  if (op.input_count > 2)
    op.set_constant(&bias, keep_rows(bias.data, kBytes<int32_t>, table_, count, room));
  op.set_constant(&weights, keep_rows(weights.data, depth, table_, count, room));
  whole_ = op.output.shape;
  bias.shape = {count};
  weights.shape.dims[0] = op.output.shape.dims[3] = count;
  return true;
}

Status ConstantChannels::insert(Operation& op) const {
  Tensor computed = op.output;
  TARN_TRY(op.finish_step(&computed));
  op.output.shape = whole_;
  const int32_t count = computed.shape[3];
  op.emit<InsertChannelsParams>(kInsertChannelsKernel, computed, computed) = {
      op.extent_of(whole_), count, op.keep_constant(table_, count * kBytes<uint16_t> + whole_[3])};
  op.chooser.set_method("constant channels left out");
  return {};
}

}  // namespace tarn::ops
