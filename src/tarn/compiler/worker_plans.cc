// The compiler's part in lending workers: it plans as for one core, and then adds the splits.
#include "tarn/compiler/compiler.h"
#include "tarn/compiler/schedule/splits.h"
#include "tarn/runtime/split_rows.h"
#include "tarn/runtime/split_tiles.h"

namespace tarn {
namespace {

constexpr Schedules kSplitSchedules{TARN_STREAMING ? run_split_rows : nullptr,
                                    TARN_FAST_MEMORY ? run_split_tiles : run_split_layer};

}  // namespace

void Compiler::add_splits(size_t most_bytes) {
  const size_t fixed_bytes = alignment_ - 1 + arena_offset_;
  Graph planned = graph();
  const int32_t end =
      write_splits(planned, *options_.workers, *backend_,
                   static_cast<int32_t>(min<size_t>(most_bytes, kMaxBytes) - fixed_bytes));
  report_.buffer_bytes = max<size_t>(report_.buffer_bytes, end);
  report_.arena_bytes = max(report_.arena_bytes, fixed_bytes + report_.buffer_bytes);
  instance_->worker_hook() = {options_.workers->run, options_.workers->context};
  // If no step repays a split, an inference is exactly that of one core.
  if (has_split_steps(*program_)) instance_->schedules = &kSplitSchedules;
}

Status Compiler::compile_for_workers(size_t budget, const PlanInspector* inspector) {
  if (options_.workers->count < 1 || options_.workers->count > kMaxWorkers) {
    return {Code::kInvalidArgument, "the count of workers must be from 1 to 16"};
  }
  const size_t whole = budget_;
  Strategy strategy{};
  size_t fastest = SIZE_MAX;  // The two plans' sizes, once they are known.
  size_t least = 0;
  size_t scratch_bytes = 0;  // What the workers added to the latest plan.
  const auto split = [&] {
    const size_t without = report_.arena_bytes;
    // Where memory comes first, their scratch may add an eighth.
    if (is_committed_) {
      add_splits(strategy == Strategy::kSmallest ? min(without + without / 8, fastest) : SIZE_MAX);
    }
    scratch_bytes = report_.arena_bytes - without;
    report_.arena_bytes = max(report_.arena_bytes, least);
  };
  const auto make = [&](Plan plan, size_t aim) -> Status {
    budget_ = aim;
    least_arena_bytes_ = 0;
    TARN_TRY(choose_strategy(plan, &strategy));
    split();
    return {};
  };
  const auto fits = [&] { return is_committed_ && report_.arena_bytes <= whole; };

  TARN_TRY(make(Plan::kSpeed, whole));
  fastest = report_.arena_bytes;
  const bool is_flexible = options_.plan == Plan::kFastestThatFits;
  if (options_.plan == Plan::kMemory || (is_flexible && !fits())) {
    TARN_TRY(make(Plan::kMemory, whole));
    least = report_.arena_bytes;
    if (is_flexible && fits()) {
      TARN_TRY(make(Plan::kFastestThatFits, whole));
      // A plan that leaves room for the scratch is faster than one that leaves a core idle.
      if (!fits() && scratch_bytes < whole) {
        TARN_TRY(make(Plan::kFastestThatFits, whole - scratch_bytes));
      }
      if (!fits()) TARN_TRY(make(Plan::kMemory, whole));
    }
  }
  TARN_TRY(check_fit(budget));
  if (inspector == nullptr) return {};
  TARN_TRY(attempt(strategy, SIZE_MAX, inspector));
  split();
  return {};
}

const WorkerPlanner kWorkerPlanner{TARN_WORKERS ? &Compiler::compile_for_workers : nullptr};

}  // namespace tarn
