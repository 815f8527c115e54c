#pragma once

#include "run/classes.h"
#include "run/selection.h"

namespace tarn::cli {

// Runs every file below the one input, and reports the accuracy if sub-folders name the classes.
void run_folder(const Selection& selection, const Labels& labels, const RunOptions& options);

}  // namespace tarn::cli
