// Compares a back end's micro-kernels with the portable ones, and keeps the score. The self-check
// and the boards' kernel tests are both this, with different memory and effort.
#pragma once

#include "tarn/check/reference.h"
#include "tarn/check/trial.h"

namespace tarn::check {

constexpr Lane kLanes[] = {Lane::kF32, Lane::kI8,  Lane::kU8,   Lane::kI16,   Lane::kI32,
                           Lane::kI64, Lane::kF64, Lane::kI128, Lane::kScaled};

const char* name_of(FoldOp op);

struct LoopName {
  const char* family;
  const char* operation;
  Lane from;
  Lane to;
};

// How many trials each micro-kernel gets, and about how many instructions one may take.
struct Effort {
  int32_t trials;
  int32_t instructions;
  // For matrix products and depthwise convolutions, which have more paths.
  int32_t weighted_trials;
  int32_t weighted_instructions;
  int32_t guard_bytes;
};

class Suite {
 public:
  // Is given a line about each micro-kernel.
  using Report = void (*)(bool passed, const char* line);

  // `memory` has some KB at least. Without `report`, the first failure ends the suite.
  Suite(Memory memory, const Effort& effort, Report report = nullptr);

  // Checks what a model would run: for each kind, the first offer along the chain of fallbacks.
  void check_chain(const Backend& backend) { check_backends(backend, &portable_backend()); }
  // Checks all that one back end offers, and nothing of its fallbacks.
  void check_alone(const Backend& backend) { check_backends(backend, backend.fallback); }

  int32_t passed() const { return passed_; }
  int32_t failed() const { return failed_; }
  // After a failure with no `report`. It lies in the suite's memory.
  const char* message() const { return message_; }

  // ---- For the families of micro-kernels ----

  // Null if none of the back ends being checked has this kind.
  template <class Loops, class Kind>
  const Loops* select(Offer<Loops> (*Backend::*family)(const Kind&), const Kind& kind) {
    for (const Backend* at = first_; at != end_ && at != nullptr; at = at->fallback) {
      const Loops* const loops = at->*family == nullptr ? nullptr : (at->*family)(kind).loops;
      if (loops == nullptr) continue;
      selected_ = at;
      return loops;
    }
    return nullptr;
  }

  // Tests the micro-kernel that was last selected. `call_both` makes up a call, and returns false
  // if the back end or the trial declines it. The first trial that differs ends the test.
  template <class CallBoth>
  void check(const LoopName& name, const CallBoth& call_both) {
    run_trials(name, effort_.trials, effort_.instructions, call<CallBoth>, &call_both);
  }
  template <class CallBoth>
  void check_weighted(const LoopName& name, const CallBoth& call_both) {
    const int32_t rounds = name.from == Lane::kI8 ? 2 : 1;  // Most models are int8.
    run_trials(name, rounds * effort_.weighted_trials, effort_.weighted_instructions,
               call<CallBoth>, &call_both);
  }

 private:
  using Call = bool (*)(const void* call_both, Trial&);
  template <class CallBoth>
  static bool call(const void* call_both, Trial& trial) {
    return (*static_cast<const CallBoth*>(call_both))(trial);
  }

  void check_backends(const Backend& first, const Backend* end);
  void run_trials(const LoopName& name, int32_t trials, int32_t instructions, Call attempt,
                  const void* call_both);
  Text start_message(const LoopName& name);

  Effort effort_;
  Report report_;
  char* message_;
  Bounds bounds_;
  const Backend* first_ = nullptr;
  const Backend* end_ = nullptr;
  const Backend* selected_ = nullptr;
  int32_t passed_ = 0;
  int32_t failed_ = 0;
};

void check_folds(Suite& suite);
void check_maps(Suite& suite);
void check_searches(Suite& suite);
void check_unaries(Suite& suite);
void check_binaries(Suite& suite);
void check_matmuls(Suite& suite);
void check_winograd(Suite& suite);
void check_depthwise(Suite& suite);
void check_signals(Suite& suite);

}  // namespace tarn::check
