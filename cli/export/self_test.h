#pragma once

#include "commands.h"
#include "support/templates.h"

namespace tarn::cli {

// Runs the model with the portable back end, and gives the fields of the self-test's template.
Fields make_self_test(const Settings& settings, const ExportOptions& options);

}  // namespace tarn::cli
