#include "tarn/kernels/unary.h"

#include "tarn/kernels/blocks.h"

namespace tarn {
namespace {

Layout layout(const void* params) {
  Layout layout;
  layout.inputs[0] = layout.output = static_cast<const UnaryParams*>(params)->extent;
  layout.elementwise = true;
  return layout;
}

Region footprint(const void* /*params*/, int32_t /*input*/, const Work& work) {
  return work.region;
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const auto& p = *static_cast<const UnaryParams*>(params);
  const View& in = operands.inputs[0];
  const View& out = operands.output;
  for_each_unwrapped(work.region, in, out, [&](const Region& part) {
    Block block = block_of(in, out, part);
    flatten(block, in.element_bytes, out.element_bytes);
    p.loop->map(block, p.map);
  });
  return {};
}

}  // namespace

constexpr Kernel kUnaryKernel{layout, footprint, run, nullptr};

}  // namespace tarn
