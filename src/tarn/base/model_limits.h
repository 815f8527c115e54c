// How large a model may be, beyond kMaxRank and kMaxBytes. docs/reliability.md lists them all.
#pragma once

#include "tarn/base/status.h"

#define TARN_PAST_LIMIT(text) \
  { Code::kUnsupported, "the model is too large: " text }

namespace tarn {

constexpr int32_t kMaxSteps = 16000;
inline constexpr Status kTooManySteps TARN_PAST_LIMIT(
    "the limit is 16,000 operators and inputs, and an operator with many inputs or outputs counts "
    "once for each");

constexpr int32_t kMaxOperands = 200000;
inline constexpr Status kTooManyOperands
    TARN_PAST_LIMIT("the limit is 200,000 inputs and outputs for all its operators together");

constexpr int32_t kMaxTensors = 100000;
inline constexpr Status kTooManyTensors TARN_PAST_LIMIT("the limit is 100,000 tensors");

constexpr int32_t kMaxOutputs = 16000;
inline constexpr Status kTooManyOutputs TARN_PAST_LIMIT("the limit is 16,000 outputs");

constexpr int32_t kMaxVariables = 1000;
inline constexpr Status kTooManyVariables TARN_PAST_LIMIT("the limit is 1,000 variables");

constexpr int32_t kMaxSubgraphs = 1000;
inline constexpr Status kTooManySubgraphs TARN_PAST_LIMIT("the limit is 1,000 subgraphs");

constexpr int32_t kMaxNesting = 8;
inline constexpr Status kTooDeep TARN_PAST_LIMIT("the limit is 8 subgraphs inside each other");

// The turns that loops may take to work out initial values at load.
constexpr uint32_t kMaxInitialIterations = 10000;

inline constexpr Status kTooLargeAnArena TARN_PAST_LIMIT("its arena would pass the limit of 1 GiB");

}  // namespace tarn

#undef TARN_PAST_LIMIT
