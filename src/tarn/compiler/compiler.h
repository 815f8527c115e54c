// The compiler: divides its memory, builds the program, and picks the plan that suits the budget.
// It is the same on a device, where that memory is the arena, and on a host, ahead of time.
//
//   while it works:  Instance | Program | dispatch table |         ...         | workspace
//   afterwards:      Instance | Program | dispatch table | tables | variables | calls | arena space
//
// Tensors take the workspace's room afterwards, so it seldom adds to the arena's size.
#pragma once

#include "tarn/compiler/importer.h"
#include "tarn/compiler/planner.h"

namespace tarn {

class Compiler {
 public:
  // With `ahead_of_time`, the program and its tables are to lie in flash, and take no RAM.
  Compiler(Memory memory, const Options& options, const Repertoire& repertoire, Text& log,
           AheadOfTime* ahead_of_time = nullptr)
      : memory_(memory),
        options_(options),
        repertoire_(repertoire),
        log_(log),
        ahead_of_time_(ahead_of_time) {}

  // Leaves an instance of a planned program at the start of the memory, with its tables yet to be
  // filled. The plan needs at most `budget` bytes, which may be more than the memory has.
  Status compile(const void* model, size_t model_bytes, size_t budget,
                 const PlanInspector* inspector = nullptr);

  // Its `arena` is for whoever runs it to set, and its `schedules` too if they are null.
  Instance& instance() const { return *instance_; }
  // From the instance, where the memory is also to be the arena.
  int32_t arena_offset() const { return arena_offset_; }
  Graph graph() const { return {*instance_, *program_, nodes_, buffers_, alignment_}; }
  // Its activation_bytes is left out. After kArenaTooSmall it has the size to try.
  const PlanReport& report() const { return report_; }

 private:
  // It stands in for the end of `compile`, and reruns choose_strategy with other budgets. As a
  // class of its own, none of it is linked without Workers.
  friend class WorkerPlans;

  // From the fastest to the smallest.
  enum class Strategy : uint8_t {
    kPacked,        // The speed plan.
    kLayers,        // The same without repacking weights.
    kWithinBudget,  // As little streaming as fits the budget.
    kSmallest,      // The memory plan.
  };

  // Each takes records, so a strategy has it only where it helps.
  struct Extras {
    bool feed_step = false;
    bool tiles = false;
  };

  const Features& features() const { return *repertoire_.features; }
  bool is_ahead_of_time() const { return TARN_AHEAD_OF_TIME && ahead_of_time_ != nullptr; }
  bool is_host() const { return !kSmallCode && backend_->is_host; }
  bool has_fast_memory() const { return TARN_FAST_MEMORY && largest_bank_ != 0; }
  bool has_tiles() const { return TARN_FAST_MEMORY && extras_.tiles; }
  bool has_workers() const {
    return TARN_WORKERS && options_.workers != nullptr && options_.workers->count != 1;
  }
  // The workers' records take a multiple of the alignment, and the same in every plan, so that they
  // sway no choice between plans.
  int32_t hook_bytes() const { return round_up(kBytes<WorkerHook>, alignment_); }
  int32_t splits_bytes() const { return round_up((step_room_ + 1) * kBytes<Split>, alignment_); }
  int32_t feed_steps() const { return TARN_STREAMING && extras_.feed_step ? 1 : 0; }

  Status select_signature();
  Status check_options() const;
  // Sets the offsets of the program's arrays, and returns the least memory to compile in.
  int32_t lay_out_rooms();
  Status divide_memory();
  void start_instance(const Budget& budget);
  Budget budget_for(Strategy strategy) const;
  Status choose_strategy(Plan plan, Strategy* strategy);
  TARN_INLINE Status check_fit(size_t budget) {
    if (report_.arena_bytes > static_cast<size_t>(kMaxBytes)) return kTooLargeAnArena;
    if (report_.arena_bytes <= budget) return {};
    log_.add("the arena is too small: it has % bytes, and % needs %", budget,
             options_.plan == Plan::kSpeed ? "the speed plan" : "the smallest plan",
             report_.arena_bytes);
    return {Code::kArenaTooSmall, log_.c_str()};
  }
  // Imports the model, again and again until each array's room suits it. `records_end` gets the
  // offset from the instance at which the dispatch table ends.
  Status build(Strategy strategy, const PlanInspector* inspector, int32_t* records_end);
  int32_t finish_program(GraphBuilder& graph);
  // `to_plan` is the least arena that this attempt can be made in.
  void lay_out_arena(Strategy strategy, int32_t records_end, int32_t to_plan);
  // Builds and plans. The report then has the sizes. A strategy that would need more than
  // `useful_bytes` just to plan in is reported as that large, and is no error.
  Status attempt(Strategy strategy, size_t useful_bytes = SIZE_MAX,
                 const PlanInspector* inspector = nullptr);
  // The same, with the extras that help.
  Status attempt_with_extras(Strategy strategy, size_t useful_bytes = SIZE_MAX);
  bool is_too_large_to_try(int32_t to_plan, size_t useful_bytes);
  // Keeps the tables of at most `largest` bytes that aren't kept yet, as far as `end`.
  int64_t lay_out_kept_tables(int64_t offset, int64_t end, int32_t largest) const;
  int64_t lay_out_variables(int64_t offset) const;
  // `free_bytes` of buffers fit the room that planning takes anyway.
  int32_t plan(Planner& planner, Strategy strategy, int64_t fixed_bytes, int64_t free_bytes) const;
  Status too_small_to_plan(int32_t enough);

  Memory memory_;
  const Options& options_;
  const Repertoire& repertoire_;
  Text& log_;
  AheadOfTime* ahead_of_time_;
  Model model_;
  size_t budget_ = 0;
  // No plan claims less, since a smaller arena would be refused before the compiler got to it.
  size_t least_arena_bytes_ = 0;
  const Backend* backend_ = nullptr;
  int32_t alignment_ = 0;
  int32_t largest_bank_ = 0;   // In bytes. 0 without fast memory.
  bool needs_tables_ = false;  // In every plan.
  Extras extras_;
  bool tiles_would_pay_ = false;  // In the latest attempt.
  bool is_committed_ = false;     // That attempt wrote its plan into the program.
  uint8_t patch_eighths_ = 8;     // See Budget.
  int32_t main_subgraph_ = 0;
  int32_t operator_count_ = 0;  // Of that subgraph.
  // A room is the capacity of an array. Each starts as a guess, which `build` corrects.
  int32_t tensor_room_ = 0;
  int32_t variable_room_ = 0;
  // The memory that a guess of too many variables took. Every load makes that guess, so needs it.
  int32_t bytes_while_guessing_ = 0;
  int32_t value_room_ = 0;
  int32_t step_room_ = 0;  // But for a feed step.
  int32_t pool_room_ = 0;
  int32_t program_offset_ = 0;
  int32_t params_offset_ = 0;  // From the program.
  int32_t workspace_bytes_ = 0;
  int32_t arena_offset_ = 0;
  Instance* instance_ = nullptr;
  Program* program_ = nullptr;
  Program header_;
  BuilderWorkspace workspace_{};
  Node* nodes_ = nullptr;
  Buffer* buffers_ = nullptr;
  PlanReport report_;
};

// The end of Compiler::compile, if there are workers.
struct WorkerPlanner {
  Status (*compile)(Compiler& compiler, size_t budget, const PlanInspector* inspector);
};

}  // namespace tarn
