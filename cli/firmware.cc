#include "firmware.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <thread>

#include "files.h"
#include "process.h"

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

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = fs::temp_directory_path() / "tarn-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) refuse("cannot make '{}': {}", name, std::strerror(errno));
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

fs::path firmware_folder(const std::string& target) {
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  return (error ? fs::path(TARN_PROGRAM_DIR) : program.parent_path()) / "firmware" / target;
}

// Drops make's own words from around a message of the Makefile's.
std::string without_make_noise(const std::string& output) {
  const size_t begin = output.find("cannot find ");
  if (begin == std::string::npos || output.find("apt-get") == std::string::npos) return output;
  return output.substr(begin, std::min(output.find(".  Stop."), output.find('\n', begin)) - begin);
}

void build_runner(const std::string& target, const fs::path& folder) {
  constexpr double kLimitSeconds = 1800;
  const fs::path sources = TARN_SOURCE_DIR;
  if (!fs::exists(sources / "boards/Makefile")) {
    refuse("--target builds firmware from Tarn's sources, which are no longer in '{}'",
           sources.string());
  }
  const FolderLock lock(folder);
  // A relative path keeps any spaces in the checkout's own path away from make.
  const Outcome outcome =
      run_process({"make", "-s", "-f", "boards/Makefile",
                   fmt::format("-j{}", std::max(std::thread::hardware_concurrency(), 1U)),
                   "TARGET=" + target, "OUT=" + fs::relative(folder, sources).string(), "runner"},
                  sources, kLimitSeconds);
  if (!outcome.succeeded) {
    refuse("cannot build the firmware for {}: {}", target,
           outcome.timed_out ? "the build never ended" : without_make_noise(outcome.output));
  }
}

Bytes encode(board::Request request, const Bytes& model, const std::vector<Bytes>& inputs) {
  Bytes file(sizeof request);
  file.insert(file.end(), model.begin(), model.end());
  for (const Bytes& input : inputs) file.insert(file.end(), input.begin(), input.end());
  if (file.size() > kMaxBytes) refuse("the model and its inputs are too large for any board");
  request.model_bytes = model.size();
  request.input_bytes = file.size() - model.size() - sizeof request;
  std::memcpy(file.data(), &request, sizeof request);
  return file;
}

}  // namespace

board::Request request_for(const Settings& settings) {
  const Options options = settings.options();
  board::Request request;
  for (int32_t bank = 0; bank < kMaxFastBanks; ++bank) {
    request.fast_bank_bytes[bank] = options.fast_memory[bank].bytes;
  }
  request.plan = options.plan;
  request.portable = options.backend == &portable_backend();
  request.row_fed = options.row_fed;
  return request;
}

Bytes ask_firmware(const Settings& settings, const board::Request& request, const Bytes& model,
                   const std::vector<Bytes>& inputs) {
  const fs::path folder = firmware_folder(settings.target);
  build_runner(settings.target, folder);
  const fs::path elf =
      settings.firmware_path.empty() ? folder / "runner.elf" : fs::absolute(settings.firmware_path);

  const TemporaryFolder exchange;
  write_files({{exchange.path() / board::kRequestFile, encode(request, model, inputs)}});
  const Outcome outcome =
      run_process({"/bin/sh", folder / "emulate", elf}, exchange.path(), settings.timeout_seconds);
  if (outcome.timed_out) {
    refuse("the firmware on {} did not finish in {} s: it hangs, or needs a longer --timeout",
           settings.target, settings.timeout_seconds);
  }
  const fs::path reply = exchange.path() / board::kReplyFile;
  if (!outcome.succeeded || !fs::exists(reply)) {
    refuse("the firmware on {} failed: {}\nits symbols are in {}", settings.target,
           outcome.output.empty() ? "it ended without a reply" : outcome.output, elf.string());
  }
  return read_file(reply, "the firmware's reply");
}

}  // namespace tarn::cli
