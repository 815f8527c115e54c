// Walks a program's stages. Only the runtime moves memory.
#pragma once

#include "tarn/runtime/instance.h"

namespace tarn {

// Which of a program's stages to run.
enum class Purpose : uint8_t { kInference, kInitialValues };

// A failure within an operator also gives that operator's index, and others -1.
Status execute(Instance& instance, Purpose purpose, const Callbacks& callbacks,
               int32_t* failed_operator);

// Writes a step's tables where the program has them. A step may have none.
void fill_tables(Instance& instance, const Step& step);

// Brings the calls that an instance keeps up to date with where its tensors are bound.
void prepare_calls(Instance& instance);

// An inference that is under way, as the schedules see it.
struct Inference {
  Instance& instance;
  const Callbacks& callbacks;
  const Step* step = nullptr;  // The one that is running.
  int64_t iterations;          // Of all its loops so far.
  // Of that step, once `set_operands` has been called. The union spares a call to memset until
  // then.
  union {
    Operands operands;
  };

  Inference(Instance& running, const Callbacks& callers) : instance(running), callbacks(callers) {
    operands.constants = running.constants;
    operands.callbacks = &callers;
    if (kHasState) iterations = 0;
  }

  bool is_past_limit() const {
    return kHasState && callbacks.max_iterations != 0 && iterations > callbacks.max_iterations;
  }

  // Makes `next` the step that is running, and tells a profiler so.
  TARN_INLINE void begin(const Step& next) {
    step = &next;
    if (callbacks.on_operator != nullptr) {
      callbacks.on_operator(callbacks.context, next.operator_index);
    }
  }

  // Points the operands at the step's tensors, where the plan put them.
  void set_operands(const Layout& layout);

  // Asks the caller whether to go on, then runs the step's kernel.
  TARN_INLINE_FOR_SPEED Status run(const Operands& with, const Work& work) const {
    if (is_cancelled(callbacks)) return kCancelled;
    return instance.kernel(*step).run(instance.program->at(step->params), with, work);
  }

  TARN_INLINE static bool is_cancelled(const Callbacks& callbacks) {
    return callbacks.keep_going != nullptr && !callbacks.keep_going(callbacks.context);
  }
};

}  // namespace tarn
