// An output over the steps of a sequence, on the terminal.
#pragma once

#include "commands.h"
#include "inputs/inputs.h"
#include "run/classes.h"

namespace tarn::cli {

struct Timeline {
  const TensorInfo& tensor;  // Of one step.
  const Bytes& data;         // Of them all.
  const Sequence& sequence;
  const Labels& labels;
};

// Scores from 0 to 1 are drawn, and the moments of detection follow. Other values are listed.
void print_timeline(const Timeline& timeline, const DetectionOptions& options);

}  // namespace tarn::cli
