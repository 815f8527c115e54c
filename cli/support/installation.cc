#include "support/installation.h"

#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include <cstdlib>

#include "support/common.h"

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;

fs::path program_folder() {
  char link[4096] = "/proc/self/exe";
#ifdef __APPLE__
  uint32_t room = sizeof link;
  _NSGetExecutablePath(link, &room);
#endif
  std::error_code error;
  const fs::path program = fs::canonical(link, error);
  return error ? fs::path(TARN_PROGRAM_DIR) : program.parent_path();
}

fs::path installed_sources() { return program_folder().parent_path() / "share/tarn"; }

bool holds_sources(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "src/tarn/interpreter.h", ignored);
}

fs::path cache_folder() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return fs::path(value == nullptr ? "" : value);
  };
  if (variable("XDG_CACHE_HOME").is_absolute()) return variable("XDG_CACHE_HOME");
  if (variable("HOME").is_absolute()) return variable("HOME") / ".cache";
  refuse("there is no folder to build firmware in: set XDG_CACHE_HOME or HOME");
}

// Installers keep files' old dates, so make alone can't tell one installation from the next.
std::string identity_of(const fs::path& sources) {
  size_t identity = 0;
  for (const char* part : {"src", "boards"}) {
    for (const auto& entry : fs::recursive_directory_iterator(sources / part)) {
      if (!entry.is_regular_file()) continue;
      identity += std::hash<std::string>{}(
          fmt::format("{} {} {}", entry.path().string(), entry.file_size(),
                      static_cast<int64_t>(entry.last_write_time().time_since_epoch().count())));
    }
  }
  return fmt::format("{}-{:016x}", TARN_VERSION, identity);
}

}  // namespace

fs::path sources_folder() {
  if (holds_sources(installed_sources())) return installed_sources();
  if (holds_sources(TARN_SOURCE_DIR)) return TARN_SOURCE_DIR;
  refuse("this needs Tarn's sources, which are neither in '{}' nor in '{}'",
         installed_sources().string(), TARN_SOURCE_DIR);
}

BuildPlace build_place() {
  const fs::path sources = sources_folder();
  if (sources != installed_sources() && access(program_folder().c_str(), W_OK) == 0) {
    return {sources, program_folder() / "firmware"};
  }
  const fs::path root = cache_folder() / "tarn" / identity_of(sources);
  std::error_code error;
  fs::create_directories(root, error);
  if (error) refuse("cannot build firmware in '{}': {}", root.string(), error.message());
  // Links keep any spaces in the real paths away from make. They may be there already.
  for (const char* part : {"src", "boards"})
    fs::create_directory_symlink(sources / part, root / part, error);
  return {root, root / "firmware"};
}

}  // namespace tarn::cli
