#include "engine/firmware_build.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>
#include <thread>

#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/terminal.h"

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;

// Keeps other tarn commands from building in the same folder.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) {
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    file_ = open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file_ < 0 || flock(file_, LOCK_EX) != 0) {
      refuse("cannot build firmware in '{}': {}", folder.string(), std::strerror(errno));
    }
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(file_); }

 private:
  int file_;
};

// Drops make's own words from around a message of the Makefile's.
std::string without_make_noise(const std::string& output) {
  const size_t begin = output.find("cannot find ");
  const bool has_advice =
      output.find("apt-get") != std::string::npos || output.find("on PATH") != std::string::npos;
  if (begin == std::string::npos || !has_advice) return output;
  return output.substr(begin, std::min(output.find(".  Stop."), output.find('\n', begin)) - begin);
}

void make(const char* makefile, const char* goal, const std::string& target, const fs::path& root,
          const fs::path& folder, const std::string& flags = "") {
  constexpr double kLimitSeconds = 1800;
  // A relative path keeps any spaces in the checkout's own path away from make.
  const Outcome outcome = run_process(
      {"make", "-s", "-f", makefile,
       fmt::format("-j{}", std::max(std::thread::hardware_concurrency(), 1U)), "TARGET=" + target,
       "OUT=" + fs::relative(folder, root).string(), "VARIANT_FLAGS=" + flags, goal},
      root, kLimitSeconds);
  if (!outcome.succeeded) {
    refuse("cannot build the firmware for {}: {}", target,
           outcome.timed_out ? "the build never ended" : without_make_noise(outcome.output));
  }
}

// Each way of building has a folder of its own, so that its objects last.
fs::path folder_for(const BuildPlace& place, const Settings& settings, const std::string& kind) {
  return place.firmware / (settings.target + kind + (settings.small_code ? "-small" : ""));
}

size_t measure_flash(const Settings& settings, Optimization level,
                     const std::vector<OutputFile>& files) {
  const std::string flag = level == Optimization::kSize ? "-Os" : "-O2";
  const BuildPlace place = build_place();
  const fs::path folder =
      folder_for(place, settings, (settings.compiled ? "-compiled-flash" : "-flash") + flag);
  const FolderLock lock(folder);
  // Each is written only if it differs, so that make can tell.
  for (const OutputFile& file : files) {
    const fs::path path = folder / fs::path(file.path).filename();
    if (!fs::exists(path) || read_file(path, "a source file") != file.contents) {
      write_files({{path, file.contents}});
    }
  }
  make("boards/flash/Makefile", "code-bytes", settings.target, place.root, folder, flag);
  return std::stoul(std::string(span_of(read_file(folder / "code-bytes.txt", "a size"))));
}

}  // namespace

fs::path build_runner(const Settings& settings) {
  static std::set<fs::path> built;
  const BuildPlace place = build_place();
  fs::path folder = folder_for(place, settings, "");
  if (built.count(folder) != 0) return folder;
  Progress progress(1);
  if (!fs::exists(folder / "runner.elf"))
    progress.show(0, "building firmware for " + settings.target);
  const FolderLock lock(folder);
  make("boards/Makefile", "runnable", settings.target, place.root, folder,
       settings.small_code ? "-Os -DTARN_SMALL_CODE=1" : "");
  built.insert(folder);
  return folder;
}

fs::path build_trace_plugin(const std::string& target) {
  const BuildPlace place = build_place();
  const fs::path folder = place.firmware / target;
  const FolderLock lock(folder);
  make("boards/Makefile", "trace_plugin", target, place.root, folder);
  if (const std::string why = why_no_plugin(folder, "trace"); !why.empty()) refuse("{}", why);
  return folder / "trace_plugin.so";
}

std::string why_no_plugin(const fs::path& folder, const char* name) {
  const fs::path file = folder / fmt::format("{}_plugin.txt", name);
  if (!fs::exists(file)) return "";
  const std::string why(span_of(read_file(file, "a plug-in's log")));
  return why.substr(0, why.find_last_not_of('\n') + 1);
}

size_t measure_code(const Settings& settings, Optimization level, const std::string& config) {
  return measure_flash(settings, level, {{"tarn_config.h", bytes_of(config)}});
}

size_t measure_compiled(const Settings& settings, Optimization level, const CompiledFolder& model) {
  std::vector<OutputFile> files = model.code;
  files.push_back({"runtime.txt", bytes_of(fmt::format("{}\n", fmt::join(model.runtime, " ")))});
  return measure_flash(settings, level, files);
}

}  // namespace tarn::cli
