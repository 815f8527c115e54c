#include "tarn/kernels/elementwise/unary.h"

#include "tarn/kernels/core/blocks.h"

namespace tarn {
namespace {

template <class T>
bool has_less_than(const Block& block, int32_t bound) {
  int32_t least = bound;
  for (int32_t row = 0; row < block.rows; ++row) {
    for (int32_t pixel = 0; pixel < block.pixels; ++pixel) {
      const uint8_t* const in = block.in + row * block.in_row_step + pixel * block.in_pixel_step;
      for (int32_t lane = 0; lane < block.lanes; ++lane)
        least = min<int32_t>(least, load<T>(in, lane));
    }
  }
  return least < bound;
}

TARN_INLINE bool is_out_of_domain(const UnaryParams& p, const Block& block, int32_t bytes) {
  if (!has_operator(Builtin::kSqrt, Builtin::kRsqrt) || !p.takes_root) return false;
  return (bytes == 1 ? has_less_than<int8_t>
                     : has_less_than<int16_t>)(block, static_cast<int32_t>(p.map.offset));
}

template <int32_t kTableBytes>
Layout layout(const void* params) {
  Layout layout;
  layout.inputs[0] = layout.output = static_cast<const UnaryParams*>(params)->extent;
  layout.table_bytes = kTableBytes;
  layout.elementwise = true;
  return layout;
}

// Both kinds of micro-kernel start with this function.
auto* map_of(const void* micro_kernel) {
  static_assert(offsetof(MapLoop, map) == 0 && offsetof(UnaryLoops, map) == 0);
  return load<decltype(MapLoop::map)>(static_cast<const uint8_t*>(micro_kernel));
}

template <bool kLooksUp>
Status run(const void* params, const Operands& operands, const Work& work) {
  const auto& p = *static_cast<const UnaryParams*>(params);
  const View& in = operands.inputs[0];
  const View& out = operands.output;
  bool undefined = false;
  for_each_unwrapped(work.region, in, out, [&](const Region& part) {
    Block block = block_of(in, out, part);
    flatten(block, in.element_bytes, out.element_bytes);
    if (is_out_of_domain(p, block, in.element_bytes)) {
      undefined = true;
    } else if constexpr (kLooksUp) {
      operands.micro_kernel<UnaryLoops>().look_up(block, operands.tables);
    } else {
      map_of(operands.micro_kernels[0])(block, p.map);
    }
  });
  if (undefined)
    return {Code::kInvalidInput, "a quantised value is negative, and has no square root"};
  return {};
}

void fill_table(const TableSources& sources, uint8_t* table) {
  const auto& p = *static_cast<const UnaryParams*>(sources.params);
  for (int32_t i = 0; i < kTableEntries; ++i) table[i] = static_cast<uint8_t>(i);
  map_of(sources.micro_kernel)({table, table, 1, 1, kTableEntries, 0, 0, 0, 0}, p.map);
}

}  // namespace

constexpr Kernel kUnaryKernel{layout<0>, elementwise_footprint, run<false>};
constexpr Kernel kLookUpKernel{layout<kTableEntries>, elementwise_footprint, run<true>};
constexpr TableFiller kLookUpTable{fill_table};

}  // namespace tarn
