// `tarn run --sequence`: one inference for each step of the inputs, with the state carried on.
#pragma once

#include "run/classes.h"
#include "run/selection.h"

namespace tarn::cli {

void run_sequence(const Selection& selection, const Labels& labels, const Settings& settings,
                  const RunOptions& options);

}  // namespace tarn::cli
