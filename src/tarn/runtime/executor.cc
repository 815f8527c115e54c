#include "tarn/runtime/executor.h"

#include "tarn/kernels/sequence/variables.h"
#include "tarn/runtime/append.h"

namespace tarn {
namespace {

// Nothing that has a view is a ring.
TARN_NOINLINE void set_part_view(View& view, Instance& instance, Source source,
                                 const Extent& extent, int32_t element_bytes) {
  const Value& value = instance.program->values().data[source.index()];
  view = View::of(instance.address(value.space, value.offset), extent.whole(), element_bytes);
  view.line_buffer_rows = value.line_buffer_rows;
  if (view.line_buffer_rows == 0) {
    view.data += source.view_offset();
  } else {
    view.first_row = -(source.view_offset() / view.row_stride);
  }
}

TARN_INLINE_FOR_SPEED void set_view(View& view, Instance& instance, const Value* values,
                                    Source source, const Extent& extent, int32_t element_bytes) {
  if (!source.is_value()) {
    view = View::of(instance.constants + source.constant_offset(), extent.whole(), element_bytes);
    return;
  }
  if (__builtin_expect(source.is_view(), 0))
    return set_part_view(view, instance, source, extent, element_bytes);
  const Value& value = values[source.index()];
  view = View::of(instance.address(value.space, value.offset), extent.whole(), element_bytes);
  view.line_buffer_rows = value.line_buffer_rows;
  if (value.is_ring()) view.first_row = -oldest_slot(view.data);
}

// For a kernel that takes addresses, and not views.
TARN_NOINLINE void list_addresses(Instance& instance, const Step& step, uint8_t* scratch) {
  const Span<const Source> inputs = instance.program->inputs(step);
  for (int32_t i = 0; i < inputs.size + step.output_count; ++i) {
    const Source source =
        i < inputs.size ? inputs[i] : Source::value(step.first_output + i - inputs.size);
    store<void*>(scratch, i, instance.address(source));
  }
}

TARN_INLINE Status run_layer(Inference& inference, int32_t index, const Step& step) {
  Instance& instance = inference.instance;
  inference.begin(step);
  if (!kSmallCode && instance.program->calls_offset != 0) {
    // A call is left empty if the step needs more than its operands hold.
    const Call& call = instance.calls()[index];
    if (!call.work.region.empty()) return inference.run(call.operands, call.work);
  }
  const Layout layout = instance.layout(step);
  inference.set_operands(layout);
  if (layout.takes_addresses()) list_addresses(instance, step, inference.operands.scratch);
  return inference.run(inference.operands, layout.whole());
}

TARN_NOINLINE void fill_temporary_tables(Inference& inference, const Stage& stage) {
  const Step* const steps = inference.instance.program->steps().data + stage.first_step;
  for (const Step& step : Span<const Step>{steps, stage.step_count}) {
    if (step.table_filler == kNoDispatchId || step.tables_space == Space::kPersistent) continue;
    inference.begin(step);
    fill_tables(inference.instance, step);
  }
}

TARN_NOINLINE bool feed_whole_input(Instance& instance, const Callbacks& callbacks) {
  const Port& port = instance.program->ports().data[0];
  const int32_t rows = extent_of(port.shape()).rows;
  const int32_t bytes = port.bytes();
  uint8_t* const input = instance.address(port.source);
  if (callbacks.on_operator != nullptr) callbacks.on_operator(callbacks.context, -1);
  for (int32_t row = 0; bytes != 0 && row < rows; ++row) {
    if (!callbacks.feed_row(callbacks.context, row, input + bytes / rows * row, bytes / rows))
      return false;
  }
  return true;
}

// Outputs that are constants, views, inputs or repeats have no step to write their buffers.
TARN_NOINLINE void copy_bound_outputs(Instance& instance) {
  const Span<const Port> ports = instance.program->ports();
  for (int32_t i = instance.program->input_count; i < ports.size; ++i) {
    const uint8_t* const from = instance.address(ports[i].source);
    uint8_t* const to = instance.bindings()[i];
    if (from != to && ports[i].bytes() > 0) memcpy(to, from, ports[i].bytes());
  }
}

TARN_NOINLINE Status run_append(Inference& inference, const Stage& stage) {
  inference.begin(inference.instance.program->steps().data[stage.first_step]);
  if (Inference::is_cancelled(inference.callbacks)) return kCancelled;
  append(inference.instance, *inference.step);
  return {};
}

// Moves `next` to the jump's target, if it is taken.
TARN_NOINLINE Status jump(Inference& inference, const Stage& stage, int32_t* next) {
  Instance& instance = inference.instance;
  if (stage.kind == StageKind::kJumpIfFalse) {
    if (*instance.address(Source::value(stage.condition)) != 0) return {};
  } else if (stage.target < *next) {
    // A loop may have no step that would ask.
    if (Inference::is_cancelled(inference.callbacks)) return kCancelled;
    ++inference.iterations;
    if (inference.is_past_limit()) {
      inference.step = &instance.program->steps()[stage.first_step];
      return {Code::kCancelled, "the loop has passed the limit on iterations"};
    }
  }
  TARN_ASSERT(stage.target >= 0 && stage.target <= instance.program->stage_count);
  *next = stage.target;
  return {};
}

TARN_INLINE Status run_stages(Inference& inference, Range range) {
  Instance& instance = inference.instance;
  const Program& program = *instance.program;
  const Span<const Stage> stages = program.stages();
  for (int32_t next = range.begin; next < range.end;) {
    const Stage& stage = stages[next++];
    if (kHasState && stage.kind >= StageKind::kAppend) {
      int32_t target = next;
      TARN_TRY(stage.kind == StageKind::kAppend ? run_append(inference, stage)
                                                : jump(inference, stage, &target));
      next = target;
      continue;
    }
    if (!program.keeps_tables) fill_temporary_tables(inference, stage);
    if (stage.kind == StageKind::kLayer || !kHasSchedules) {
      TARN_TRY(run_layer(inference, stage.first_step, program.steps()[stage.first_step]));
    } else {
      const Schedules& schedules = *instance.schedules;
      const auto run = stage.kind == StageKind::kRows ? schedules.run_rows : schedules.run_step;
      TARN_ASSERT(run != nullptr);
      TARN_TRY(run(inference, stage));
    }
  }
  return {};
}

}  // namespace

void Inference::set_operands(const Layout& layout) {
  const Step& s = *step;
  const Program& program = *instance.program;
  const Value* const values = program.values().data;
  const Source* const inputs = program.inputs(s).data;
  TARN_ASSERT(layout.input_count == s.input_count);
  const int32_t view_count =
      layout.takes_addresses() ? 0 : min<int32_t>(s.input_count, kMaxInputViews);
  for (int32_t i = 0; i < view_count; ++i) {
    set_view(operands.inputs[i], instance, values, inputs[i], layout.inputs[i], s.input_bytes[i]);
  }
  const Value& output = values[s.first_output];
  operands.output = View::of(instance.address(output.space, output.offset), layout.output.whole(),
                             output.element_bytes);
  operands.output.line_buffer_rows = output.line_buffer_rows;
  operands.micro_kernels = instance.dispatch + s.kernel + 1;
  operands.tables = instance.address(s.tables_space, s.tables);
  operands.scratch = instance.address(s.scratch_space, s.scratch);
  operands.accumulators = nullptr;
}

void fill_tables(Instance& instance, const Step& step) {
  if (step.table_filler == kNoDispatchId) return;
  const Program& program = *instance.program;
  const Dispatch entry = instance.dispatch + step.table_filler;
  const bool has_weights = step.input_count >= 2 && !program.inputs(step)[1].is_value();
  const uint8_t* const weights =
      has_weights ? instance.constants + program.inputs(step)[1].constant_offset() : nullptr;
  static_cast<const TableFiller*>(entry[0])->fill(
      {program.at(step.params), entry[1], instance.constants, weights},
      instance.address(step.tables_space, step.tables));
}

void prepare_calls(Instance& instance) {
  const Program& program = *instance.program;
  if (kSmallCode || program.calls_offset == 0) return;
  const Callbacks none;
  Inference inference(instance, none);
  inference.operands.callbacks = nullptr;
  for (int32_t index = 0; index < program.step_count; ++index) {
    inference.step = &program.steps()[index];
    const Layout layout = instance.layout(*inference.step);
    inference.set_operands(layout);
    // Feeding needs each inference's own callbacks, a list of addresses doesn't last, and a ring
    // turns.
    bool lasts = !(program.has_feed_step && index == 0) && !layout.takes_addresses();
    for (const Source input : program.inputs(*inference.step)) {
      lasts = lasts && !(input.is_value() && program.values()[input.index()].is_ring());
    }
    instance.calls()[index] = {inference.operands, lasts ? layout.whole() : Work{}};
  }
}

Status execute(Instance& instance, Purpose purpose, const Callbacks& callbacks,
               int32_t* failed_operator) {
  if (FastMemory* const fast = instance.fast_memory()) fast->bytes_moved = 0;
  const Program& program = *instance.program;
  const bool initializes = kHasSubgraphs && purpose == Purpose::kInitialValues;
  if (program.row_fed && !program.has_feed_step && !initializes &&
      !feed_whole_input(instance, callbacks)) {
    return kCancelled;
  }
  Inference inference(instance, callbacks);
  const Status status =
      run_stages(inference, initializes ? program.initial_stages() : program.inference_stages());
  if (!status.ok()) {
    const bool is_callers_wish = status.code() == Code::kCancelled && !inference.is_past_limit();
    *failed_operator = is_callers_wish ? -1 : inference.step->operator_index;
  } else if (program.binds_outputs && !initializes) {
    copy_bound_outputs(instance);
  }
  return status;
}

}  // namespace tarn
