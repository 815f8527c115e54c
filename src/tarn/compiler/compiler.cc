#include "tarn/compiler/compiler.h"

#include "tarn/base/bad_argument.h"
#include "tarn/compiler/schedule/tiles.h"
#include "tarn/kernels/elementwise/unary.h"
#include "tarn/kernels/sequence/variables.h"
#include "tarn/runtime/fast_memory.h"

// Keeps a function's variables off the stack while operators are imported, when it is at its
// deepest.
#if TARN_SMALL_CODE
#define TARN_OWN_FRAME inline
#else
#define TARN_OWN_FRAME TARN_NOINLINE
#endif

namespace tarn {
namespace {

// The most that one step's inputs, parameters and dispatch entries take, but for a custom
// operator's many inputs.
constexpr int32_t kMaxStepBytes =
    16 + kMaxParamsBytes + (kMaxMicroKernels + 1) * kDispatchEntryBytes;

// Of an array, up to where the next is aligned.
template <class T>
int32_t bytes_of(int32_t count) {
  return (count * kBytes<T> + 7) & ~7;
}

// Hands out aligned offsets, one array after another.
class Offsets {
 public:
  template <class T>
  int32_t take(int32_t count) {
    const int32_t offset = end_;
    end_ += bytes_of<T>(count);
    return offset;
  }
  int32_t end() const { return end_; }

 private:
  int32_t end_ = 0;
};

// Most operators are one step. These often are none, and room that no step takes would be wasted.
int32_t guess_step_count(Model& model) {
  int32_t count = 0;
  for (int32_t index = 0; index < model.operator_count(); ++index) {
    StoredOperator stored;
    model.peek_operator(index, &stored);
    const bool may_be_none =
        is_among<Builtin::kReshape, Builtin::kSqueeze, Builtin::kExpandDims, Builtin::kSlice,
                 Builtin::kStridedSlice, Builtin::kSplit, Builtin::kSplitV, Builtin::kUnpack>(
            static_cast<Builtin>(stored.code));
    if (!may_be_none) ++count;
  }
  return count;
}

}  // namespace

Status Compiler::check_options() const {
  if (memory_.data == nullptr && memory_.bytes > 0)
    return bad_argument("the arena pointer is null");
  if (options_.plan > Plan::kMemory) return bad_argument("the plan is unknown");
  if (TARN_FAST_MEMORY) TARN_TRY(check_fast_memory(options_));
  if ((options_.operators == nullptr && options_.operator_count > 0) ||
      (options_.extra_outputs == nullptr && options_.extra_output_count > 0)) {
    return bad_argument("a list in the options has a count, but its pointer is null");
  }
  if (options_.extra_output_count > kMaxOutputs)
    return bad_argument("there are too many extra outputs");
  if (options_.row_fed && model_.inputs().size == 0)
    return bad_argument("the model has no input to feed");
  return {};
}

Status Compiler::select_signature() {
  if (options_.signature == nullptr) return {};
  if (kSmallCode && !kHasState) return {Code::kUnsupported, "this build can't choose a signature"};
  const Code code = model_.select_signature(options_.signature, &main_subgraph_, log_);
  TARN_TRY(model_.check_bounds());
  return code == Code::kOk ? Status{} : Status{code, log_.c_str()};
}

Status Compiler::too_small_to_plan(int32_t enough) {
  if (enough > kMaxBytes) return kTooLargeAnArena;
  report_.arena_bytes = report_.workspace_bytes = static_cast<size_t>(enough);
  log_.add("the arena of % bytes is too small even to plan in: try % bytes", memory_.bytes, enough);
  return {Code::kArenaTooSmall, log_.c_str()};
}

int32_t Compiler::lay_out_rooms() {
  header_.input_count = static_cast<Index>(model_.inputs().size);
  header_.output_count = static_cast<Index>(model_.outputs().size + options_.extra_output_count);
  header_.row_fed = options_.row_fed;
  header_.has_feed_step = feed_steps() != 0;
  header_.binds_inputs = options_.bind_inputs;
  header_.binds_outputs = options_.bind_outputs;
  const int32_t bindings_end =
      kBytes<Instance> + Instance::binding_count(header_) * kBytes<Pointer<uint8_t>>;
  header_.fast_memory_offset = has_fast_memory() ? bindings_end : 0;
  program_offset_ = bindings_end + (has_fast_memory() ? kBytes<FastMemory> : 0);

  // The limits on the counts keep all these offsets small.
  Offsets records;
  records.take<Program>(1);
  records.take<Port>(header_.input_count + header_.output_count);
  if (has_workers()) {
    program_offset_ += hook_bytes();
    records.take<uint8_t>(splits_bytes());
  }
  header_.values_offset = records.take<Value>(value_room_);
  const int32_t steps = step_room_ + feed_steps();
  header_.steps_offset = records.take<Step>(steps);
  header_.stages_offset = records.take<Stage>(steps);
  header_.tilings_offset = has_tiles() ? records.take<Tiling>(steps) : 0;
  if (kHasState) header_.variables_offset = records.take<Variable>(variable_room_);

  params_offset_ = records.end();

  const int32_t building = bytes_of<TensorState>(tensor_room_) + pool_room_ + kMaxParamsBytes;
  // The planner starts when the builder is done, so it has the same room.
  const int32_t planning = bytes_of<Node>(value_room_) + bytes_of<Buffer>(2 * value_room_);
  workspace_bytes_ = max(building, planning);
  // The room for aligning is always counted, so that a size works at every address.
  return alignment_ - 1 + program_offset_ + params_offset_ + workspace_bytes_;
}

Status Compiler::divide_memory() {
  const int32_t least = lay_out_rooms();
  const int32_t spare = static_cast<int32_t>(min<size_t>(memory_.bytes, kMaxBytes)) - least;
  const int32_t steps = step_room_ + feed_steps();
  if (spare < 0) {
    // The count of steps may still be a low guess, and the advice should serve at the first try.
    return too_small_to_plan(least + max(steps, operator_count_) * kMaxStepBytes);
  }
  const int32_t workspace_offset = params_offset_ + (spare & ~7);
  instance_ = reinterpret_cast<Instance*>(align_up(memory_.data, alignment_));
  uint8_t* const program = instance_->persistent(program_offset_);
  uint8_t* const room = program + workspace_offset;
  program_ = reinterpret_cast<Program*>(program);
  uint8_t* const pool = room + bytes_of<TensorState>(tensor_room_);
  workspace_ = {{reinterpret_cast<TensorState*>(room), tensor_room_},
                {pool, pool_room_},
                pool + pool_room_,
                {reinterpret_cast<Value*>(program + header_.values_offset), value_room_},
                {reinterpret_cast<Step*>(program + header_.steps_offset), steps},
                {params_offset_, workspace_offset},
                {}};
  if (kHasState) {
    workspace_.variables = {reinterpret_cast<Variable*>(program + header_.variables_offset),
                            variable_room_};
  }
  nodes_ = reinterpret_cast<Node*>(room);
  buffers_ = reinterpret_cast<Buffer*>(room + bytes_of<Node>(value_room_));
  return {};
}

Budget Compiler::budget_for(Strategy strategy) const {
  const bool is_fast = strategy <= Strategy::kLayers;
  const bool in_flash = is_ahead_of_time();
  Budget budget;
  budget.scratch_bytes = is_fast ? backend_->ample_scratch_bytes : backend_->tight_scratch_bytes;
  budget.row_scratch_bytes =
      has_tiles() ? min(budget.scratch_bytes, max_scratch_in(largest_bank_)) : budget.scratch_bytes;
  // On a device, weights that are repacked into flash cost no RAM in any plan.
  budget.pack_weights = (strategy == Strategy::kPacked || (in_flash && !is_host())) && !has_tiles();
  budget.keeps_tables = is_fast || needs_tables_ || in_flash;
  budget.is_for_speed = is_fast;
  budget.roomy = is_host();
  if (TARN_WORKERS) budget.patch_eighths = is_fast ? patch_eighths_ : 8;
  budget.small_code = in_flash && ahead_of_time_->small_code;
  return budget;
}

void Compiler::start_instance(const Budget& budget) {
  *program_ = header_;
  program_->keeps_tables = budget.keeps_tables;
  *instance_ = {};
  instance_->program = program_;
  instance_->constants = is_ahead_of_time() ? ahead_of_time_->constants : model_.data();
  if (FastMemory* const fast = instance_->fast_memory()) {
    declare_fast_memory(options_, alignment_, fast);
    for (uint8_t bank = 0; bank < kMaxFastBanks; ++bank) {
      if (fast->bank_bytes[bank] > fast->bank_bytes[program_->staging_bank]) {
        program_->staging_bank = bank;
      }
    }
  }
}

int64_t Compiler::lay_out_kept_tables(int64_t offset, int64_t end, int32_t largest) const {
  for (Step& step : writable(program_->steps())) {
    if (step.table_filler == kNoDispatchId || step.tables_space == Space::kPersistent) continue;
    const int64_t start = align_up(offset, backend_->alignment);
    const int32_t bytes = instance_->layout(step).table_bytes;
    if (TARN_STREAMING && (bytes > largest || start + bytes > end)) continue;
    step.tables = static_cast<int32_t>(start);
    step.tables_space = Space::kPersistent;
    offset = start + bytes;
  }
  return offset;
}

int64_t Compiler::lay_out_variables(int64_t offset) const {
  for (const Variable& variable : program_->variables()) {
    Value& value = writable(program_->values())[variable.value];
    offset = align_up(offset + (value.is_ring() ? kRingHeaderBytes : 0), backend_->alignment);
    value.offset = static_cast<int32_t>(offset);
    offset += variable.room_bytes;
  }
  return offset;
}

Status Compiler::build(Strategy strategy, const PlanInspector* inspector, int32_t* records_end) {
  for (;;) {
    TARN_TRY(divide_memory());
    const Budget budget = budget_for(strategy);
    start_instance(budget);
    GraphBuilder graph(model_, main_subgraph_, *program_, workspace_, ahead_of_time_);
    Importer importer(graph, *program_, options_, repertoire_, budget, inspector, log_);
    TARN_TRY(importer.build());
    const int32_t steps = graph.step_count() - feed_steps();
    if (graph.is_pool_full()) {
      if (pool_room_ > kMaxBytes / 4) return kTooLargeAnArena;
      pool_room_ = 2 * pool_room_ + 4 * kMaxFoldedBytes;
    } else if (graph.needs_more_variables()) {
      if (variable_room_ == kMaxVariables) return kTooManyVariables;
      variable_room_ = min(2 * variable_room_ + 2, kMaxVariables);
    } else if (graph.calls.is_full()) {
      tensor_room_ = count_all_tensors(model_);
    } else if (kHasState && graph.variables().size < variable_room_) {
      bytes_while_guessing_ = lay_out_rooms();
      variable_room_ = graph.variables().size;
      value_room_ = max(value_room_, graph.value_count());
      step_room_ = max(step_room_, steps);
    } else if (graph.value_count() > value_room_ || steps > step_room_) {
      value_room_ = graph.value_count();
      step_room_ = steps;
    } else if (!budget.keeps_tables && importer.misses_tables()) {
      needs_tables_ = true;
    } else {
      *records_end = finish_program(graph);
      return {};
    }
  }
}

TARN_OWN_FRAME int32_t Compiler::finish_program(GraphBuilder& graph) {
  program_->value_count = static_cast<Index>(graph.value_count());
  program_->step_count = static_cast<Index>(graph.step_count());
  // The limits on steps and operands keep these far below 1 GiB.
  const auto dispatch = static_cast<int32_t>(align_up(graph.params_end(), 8));
  const int32_t end = dispatch + graph.dispatch().bytes();
  if (end > workspace_.params.end) return program_offset_ + end;
  report_.program_bytes = static_cast<size_t>(graph.params_end());
  uint8_t* const table = instance_->persistent(program_offset_ + dispatch);
  graph.dispatch().move_to(table);
  instance_->dispatch = reinterpret_cast<Dispatch>(table);
  report_.dispatch_entries = graph.dispatch().bytes() / kDispatchEntryBytes;
  if (kHasState) program_->variable_count = static_cast<Index>(graph.variables().size);
  const bool skips_passes = is_ahead_of_time() && ahead_of_time_->skips_passes;
  if (kHasUint8Layers && graph.has_flips && !skips_passes) {
    features().uint8_layers->cancel_flips(this->graph());
  }
  if (is_ahead_of_time() && !skips_passes) run_host_passes(this->graph());
  if (graph.has_state() && !skips_passes && features().run_state_passes != nullptr) {
    features().run_state_passes(this->graph());
  }
  return program_offset_ + end;
}

int32_t Compiler::plan(Planner& planner, Strategy strategy, int64_t fixed_bytes,
                       int64_t free_bytes) const {
  if (!TARN_STREAMING) return planner.plan_layers();
  if (strategy == Strategy::kSmallest) {
    const int32_t bytes = planner.plan_smallest();
    return bytes < free_bytes ? planner.plan_within(static_cast<int32_t>(free_bytes)) : bytes;
  }
  if (strategy == Strategy::kWithinBudget) {
    return planner.plan_within(static_cast<int32_t>(static_cast<int64_t>(budget_) - fixed_bytes));
  }
  if (is_host()) return planner.plan_layers();
  // A compiled program has no records in RAM, so it can spare the tensor before a dense layer.
  return planner.plan_fused(/*into_weights=*/!is_ahead_of_time());
}

bool Compiler::is_too_large_to_try(int32_t to_plan, size_t useful_bytes) {
  const auto bytes = static_cast<size_t>(to_plan);
  if (is_ahead_of_time() || bytes <= memory_.bytes || bytes <= useful_bytes) return false;
  report_.arena_bytes = bytes;
  return true;
}

Status Compiler::attempt(Strategy strategy, size_t useful_bytes, const PlanInspector* inspector) {
  tiles_would_pay_ = false;
  if (TARN_WORKERS) is_committed_ = false;
  if ((has_tiles() || feed_steps() != 0) && is_too_large_to_try(lay_out_rooms(), useful_bytes))
    return {};
  int32_t records_end = 0;
  TARN_TRY(build(strategy, inspector, &records_end));
  // Some room for parameters always counts, so that one byte less still gets as far as this.
  int32_t to_plan =
      alignment_ - 1 + workspace_bytes_ + max(records_end, program_offset_ + params_offset_ + 8);
  if (kHasState) to_plan = max(to_plan, bytes_while_guessing_);
  if (records_end > program_offset_ + workspace_.params.end) {
    return is_too_large_to_try(to_plan, useful_bytes) ? Status{} : too_small_to_plan(to_plan);
  }
  lay_out_arena(strategy, records_end, to_plan);
  return {};
}

TARN_OWN_FRAME void Compiler::lay_out_arena(Strategy strategy, int32_t records_end,
                                            int32_t to_plan) {
  int64_t tables_end = records_end;
  if (is_ahead_of_time()) {
    // Only the instance is left in RAM, and no room to plan in.
    records_end = program_offset_;
    tables_end = records_end;
    to_plan = 0;
  } else if (program_->keeps_tables) {
    tables_end = lay_out_kept_tables(records_end, INT64_MAX, INT32_MAX);
  }
  const int64_t variables_offset = tables_end;
  if (kHasState) tables_end = lay_out_variables(tables_end);
  const int64_t state_bytes = tables_end - variables_offset;
  if (strategy == Strategy::kPacked && is_host() && !has_tiles()) {
    tables_end = align_up(tables_end, 8);
    program_->calls_offset = static_cast<int32_t>(tables_end);
    tables_end += program_->step_count * kCallBytes;
  }
  // Ahead of time, the arena space is a block of its own.
  const int32_t arena_alignment = is_ahead_of_time() ? 8 : alignment_;
  const int64_t fixed_bytes = alignment_ - 1 + align_up(tables_end, arena_alignment);
  const int64_t least = static_cast<int32_t>(max(static_cast<size_t>(to_plan), least_arena_bytes_));
  Planner planner(graph(), options_);
  const int32_t buffer_bytes = plan(planner, strategy, fixed_bytes, least - fixed_bytes);
  report_.arena_bytes =
      static_cast<size_t>(min<int64_t>(max(fixed_bytes + buffer_bytes, least), kMaxBytes + 1));
  // Every load starts with this attempt, so every plan needs the room that it takes to plan.
  if (least_arena_bytes_ == 0) least_arena_bytes_ = static_cast<size_t>(to_plan);
  if (has_fast_memory() && !has_tiles() && buffer_bytes != Planner::kTooLarge) {
    // Tiles rule out rings, and repacked weights, which save a compiled program about a quarter.
    const bool has_more_to_lose = (is_ahead_of_time() && !is_host()) || state_bytes != 0;
    tiles_would_pay_ =
        planner.would_tiles_save(*features().tiler, has_more_to_lose ? planner.work() / 4 : 0);
  }
  // What workers add is known only from a written plan, and an arena that is too small is told it.
  if (report_.arena_bytes <= (has_workers() ? size_t{kMaxBytes} : budget_)) {
    planner.commit(TARN_FAST_MEMORY ? features().tiler : nullptr);
    if (TARN_WORKERS) is_committed_ = true;
  }
  if (TARN_STREAMING && !program_->keeps_tables && report_.arena_bytes <= budget_) {
    // What the buffers leave of the room to plan in is free. Look-up tables save most for theirs.
    const int64_t end = (least - (alignment_ - 1) - buffer_bytes) & -alignment_;
    tables_end = lay_out_kept_tables(tables_end, end, kTableEntries);
    tables_end = lay_out_kept_tables(tables_end, end, INT32_MAX);
  }
  report_.record_bytes = static_cast<size_t>(records_end);
  report_.table_bytes = static_cast<size_t>(tables_end - records_end - state_bytes);
  if (kHasState) report_.state_bytes = static_cast<size_t>(state_bytes);
  report_.buffer_bytes = buffer_bytes;
  report_.alignment = alignment_;
  arena_offset_ = static_cast<int32_t>(align_up(tables_end, arena_alignment));
}

TARN_INLINE Status Compiler::attempt_with_extras(Strategy strategy, size_t useful_bytes) {
  constexpr bool kHasExtras = TARN_STREAMING + TARN_FAST_MEMORY > 0;
  if (!kHasExtras) return attempt(strategy, useful_bytes);
  extras_ = {};
  TARN_TRY(attempt(strategy, useful_bytes));
  useful_bytes = min(useful_bytes, budget_);
  if (TARN_STREAMING && options_.row_fed) {
    const size_t without = report_.arena_bytes;
    extras_.feed_step = true;
    TARN_TRY(attempt(strategy, min(without, useful_bytes)));
    extras_.feed_step = report_.arena_bytes < without;
    if (!extras_.feed_step) TARN_TRY(attempt(strategy, useful_bytes));
  }
  if (!TARN_FAST_MEMORY || !tiles_would_pay_) return {};
  extras_.tiles = true;
  return attempt(strategy, useful_bytes);
}

// Leaves the report with the size of the strategy that it chooses, or else of the smallest.
Status Compiler::choose_strategy(Plan plan, Strategy* strategy) {
  TARN_TRY(attempt_with_extras(*strategy = Strategy::kPacked));
  const size_t fastest = report_.arena_bytes;
  const Extras fastest_extras = extras_;
  if (plan == Plan::kSpeed) return {};
  if (plan == Plan::kFastestThatFits && fastest <= budget_) return {};

  TARN_TRY(attempt_with_extras(*strategy = Strategy::kSmallest, fastest));
  if (fastest <= report_.arena_bytes) {
    extras_ = fastest_extras;
    return attempt(*strategy = Strategy::kPacked, budget_);
  }
  if (plan == Plan::kMemory || report_.arena_bytes > budget_) return {};

  // A plan between the two ends may happen to be smaller than the "smallest".
  least_arena_bytes_ = report_.arena_bytes;
  TARN_TRY(attempt(*strategy = Strategy::kLayers, budget_));
  return report_.arena_bytes <= budget_ ? Status{} : attempt(*strategy = Strategy::kWithinBudget);
}

Status Compiler::compile(const void* model, size_t model_bytes, size_t budget,
                         const PlanInspector* inspector) {
  TARN_TRY(model_.open(model, model_bytes));
  TARN_TRY(select_signature());
  TARN_TRY(check_options());
  tensor_room_ = model_.tensor_count();
  operator_count_ = model_.operator_count();
  if (model_.inputs().size + operator_count_ > kMaxSteps) return kTooManySteps;
  step_room_ = guess_step_count(model_);
  value_room_ = model_.inputs().size + step_room_;
  if (model_.outputs().size > kMaxOutputs) return kTooManyOutputs;
  if (model_.tensor_count() > kMaxTensors) return kTooManyTensors;
  pool_room_ = operator_count_ * kBytes<Shape> / 8 * 8;
  budget_ = min<size_t>(budget, kMaxBytes);
  backend_ = repertoire_.backend;
  for (const Memory& bank : options_.fast_memory) {
    largest_bank_ = max(largest_bank_, static_cast<int32_t>(min<size_t>(bank.bytes, kMaxBytes)));
  }
  if (!TARN_FAST_MEMORY && largest_bank_ != 0) {
    return {Code::kUnsupported, "this build has no support for fast memory"};
  }
  if (!TARN_WORKERS && options_.workers != nullptr) {
    return {Code::kUnsupported, "this build has no support for workers"};
  }
  alignment_ = backend_->alignment;
  if (has_fast_memory()) {
    if (features().tiler == nullptr) {
      return {Code::kUnsupported, "fast memory needs tarn::op::kFastMemory among the operators"};
    }
    // Small banks can't spare the padding that a host's wide vectors would like.
    constexpr int32_t kMaxAlignmentInBanks = 16;
    alignment_ = max(static_cast<int32_t>(options_.cache_line_bytes),
                     alignment_ > kMaxAlignmentInBanks || is_host() ? int32_t{8} : alignment_);
  }

  if (has_workers()) return options_.workers->planner->compile(*this, budget, inspector);
  Strategy strategy{};
  TARN_TRY(choose_strategy(options_.plan, &strategy));
  TARN_TRY(check_fit(budget));
  return inspector == nullptr ? Status{} : attempt(strategy, SIZE_MAX, inspector);
}

}  // namespace tarn
