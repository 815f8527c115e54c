#include "tarn/kernels/elementwise/channel_scales.h"

#include "tarn/base/basics.h"

namespace tarn {
namespace {

Layout layout(const void* params) {
  Layout layout;
  layout.inputs[0] = layout.output = static_cast<const ChannelScalesParams*>(params)->extent;
  return layout;
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const auto& p = *static_cast<const ChannelScalesParams*>(params);
  const Region& region = work.region;
  for (int32_t row = region.rows.begin; row < region.rows.end; ++row) {
    for (int32_t x = region.columns.begin; x < region.columns.end; ++x) {
      const auto scale = load<float>(operands.constants + p.scales, x);
      const auto zero_point = static_cast<int32_t>(
          p.zero_points < 0 ? p.zero_point : load<int64_t>(operands.constants + p.zero_points, x));
      const uint8_t* in = operands.inputs[0].at(row, x, region.channels.begin);
      uint8_t* out = operands.output.at(row, x, region.channels.begin);
      for (int32_t i = 0; i < region.channels.size(); ++i) {
        store(out, i, static_cast<float>(load<int8_t>(in, i) - zero_point) * scale);
      }
    }
  }
  return {};
}

}  // namespace

constexpr Kernel kChannelScalesKernel{layout, elementwise_footprint, run};

}  // namespace tarn
