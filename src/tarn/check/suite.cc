#include "tarn/check/suite.h"

namespace tarn::check {
namespace {

constexpr int32_t kMessageBytes = 512;

const char* name_of(Lane lane) {
  constexpr const char* kNames[] = {"float32", "int8",    "uint8",  "int16", "int32",
                                    "int64",   "float64", "int128", "scaled"};
  return kNames[static_cast<int>(lane)];
}

// A micro-kernel's trials follow from its name, so adding another leaves them as they were.
uint32_t first_seed(const LoopName& name) {
  uint32_t hash = static_cast<uint32_t>(name.from) * 16 + static_cast<uint32_t>(name.to);
  for (const char* c = name.family; *c != '\0'; ++c) hash = hash * 131 + *c;
  for (const char* c = name.operation; *c != '\0'; ++c) hash = hash * 131 + *c;
  return hash * 0x01000193U;
}

}  // namespace

const char* name_of(FoldOp op) {
  constexpr const char* kNames[] = {"max", "min", "sum", "squares", "product"};
  return kNames[static_cast<int>(op)];
}

// The trials get as much wherever the memory lies, so they are the same trials.
Suite::Suite(Memory memory, const Effort& effort, Report report)
    : effort_(effort),
      report_(report),
      message_(static_cast<char*>(memory.data)),
      bounds_{{align_up(message_ + kMessageBytes, kTrialAlignment),
               memory.bytes - kMessageBytes - kTrialAlignment},
              effort.guard_bytes,
              0} {}

void Suite::check_backends(const Backend& first, const Backend* end) {
  first_ = &first;
  end_ = end;
  check_matmuls(*this);
  check_winograd(*this);
  check_depthwise(*this);
  check_binaries(*this);
  check_folds(*this);
  check_maps(*this);
  check_searches(*this);
  check_unaries(*this);
  check_signals(*this);
}

Text Suite::start_message(const LoopName& name) {
  Text text(message_, kMessageBytes);
  text.add("the % back end's % %, % to %,", selected_->name, name.family, name.operation,
           name_of(name.from), name_of(name.to));
  return text;
}

void Suite::run_trials(const LoopName& name, int32_t trials, int32_t instructions, Call attempt,
                       const void* call_both) {
  if (failed_ != 0 && report_ == nullptr) return;
  bounds_.instructions = instructions;
  enum class Outcome : uint8_t { kDeclined, kAgrees, kDiffers };
  const uint32_t seed = first_seed(name);
  const auto run = [&](int32_t number, int32_t attempts, Text* notes) TARN_NOINLINE {
    Trial trial(bounds_, seed + number * kAttempts + attempts, number, attempts, notes);
    if (!attempt(call_both, trial)) return Outcome::kDeclined;
    return trial.outputs_agree() ? Outcome::kAgrees : Outcome::kDiffers;
  };

  int32_t made = 0;
  for (int32_t number = 0; number < trials; ++number) {
    for (int32_t attempts = 0; attempts < kAttempts; ++attempts) {
      const Outcome outcome = run(number, attempts, nullptr);
      if (outcome == Outcome::kDeclined) continue;
      if (outcome == Outcome::kAgrees) {
        ++made;
        break;
      }
      // Notes cost more than many a trial, so only one that differs is run again for them.
      ++failed_;
      Text text = start_message(name);
      text.add(" differs from the portable one in trial %:", number);
      if (run(number, attempts, &text) != Outcome::kDiffers) text.add(" -> but not when repeated");
      if (report_ != nullptr) report_(false, message_);
      return;
    }
  }
  if (made == 0) return;
  ++passed_;
  if (report_ != nullptr)
    report_(true, start_message(name).add(" agrees in % trials", made).c_str());
}

}  // namespace tarn::check
