#include "tarn/compiler/compiler.h"

#include "tarn/compiler/passes/passes.h"
#include "tarn/compiler/schedule/tiles.h"
#include "tarn/kernels/sequence/variables.h"
#include "tarn/runtime/fast_memory.h"

namespace tarn {
namespace {

// The most that one step's inputs, parameters and dispatch entries take, but for a custom
// operator's many inputs.
constexpr int32_t kMaxStepBytes =
    16 + kMaxParamsBytes + (kMaxMicroKernels + 1) * kDispatchEntryBytes;

// Hands out aligned offsets, one array after another.
class Offsets {
 public:
  template <class T>
  int32_t take(int32_t count) {
    const int32_t offset = end_;
    end_ += (count * kBytes<T> + 7) & ~7;
    return offset;
  }
  int32_t end() const { return end_; }

 private:
  int32_t end_ = 0;
};

}  // namespace

Status Compiler::check_options() const {
  const auto wrong = [](const char* message) { return Status{Code::kInvalidArgument, message}; };
  if (memory_.data == nullptr && memory_.bytes > 0) return wrong("the arena pointer is null");
  if (options_.plan > Plan::kMemory) return wrong("the plan is unknown");
  if (TARN_FAST_MEMORY) TARN_TRY(check_fast_memory(options_));
  if ((options_.operators == nullptr && options_.operator_count > 0) ||
      (options_.extra_outputs == nullptr && options_.extra_output_count > 0)) {
    return wrong("a list in the options has a count, but its pointer is null");
  }
  if (options_.extra_output_count > kMaxOutputs) return wrong("there are too many extra outputs");
  if (options_.row_fed && model_.inputs().size == 0) return wrong("the model has no input to feed");
  return {};
}

Status Compiler::select_signature() {
  if (options_.signature == nullptr) return {};
  if (kSmallCode && !kHasState) return {Code::kUnsupported, "this build can't choose a signature"};
  const Code code = model_.select_signature(options_.signature, &main_subgraph_, log_);
  TARN_TRY(model_.check_bounds());
  return code == Code::kOk ? Status{} : Status{code, log_.c_str()};
}

Status Compiler::too_small_to_plan(int64_t enough) {
  if (enough > kMaxBytes) return kTooLargeAnArena;
  report_.arena_bytes = report_.workspace_bytes = static_cast<size_t>(enough);
  log_.add("the arena of % bytes is too small even to plan in: try % bytes", memory_.bytes, enough);
  return {Code::kArenaTooSmall, log_.c_str()};
}

Status Compiler::divide_memory() {
  header_.input_count = static_cast<Index>(model_.inputs().size);
  header_.output_count = static_cast<Index>(model_.outputs().size + options_.extra_output_count);
  header_.row_fed = options_.row_fed;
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
  header_.values_offset = records.take<Value>(value_room_);
  header_.steps_offset = records.take<Step>(step_room_);
  header_.stages_offset = records.take<Stage>(step_room_);
  header_.tilings_offset = records.take<Tiling>(has_fast_memory() ? step_room_ : 0);
  if (kHasState) header_.variables_offset = records.take<Variable>(variable_room_);

  Offsets building;
  const int32_t tensors = building.take<TensorState>(tensor_room_);
  const int32_t constant_pool = building.take<uint8_t>(pool_room_);
  const int32_t params_slot = building.take<uint8_t>(kMaxParamsBytes);
  // The planner starts when the builder is done, so it has the same room.
  Offsets planning;
  const int32_t nodes = planning.take<Node>(value_room_);
  const int32_t buffers = planning.take<Buffer>(2 * value_room_);
  workspace_bytes_ = max(building.end(), planning.end());

  // The room for aligning is always counted, so that a size works at every address.
  const int32_t usable =
      static_cast<int32_t>(min<size_t>(memory_.bytes, kMaxBytes)) - (alignment_ - 1);
  const int32_t workspace_offset = (usable - workspace_bytes_ - program_offset_) & ~7;
  if (workspace_offset < records.end()) {
    return too_small_to_plan(alignment_ - 1 + program_offset_ + records.end() + workspace_bytes_ +
                             step_room_ * kMaxStepBytes);
  }
  instance_ = reinterpret_cast<Instance*>(align_up(memory_.data, alignment_));
  uint8_t* const program = instance_->persistent(program_offset_);
  uint8_t* const room = program + workspace_offset;
  program_ = reinterpret_cast<Program*>(program);
  workspace_ = {{reinterpret_cast<TensorState*>(room + tensors), tensor_room_},
                {room + constant_pool, pool_room_},
                room + params_slot,
                {reinterpret_cast<Value*>(program + header_.values_offset), value_room_},
                {reinterpret_cast<Step*>(program + header_.steps_offset), step_room_},
                {records.end(), workspace_offset},
                {}};
  if (kHasState) {
    workspace_.variables = {reinterpret_cast<Variable*>(program + header_.variables_offset),
                            variable_room_};
  }
  nodes_ = reinterpret_cast<Node*>(room + nodes);
  buffers_ = reinterpret_cast<Buffer*>(room + buffers);
  return {};
}

Budget Compiler::budget_for(Strategy strategy) const {
  const bool is_fast = strategy <= Strategy::kLayers;
  const bool in_flash = is_ahead_of_time();
  Budget budget;
  budget.scratch_bytes = is_fast ? backend_->ample_scratch_bytes : backend_->tight_scratch_bytes;
  if (has_fast_memory()) {
    budget.scratch_bytes = min(budget.scratch_bytes, max_scratch_in(largest_bank_));
  }
  // On a device, weights that are repacked into flash cost no RAM in any plan.
  budget.pack_weights =
      (strategy == Strategy::kPacked || (in_flash && !is_host())) && !has_fast_memory();
  budget.keeps_tables = is_fast || needs_tables_ || in_flash;
  budget.is_for_speed = is_fast;
  budget.roomy = is_host();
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

int64_t Compiler::lay_out_kept_tables(int64_t offset) const {
  for (Step& step : writable(program_->steps())) {
    if (step.table_filler == kNoDispatchId) continue;
    offset = align_up(offset, backend_->alignment);
    step.tables = static_cast<int32_t>(offset);
    step.tables_space = Space::kPersistent;
    offset += instance_->layout(step).table_bytes;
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

Status Compiler::build(Strategy strategy, const PlanInspector* inspector, int64_t* records_end) {
  for (;;) {
    const Budget budget = budget_for(strategy);
    start_instance(budget);
    GraphBuilder graph(model_, main_subgraph_, *program_, workspace_, ahead_of_time_);
    Importer importer(graph, *program_, options_, *backend_, budget, inspector, log_);
    TARN_TRY(importer.build());
    if (graph.is_pool_full()) {
      if (pool_room_ > kMaxBytes / 4) return kTooLargeAnArena;
      pool_room_ = 2 * pool_room_ + 4 * kMaxFoldedBytes;
    } else if (graph.needs_more_variables()) {
      if (variable_room_ == kMaxVariables) return kTooManyVariables;
      variable_room_ = min(2 * variable_room_ + 2, kMaxVariables);
    } else if (graph.calls.is_full()) {
      tensor_room_ = count_all_tensors(model_);
    } else if (kHasState && graph.variables().size < variable_room_) {
      variable_room_ = graph.variables().size;
      value_room_ = max(value_room_, graph.value_count());
      step_room_ = max(step_room_, graph.step_count());
    } else if (graph.value_count() > value_room_ || graph.step_count() > step_room_) {
      value_room_ = graph.value_count();
      step_room_ = graph.step_count();
    } else if (!budget.keeps_tables && importer.misses_tables()) {
      needs_tables_ = true;
    } else {
      program_->value_count = static_cast<Index>(graph.value_count());
      program_->step_count = static_cast<Index>(graph.step_count());
      const int64_t dispatch = align_up(graph.params_end(), 8);
      const int64_t end = dispatch + graph.dispatch().bytes();
      *records_end = program_offset_ + end;
      if (end > workspace_.params.end) return {};
      report_.program_bytes = static_cast<size_t>(graph.params_end());
      uint8_t* const table =
          instance_->persistent(static_cast<int32_t>(program_offset_ + dispatch));
      graph.dispatch().move_to(table);
      instance_->dispatch = reinterpret_cast<Dispatch>(table);
      report_.dispatch_entries = graph.dispatch().bytes() / kDispatchEntryBytes;
      if (kHasState) program_->variable_count = static_cast<Index>(graph.variables().size);
      const bool skips_passes = is_ahead_of_time() && ahead_of_time_->skips_passes;
      if (kHasUint8Layers && graph.has_flips && !skips_passes) cancel_flips(this->graph());
      if (is_ahead_of_time() && !skips_passes) run_host_passes(this->graph());
      if (graph.has_state() && !skips_passes) {
        run_passes(this->graph());
      }
      return {};
    }
    TARN_TRY(divide_memory());
  }
}

int32_t Compiler::plan(Planner& planner, Strategy strategy, int64_t fixed_bytes) const {
  if (!TARN_STREAMING) return planner.plan_layers();
  if (strategy == Strategy::kSmallest) return planner.plan_smallest();
  if (strategy == Strategy::kWithinBudget) {
    return planner.plan_within(static_cast<int32_t>(static_cast<int64_t>(budget_) - fixed_bytes));
  }
  if (is_host() || has_fast_memory()) return planner.plan_layers();
  // A compiled program has no records in RAM, so it can spare the tensor before a dense layer.
  return planner.plan_fused(/*into_weights=*/!is_ahead_of_time());
}

Status Compiler::attempt(Strategy strategy, size_t useful_bytes, const PlanInspector* inspector) {
  int64_t records_end = 0;
  TARN_TRY(build(strategy, inspector, &records_end));
  // Some room for parameters always counts, so that one byte less still gets as far as this.
  int64_t to_plan = alignment_ - 1 + workspace_bytes_ +
                    max<int64_t>(records_end, program_offset_ + workspace_.params.begin + 8);
  if (records_end > program_offset_ + workspace_.params.end) {
    if (is_ahead_of_time() || static_cast<uint64_t>(to_plan) <= useful_bytes) {
      return too_small_to_plan(to_plan);
    }
    report_.arena_bytes = static_cast<size_t>(min<int64_t>(to_plan, kMaxBytes + 1));
    return {};
  }

  int64_t tables_end = records_end;
  if (is_ahead_of_time()) {
    // Only the instance is left in RAM, and no room to plan in.
    tables_end = records_end = program_offset_;
    to_plan = 0;
  } else if (program_->keeps_tables) {
    tables_end = lay_out_kept_tables(records_end);
  }
  const int64_t variables_offset = tables_end;
  if (kHasState) tables_end = lay_out_variables(tables_end);
  const int64_t state_bytes = tables_end - variables_offset;
  if (strategy == Strategy::kPacked && is_host() && !has_fast_memory()) {
    tables_end = align_up(tables_end, 8);
    program_->calls_offset = static_cast<int32_t>(tables_end);
    tables_end += program_->step_count * kCallBytes;
  }
  // Ahead of time, the arena space is a block of its own.
  const int64_t arena_offset = align_up(tables_end, is_ahead_of_time() ? 8 : alignment_);
  const int64_t fixed_bytes = alignment_ - 1 + arena_offset;
  Planner planner(graph(), static_cast<int32_t>(options_.cache_line_bytes));
  const int32_t buffer_bytes = plan(planner, strategy, fixed_bytes);
  const int64_t arena_bytes = min<int64_t>(max(fixed_bytes + buffer_bytes, to_plan), kMaxBytes + 1);
  report_.arena_bytes = max(static_cast<size_t>(arena_bytes), least_arena_bytes_);
  // Every load starts with this strategy, so every plan needs the room that it takes to plan.
  if (strategy == Strategy::kPacked) {
    least_arena_bytes_ = static_cast<size_t>(to_plan);
  }
  report_.record_bytes = static_cast<size_t>(records_end);
  report_.table_bytes = static_cast<size_t>(tables_end - records_end - state_bytes);
  if (kHasState) report_.state_bytes = static_cast<size_t>(state_bytes);
  report_.buffer_bytes = buffer_bytes;
  report_.alignment = alignment_;
  arena_offset_ = static_cast<int32_t>(arena_offset);
  if (report_.arena_bytes <= budget_) planner.commit();
  return {};
}

// Leaves the report with the size of the strategy that it chooses, or else of the smallest.
Status Compiler::choose_strategy(Strategy* strategy) {
  TARN_TRY(attempt(*strategy = Strategy::kPacked));
  const size_t fastest = report_.arena_bytes;
  if (options_.plan == Plan::kSpeed) return {};
  if (options_.plan == Plan::kFastestThatFits && fastest <= budget_) return {};

  TARN_TRY(attempt(*strategy = Strategy::kSmallest, fastest));
  if (fastest < report_.arena_bytes) return attempt(*strategy = Strategy::kPacked);
  if (options_.plan == Plan::kMemory || report_.arena_bytes > budget_) return {};

  // A plan between the two ends may happen to be smaller than the "smallest".
  least_arena_bytes_ = report_.arena_bytes;
  TARN_TRY(attempt(*strategy = Strategy::kLayers, budget_));
  if (report_.arena_bytes > budget_) TARN_TRY(attempt(*strategy = Strategy::kWithinBudget));
  return {};
}

Status Compiler::compile(const void* model, size_t model_bytes, size_t budget,
                         const PlanInspector* inspector) {
  TARN_TRY(model_.open(model, model_bytes));
  TARN_TRY(select_signature());
  TARN_TRY(check_options());
  tensor_room_ = model_.tensor_count();
  // Most operators are one step with one output, and some shapes change.
  value_room_ = model_.inputs().size + model_.operator_count();
  step_room_ = model_.operator_count() + (options_.row_fed ? 1 : 0);
  if (value_room_ > kMaxSteps) return kTooManySteps;
  if (model_.outputs().size > kMaxOutputs) return kTooManyOutputs;
  if (model_.tensor_count() > kMaxTensors) return kTooManyTensors;
  pool_room_ = model_.operator_count() * kBytes<Shape> / 8 * 8;
  budget_ = min<size_t>(budget, kMaxBytes);
  backend_ = options_.backend != nullptr ? options_.backend : &fastest_backend();
  for (const Memory& bank : options_.fast_memory) {
    largest_bank_ = max(largest_bank_, static_cast<int32_t>(min<size_t>(bank.bytes, kMaxBytes)));
  }
  if (!TARN_FAST_MEMORY && largest_bank_ != 0) {
    return {Code::kUnsupported, "this build has no support for fast memory"};
  }
  alignment_ = backend_->alignment;
  if (has_fast_memory()) {
    // Small banks can't spare the padding that a host's wide vectors would like.
    constexpr int32_t kMaxAlignmentInBanks = 16;
    alignment_ = max(static_cast<int32_t>(options_.cache_line_bytes),
                     alignment_ > kMaxAlignmentInBanks || is_host() ? int32_t{8} : alignment_);
  }
  TARN_TRY(divide_memory());

  Strategy strategy{};
  TARN_TRY(choose_strategy(&strategy));
  if (report_.arena_bytes > static_cast<size_t>(kMaxBytes)) return kTooLargeAnArena;
  if (report_.arena_bytes > budget_) {
    log_.add("the arena is too small: it has % bytes, and % needs %", budget,
             options_.plan == Plan::kSpeed ? "the speed plan" : "the smallest plan",
             report_.arena_bytes);
    return {Code::kArenaTooSmall, log_.c_str()};
  }
  return inspector == nullptr ? Status{} : attempt(strategy, SIZE_MAX, inspector);
}

}  // namespace tarn
