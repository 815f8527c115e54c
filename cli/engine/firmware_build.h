// Builds firmware from Tarn's sources. The makefiles in boards/ know how.
#pragma once

#include <filesystem>

#include "export/compiled_folder.h"

namespace tarn::cli {

enum class Optimization : uint8_t { kSpeed, kSize };  // -O2 and -Os.

// What an exported folder is built with, unless its user says otherwise.
inline Optimization optimization_of(const Settings& settings) {
  return settings.small_code ? Optimization::kSize : Optimization::kSpeed;
}

// Brings the runner up to date, once for each command, and returns its folder.
std::filesystem::path build_runner(const Settings& settings);

// Brings the QEMU plug-in that traces the firmware up to date, and returns its path.
std::filesystem::path build_trace_plugin(const std::string& target);

// Why the plug-in of this name in boards/plugins couldn't be built or loaded for the firmware in
// `folder`. It is empty if the plug-in works, or was never wanted.
std::string why_no_plugin(const std::filesystem::path& folder, const char* name);

// The flash that firmware takes, apart from its model, with `config` as its tarn_config.h.
size_t measure_code(const Settings& settings, Optimization level, const std::string& config);

// All the flash that firmware takes with a compiled model, which must have the name "model".
size_t measure_compiled(const Settings& settings, Optimization level, const CompiledFolder& model);

}  // namespace tarn::cli
