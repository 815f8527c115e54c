#include "engine/firmware.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "engine/firmware_build.h"
#include "support/files.h"
#include "support/process.h"

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;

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

Bytes encode(board::Request request, const std::vector<int32_t>& extra_outputs, const Bytes& model,
             const std::vector<Bytes>& inputs) {
  const auto* const indices = reinterpret_cast<const uint8_t*>(extra_outputs.data());
  Bytes file(sizeof request);
  file.insert(file.end(), indices, indices + extra_outputs.size() * sizeof(int32_t));
  request.extra_output_count = extra_outputs.size();
  const size_t header_bytes = file.size();
  file.insert(file.end(), model.begin(), model.end());
  for (const Bytes& input : inputs) file.insert(file.end(), input.begin(), input.end());
  if (file.size() > kMaxBytes) refuse("the model and its inputs are too large for any board");
  request.model_bytes = model.size();
  request.input_bytes = file.size() - model.size() - header_bytes;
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
  const fs::path folder = build_runner(settings.target);
  const fs::path elf =
      settings.firmware_path.empty() ? folder / "runner.elf" : fs::absolute(settings.firmware_path);

  const TemporaryFolder exchange;
  write_files({{exchange.path() / board::kRequestFile,
                encode(request, settings.extra_outputs, model, inputs)}});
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
