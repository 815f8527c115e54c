#include "aot/compile.h"

#include "aot/make_image.h"
#include "tarn/api/inspect_plan.h"

namespace tarn::aot {
namespace {

static_assert(TARN_AHEAD_OF_TIME, "the library must be built with it");

// Also room for a long list of problems.
constexpr size_t kSpareWorkspaceBytes = 1 << 18;

constexpr Status kTooManyConstants{
    Code::kUnsupported, "the model is too large: the limit for compiled constants is 1 GiB"};

// Passes the caller's inspector on, and adds its own interest in the program.
struct Observer {
  PlanInspector callers;
  Compilation& result;
  size_t constant_room;
  bool fits_limit = true;

  template <auto kCallback, class Report>
  static void pass_on(void* self, const Report& report) {
    const PlanInspector& callers = static_cast<Observer*>(self)->callers;
    if (callers.*kCallback != nullptr) (callers.*kCallback)(callers.context, report);
  }

  static void on_program(void* context, Instance& instance, const PlanReport& report) {
    auto& self = *static_cast<Observer*>(context);
    if (self.result.collector->kept_bytes() > self.constant_room) return;
    self.fits_limit = make_image(instance, report, *self.result.collector, &self.result.image);
  }

  PlanInspector inspector() {
    return {{pass_on<&Inspector::on_input>, pass_on<&Inspector::on_output>,
             pass_on<&Inspector::on_operator>, this},
            pass_on<&PlanInspector::on_operand>,
            pass_on<&PlanInspector::on_step>,
            on_program};
  }
};

Compilation failure(Compilation result, Status status) {
  result.code = status.code();
  result.message = status.message();
  return result;
}

Compilation compile_within(const Request& request, FlashBudget& flash) {
  const Options& options = request.options;
  const Backend& backend = options.backend != nullptr ? *options.backend : fastest_backend();
  // Unless constants overlap in the file, or are many and tiny, they take less than all of it.
  size_t constant_room = round_up<size_t>(request.model_bytes, 64);
  size_t derived_room = 0;
  for (std::vector<uint8_t> workspace(kSpareWorkspaceBytes);;) {
    // Offsets reach across both the room and the model.
    if (constant_room > kMaxBytes ||
        constant_room + request.model_bytes + derived_room > INT32_MAX) {
      return failure({}, kTooManyConstants);
    }
    Compilation result;
    result.collector = std::make_unique<Collector>(
        request.model, request.model_bytes, constant_room, backend.alignment, derived_room, flash);
    Collector& collector = *result.collector;
    collector.small_code = request.small_code;
    collector.expands_weights = options.plan == Plan::kMemory;
    collector.skips_passes = request.skips_passes;
    result.image.constant_alignment = backend.alignment;
    result.image.needs.cache_line_bytes = options.cache_line_bytes;
    Observer observer{request.make_inspector ? request.make_inspector() : PlanInspector{}, result,
                      constant_room};
    const Status status =
        inspect_plan(collector.model(), request.model_bytes, {workspace.data(), workspace.size()},
                     request.budget, options, &result.report, observer.inspector(), &collector);
    if (result.report.workspace_bytes > workspace.size()) {
      workspace.resize(result.report.workspace_bytes + kSpareWorkspaceBytes);
    } else if (collector.derived_bytes() > derived_room) {
      derived_room = collector.derived_bytes();
    } else if (!status.ok() || !observer.fits_limit) {
      return failure(std::move(result), status.ok() ? kTooManyConstants : status);
    } else if (collector.kept_bytes() > constant_room) {
      constant_room = round_up<size_t>(collector.kept_bytes(), 64);
    } else {
      return result;
    }
  }
}

}  // namespace

// The first compilation grants only what is free, and so learns what is asked for.
Compilation compile(const Request& request) {
  FlashBudget flash;
  Compilation plain = compile_within(request, flash);
  // Packed weights may need less scratch, so an arena can be too small only without them.
  const bool plain_fits = plain.code != Code::kArenaTooSmall;
  if (!plain_fits) {
    Request unlimited = request;
    unlimited.budget = Request{}.budget;
    plain = compile_within(unlimited, flash);
  }
  if (plain.code != Code::kOk) return plain;
  const auto used = static_cast<int64_t>(plain.image.flash_bytes());
  if (request.flash_budget && used > static_cast<int64_t>(*request.flash_budget)) {
    plain.code = Code::kUnsupported;
    plain.message = "the flash budget of " + std::to_string(*request.flash_budget) +
                    " bytes is too small: the program and its constants alone take " +
                    std::to_string(used);
    return plain;
  }
  // Workers must not change which methods are chosen, and with them how floats are rounded.
  const int64_t split_bytes = plain.image.header().splits().size * kBytes<Split>;
  const int64_t allowed =
      request.flash_budget
          ? static_cast<int64_t>(*request.flash_budget) - most_code_bytes(plain.image)
          : static_cast<int64_t>(request.model_bytes + request.model_bytes / 10) + split_bytes;
  if (!flash.allot(allowed - used, /*may_add_kernels=*/request.flash_budget.has_value()) &&
      plain_fits)
    return plain;
  Compilation faster = compile_within(request, flash);
  // A faster method may also need more arena than there is. The inspector has now seen that one.
  return faster.code == Code::kOk || !plain_fits ? std::move(faster)
                                                 : compile_within(request, flash = {});
}

}  // namespace tarn::aot
