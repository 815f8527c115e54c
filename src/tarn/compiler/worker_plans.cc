// The compiler's part in lending workers: it plans as for one core, and then adds the splits.
#include "tarn/compiler/compiler.h"
#include "tarn/compiler/schedule/splits.h"
#include "tarn/runtime/split_rows.h"
#include "tarn/runtime/split_tiles.h"

namespace tarn {

class WorkerPlans {
 public:
  static Status compile(Compiler& compiler, size_t budget, const PlanInspector* inspector) {
    const int32_t count = compiler.options_.workers->count;
    if (count < 1 || count > kMaxWorkers) {
      return {Code::kInvalidArgument, "the count of workers must be from 1 to 16"};
    }
    WorkerPlans plans(compiler);
    TARN_TRY(plans.choose());
    TARN_TRY(compiler.check_fit(budget));
    if (inspector == nullptr) return {};
    TARN_TRY(compiler.attempt(plans.strategy_, SIZE_MAX, inspector));
    plans.add_splits();
    return {};
  }

 private:
  static constexpr Schedules kSchedules{TARN_STREAMING ? run_split_rows : nullptr,
                                        TARN_FAST_MEMORY ? run_split_tiles : run_split_layer};

  explicit WorkerPlans(Compiler& compiler)
      : compiler_(compiler),
        workers_(*compiler.options_.workers),
        report_(compiler.report_),
        budget_(compiler.budget_) {}

  Status choose() {
    const Plan plan = compiler_.options_.plan;
    TARN_TRY(make_fastest());
    if (plan == Plan::kSpeed || (plan == Plan::kFastestThatFits && fits())) return {};
    TARN_TRY(make(Plan::kMemory, budget_));
    least_bytes_ = report_.arena_bytes;
    if (plan == Plan::kMemory || !fits()) return {};

    TARN_TRY(make(Plan::kFastestThatFits, budget_));
    // A plan that leaves room for the scratch is faster than one that leaves a core idle.
    if (!fits() && added_bytes_ < budget_) {
      TARN_TRY(make(Plan::kFastestThatFits, budget_ - added_bytes_));
    }
    return fits() ? Status{} : make(Plan::kMemory, budget_);
  }

  // Fewer patches at a time cost speed, so they are cut only until each further core adds 15% to
  // the arena, and by at most half.
  Status make_fastest() {
    TARN_TRY(make(Plan::kSpeed, budget_));
    fastest_bytes_ = report_.arena_bytes;
    if (!compiler_.is_committed_ || compiler_.is_host()) return {};
    const size_t alone =
        fastest_bytes_ - added_bytes_ - compiler_.hook_bytes() - compiler_.splits_bytes();
    const uint64_t enough = alone + uint64_t{alone / 20 * 3} * (workers_.count - 1);
    uint8_t& eighths = compiler_.patch_eighths_;
    uint8_t best = eighths;
    while (fastest_bytes_ > enough && eighths > 4) {
      --eighths;
      TARN_TRY(make(Plan::kSpeed, budget_));
      if (report_.arena_bytes < fastest_bytes_) best = eighths;
      fastest_bytes_ = min(fastest_bytes_, report_.arena_bytes);
    }
    if (eighths == best) return {};
    eighths = best;
    return make(Plan::kSpeed, budget_);
  }

  // One core's plan within `aim`, and then its splits.
  Status make(Plan plan, size_t aim) {
    compiler_.budget_ = aim;
    compiler_.least_arena_bytes_ = 0;
    TARN_TRY(compiler_.choose_strategy(plan, &strategy_));
    add_splits();
    return {};
  }

  void add_splits() {
    added_bytes_ = 0;
    if (!compiler_.is_committed_) return;
    const size_t without = report_.arena_bytes;
    // Where memory comes first, the workers' scratch may add an eighth.
    const bool is_smallest = strategy_ == Compiler::Strategy::kSmallest;
    const size_t most = is_smallest ? min(without + without / 8, fastest_bytes_) : SIZE_MAX;
    const size_t fixed_bytes = compiler_.alignment_ - 1 + compiler_.arena_offset_;
    Graph graph = compiler_.graph();
    const int32_t end =
        write_splits(graph, workers_, *compiler_.backend_,
                     static_cast<int32_t>(min<size_t>(most, kMaxBytes) - fixed_bytes));
    report_.buffer_bytes = max<size_t>(report_.buffer_bytes, end);
    added_bytes_ = max(without, fixed_bytes + report_.buffer_bytes) - without;
    report_.arena_bytes = max(without + added_bytes_, least_bytes_);

    graph.instance.worker_hook() = {workers_.run, workers_.context};
    // If no step repays a split, an inference is exactly that of one core.
    if (graph.program.worker_count() > 1) graph.instance.schedules = &kSchedules;
  }

  bool fits() const { return compiler_.is_committed_ && report_.arena_bytes <= budget_; }

  Compiler& compiler_;
  const Workers& workers_;
  PlanReport& report_;
  size_t budget_;
  Compiler::Strategy strategy_{};  // Of the latest plan.
  size_t added_bytes_ = 0;         // To that plan, for the workers' scratch.
  // The two plans' sizes, once they are known. Every other lies between them.
  size_t fastest_bytes_ = SIZE_MAX;
  size_t least_bytes_ = 0;
};

const WorkerPlanner kWorkerPlanner{TARN_WORKERS ? WorkerPlans::compile : nullptr};

}  // namespace tarn
