#pragma once

#include "support/files.h"

namespace tarn::cli {

// The library for a device, to go in tarn/ beside a tarn_config.h. Its files include each other by
// relative paths, so they compile with no include path.
std::vector<OutputFile> library_sources();

}  // namespace tarn::cli
