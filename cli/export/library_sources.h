// Copies of the library's sources for an exported folder, to go in tarn/ beside a tarn_config.h.
// They include each other by relative paths, so they compile with no include path.
#pragma once

#include <set>

#include "support/files.h"

namespace tarn::cli {

// Paths as the library's own includes have them, as in "tarn/base/status.h".
using SourcePaths = std::set<std::string>;

// All of the library that a device can use.
SourcePaths whole_library();

// The `roots`, what they include, and the source file of each header's name, over and over.
SourcePaths sources_needed_by(const SourcePaths& roots);

// With the licence. Headers get include guards, so that copies in two folders count as one.
std::vector<OutputFile> copy_sources(const SourcePaths& paths);

// The ready hooks for more cores.
std::vector<OutputFile> copy_worker_hooks();

// For a back end whose sources are not among them.
[[noreturn]] void refuse_highway(const std::string& backend);

}  // namespace tarn::cli
