#include "aot/image.h"

#include <algorithm>

#include "tarn/api/any_schedule.h"
#include "tarn/kernels/list.h"

namespace tarn::aot {
namespace {

struct ListedKernel {
  const Kernel* kernel;
  KernelName name;
};

#define TARN_LISTED(kernel, header, Params) {&(kernel), {#kernel, "tarn/kernels/" header}},
constexpr ListedKernel kKernels[] = {TARN_EACH_KERNEL(TARN_LISTED)};

}  // namespace

KernelName name_of(KernelNumber kernel) { return kKernels[kernel.number].name; }

KernelNumber number_of(const void* kernel) {
  for (const ListedKernel& listed : kKernels) {
    if (listed.kernel == kernel) return {static_cast<int32_t>(&listed - kKernels)};
  }
  return {-1};
}

bool Image::has_stage(StageKind kind) const {
  const Span<const Stage> stages = header().stages();
  return std::any_of(stages.begin(), stages.end(),
                     [kind](const Stage& stage) { return stage.kind == kind; });
}

CompiledModel Image::on_host() const {
  // Offsets count from here even if there are no constants, so it is never null.
  const uint8_t* const base = constants.empty() ? program.data() : constants.data();
  return with_any_schedule(program.data(), base, host_dispatch.data(), needs);
}

}  // namespace tarn::aot
