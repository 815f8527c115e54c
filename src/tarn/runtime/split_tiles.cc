#include "tarn/runtime/split_tiles.h"

#include "tarn/runtime/tile_pipeline.h"

namespace tarn {
namespace {

// The pipeline sees the step and its workers as one kernel, with these as its parameters.
struct SplitStep {
  const Inference& inference;
  Layout layout;
};

const SplitStep& step_of(const void* params) { return *static_cast<const SplitStep*>(params); }

Layout layout_of(const void* params) { return step_of(params).layout; }

Region footprint_of(const void* params, int32_t input, const Work& work) {
  const Inference& inference = step_of(params).inference;
  return inference.instance.footprint(*inference.step, input, work);
}

Status run(const void* params, const Operands& operands, const Work& work) {
  return run_parts(step_of(params).inference, step_of(params).layout, operands, work);
}

constexpr Kernel kSplitStepKernel{layout_of, footprint_of, run};

}  // namespace

Status run_split_tiles(Inference& inference, const Stage& stage) {
  if (stage.kind == StageKind::kSplit) return run_split_layer(inference, stage);
  const Step& step = inference.instance.program->steps()[stage.first_step];
  const SplitStep params{inference, inference.instance.layout(step)};
  return run_tiles_with(inference, stage, kSplitStepKernel, &params);
}

}  // namespace tarn
