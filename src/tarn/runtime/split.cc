#include "tarn/runtime/split.h"

namespace tarn {
namespace {

// What the workers share, from a fork to its join. Each writes only its own status.
struct Job {
  const Kernel& kernel;
  const void* params;
  const Layout& layout;
  const Operands& operands;
  const Work& work;
  Split::Axis axis;
  Parts parts;
  uint8_t* more_scratch;
  Status* statuses;
};

void run_part(void* argument, int32_t index) {
  const Job& job = *static_cast<const Job*>(argument);
  Work work = job.work;
  range_along(work.region, job.axis) = job.parts[index];
  if (index == 0) {
    job.statuses[0] = job.kernel.run(job.params, job.operands, work);
    return;
  }
  Operands operands = job.operands;
  operands.scratch =
      job.more_scratch + (index - 1) * Split::scratch_stride(job.layout.scratch_bytes);
  if (work.reduction.size() != job.layout.reduction_extent) {
    const int32_t outputs_before =
        job.work.region.count() / job.parts.whole.size() * index * job.parts.size;
    operands.accumulators += outputs_before * job.layout.accumulator_bytes;
  }
  job.statuses[index] = job.kernel.run(job.params, operands, work);
}

}  // namespace

Status run_parts(const Inference& inference, const Layout& layout, const Operands& operands,
                 const Work& work) {
  Instance& instance = inference.instance;
  const Program& program = *instance.program;
  const Step& step = *inference.step;
  const Split& split = program.splits().data[&step - program.steps().data];
  const Kernel& kernel = instance.kernel(step);
  const void* const params = program.at(step.params);
  if (split.parts == 1) return kernel.run(params, operands, work);
  Region region = work.region;
  const Parts parts(range_along(region, split.axis), split);
  const int32_t count = parts.count;
  if (count == 1) return kernel.run(params, operands, work);

  // The union spares the work of clearing them all.
  union Statuses {
    Statuses() {}  // NOLINT(modernize-use-equals-default)
    Status each[kMaxWorkers];
  } statuses;
  uint8_t* const more_scratch = instance.address(split.scratch_space, split.scratch);
  Job job{kernel, params, layout, operands, work, split.axis, parts, more_scratch, statuses.each};
  const WorkerHook& hook = instance.worker_hook();
  if (hook.run != nullptr) {
    hook.run(hook.context, run_part, &job, count);
  } else {
    for (int32_t index = 0; index < count; ++index) run_part(&job, index);
  }
  for (int32_t index = 0; index < count; ++index) TARN_TRY(statuses.each[index]);
  return {};
}

Status run_split_layer(Inference& inference, const Stage& stage) {
  const Step& step = inference.instance.program->steps()[stage.first_step];
  inference.begin(step);
  const Layout layout = inference.instance.layout(step);
  inference.set_operands(layout);
  return run_split(inference, layout, layout.whole());
}

Status lend_workers(Instance& instance, const Workers* workers, int32_t planned_count) {
  instance.worker_hook() = {};
  if (workers == nullptr) return {};
  if (workers->count < planned_count) {
    return {Code::kInvalidArgument, "there are fewer workers than the model was compiled for"};
  }
  instance.worker_hook() = {workers->run, workers->context};
  return {};
}

}  // namespace tarn
