#include "tarn/kernels/movement/generate.h"

#include "tarn/backends/portable/copy.h"
#include "tarn/base/exact_float.h"

namespace tarn {
namespace {

Layout range_layout(const void* params) {
  Layout layout;
  layout.input_count = 0;
  layout.output = {1, 1, static_cast<const RangeParams*>(params)->count};
  layout.divisible = false;
  return layout;
}

// Floats are added up one by one, as in LiteRT. Integers are unsigned, since the sum after the last
// may wrap.
template <class T>
void count_up(const RangeParams& p, uint8_t* out) {
  Select<kIsFloat<T>, ExactFloat, T> value = load<T>(p.start);
  for (int32_t i = 0; i < p.count; ++i, value = value + load<T>(p.step)) store<T>(out, i, value);
}

Status run_range(const void* params, const Operands& operands, const Work& /*whole*/) {
  const auto& p = *static_cast<const RangeParams*>(params);
  const View& out = operands.output;
  if (has_type(Type::kFloat32) && p.is_float) {
    count_up<float>(p, out.data);
  } else {
    out.element_bytes == 4 ? count_up<uint32_t>(p, out.data) : count_up<uint64_t>(p, out.data);
  }
  return {};
}

Layout one_hot_layout(const void* params) {
  Layout layout;
  layout.output = *static_cast<const Extent*>(params);
  layout.inputs[0] = {layout.output.rows, 1, layout.output.channels};
  layout.inputs[1] = layout.inputs[2] = {1, 1, 1};
  layout.input_count = 3;
  return layout;
}

Region one_hot_footprint(const void* /*params*/, int32_t input, const Work& work) {
  return input == 0 ? Region{work.region.rows, {0, 1}, work.region.channels}
                    : Extent{1, 1, 1}.whole();
}

Status run_one_hot(const void* /*params*/, const Operands& operands, const Work& work) {
  const View& classes = operands.inputs[0];
  const View& out = operands.output;
  const Region& region = work.region;
  const int32_t bytes = out.element_bytes;
  for (int32_t row = region.rows.begin; row < region.rows.end; ++row) {
    for (int32_t channel = region.channels.begin; channel < region.channels.end; ++channel) {
      portable::copy_pixels({operands.inputs[2].data, out.at(row, region.columns.begin, channel), 1,
                             region.columns.size(), 1, 0, 0, 0, out.column_stride},
                            bytes);
      const int64_t own = load_integer(classes.at(row, 0, channel), 0, classes.element_bytes);
      if (own < region.columns.begin || own >= region.columns.end) continue;
      memcpy(out.at(row, static_cast<int32_t>(own), channel), operands.inputs[1].data, bytes);
    }
  }
  return {};
}

}  // namespace

constexpr Kernel kRangeKernel{range_layout, nullptr, run_range};
constexpr Kernel kOneHotKernel{one_hot_layout, one_hot_footprint, run_one_hot};

}  // namespace tarn
