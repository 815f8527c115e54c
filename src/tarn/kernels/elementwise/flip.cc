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

Region footprint(const void* /*params*/, int32_t /*input*/, const Work& work) {
  return work.region;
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

constexpr Kernel kFlipKernel{layout, footprint, run};

}  // namespace tarn
