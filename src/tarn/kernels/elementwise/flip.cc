#include "tarn/kernels/elementwise/flip.h"

#include "tarn/backends/portable/copy.h"
#include "tarn/kernels/core/blocks.h"

namespace tarn {
namespace {

Layout layout(const void* params) {
  Layout layout;
  layout.inputs[0] = layout.output = *static_cast<const Extent*>(params);
  layout.elementwise = true;
  return layout;
}

Status run(const void* /*params*/, const Operands& operands, const Work& work) {
  for_each_unwrapped(work.region, operands.inputs[0], operands.output, [&](const Region& part) {
    Block block = block_of(operands.inputs[0], operands.output, part);
    flatten(block, 1, 1);
    portable::flip_top_bits(block);
  });
  return {};
}

}  // namespace

constexpr Kernel kFlipKernel{layout, elementwise_footprint, run};

}  // namespace tarn
