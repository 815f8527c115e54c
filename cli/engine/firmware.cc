#include "engine/firmware.h"

#include <cstring>

#include "cycles/trace_file.h"
#include "engine/firmware_build.h"
#include "support/files.h"
#include "support/process.h"
#include "support/temporary_folder.h"

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;

Bytes encode(board::Request request, const Settings& settings, const Bytes& model,
             const InputSteps& steps) {
  const std::vector<int32_t>& extra_outputs = settings.extra_outputs;
  const auto* const indices = reinterpret_cast<const uint8_t*>(extra_outputs.data());
  Bytes file(sizeof request);
  file.insert(file.end(), indices, indices + extra_outputs.size() * sizeof(int32_t));
  const auto* const shapes = reinterpret_cast<const uint8_t*>(settings.input_shapes.data());
  file.insert(file.end(), shapes, shapes + settings.input_shapes.size() * sizeof(Shape));
  file.insert(file.end(), settings.signature.begin(), settings.signature.end());
  file.insert(file.end(), model.begin(), model.end());
  const size_t header_bytes = file.size();
  for (const std::vector<Bytes>& inputs : steps) {
    for (const Bytes& input : inputs) file.insert(file.end(), input.begin(), input.end());
  }
  if (file.size() > kMaxBytes) refuse("the model and its inputs are too large for any board");
  request.extra_output_count = extra_outputs.size();
  request.input_shape_count = settings.input_shapes.size();
  request.signature_bytes = settings.signature.size();
  request.model_bytes = model.size();
  request.step_count = steps.size();
  request.input_bytes = (file.size() - header_bytes) / steps.size();
  std::memcpy(file.data(), &request, sizeof request);
  return file;
}

// One run of the firmware, and the files that it leaves.
class Emulation {
 public:
  Emulation(const Settings& settings, const Bytes& request_file,
            const std::vector<std::string>& emulator_options = {})
      : settings_(settings) {
    const fs::path built = build_runner(settings);
    elf_ = settings.firmware_path.empty() ? built / "runner.elf"
                                          : fs::absolute(settings.firmware_path);
    write_files({{folder() / board::kRequestFile, request_file}});
    std::vector<std::string> command{"/usr/bin/env", fmt::format("TARN_CORES={}", settings.cores()),
                                     "/bin/sh", built / "emulate", elf_};
    command.insert(command.end(), emulator_options.begin(), emulator_options.end());
    outcome_ = run_process(command, folder(), settings.timeout_seconds);
  }

  const fs::path& folder() const { return folder_.path(); }
  const Outcome& outcome() const { return outcome_; }

  Bytes reply() const {
    if (outcome_.timed_out) {
      refuse("the firmware on {} did not finish in {} s: it hangs, or needs a longer --timeout",
             settings_.target, settings_.timeout_seconds);
    }
    const fs::path file = folder() / board::kReplyFile;
    if (!outcome_.succeeded || !fs::exists(file)) {
      refuse("the firmware on {} failed: {}\nits symbols are in {}", settings_.target,
             outcome_.output.empty() ? "it ended without a reply" : outcome_.output, elf_.string());
    }
    return read_file(file, "the firmware's reply");
  }

 private:
  const Settings& settings_;
  TemporaryFolder folder_;
  fs::path elf_;
  Outcome outcome_;
};

// In QEMU's options a comma ends the value, unless it is doubled.
std::string plugin_option(const fs::path& plugin) {
  std::string option = "file=";
  for (const char c : plugin.string()) option.append(c == ',' ? 2 : 1, c);
  return option;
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
  request.bind_inputs = options.bind_inputs;
  request.bind_outputs = options.bind_outputs;
  request.cache_line_bytes = options.cache_line_bytes;
  request.slow_memory_cycles = options.slow_memory_cycles;
  request.max_iterations = settings.max_iterations;
  request.cores = static_cast<uint8_t>(settings.cores());
  request.fork_cycles = settings.workers.fork_cycles;
  request.compiled = settings.compiled;
  return request;
}

Bytes ask_firmware(const Settings& settings, const board::Request& request, const Bytes& model,
                   const InputSteps& steps) {
  return Emulation(settings, encode(request, settings, model, steps)).reply();
}

TracedReply ask_traced_firmware(const Settings& settings, const board::Request& request,
                                const Bytes& model, const InputSteps& steps) {
  const Bytes request_file = encode(request, settings, model, steps);
  const auto untraced = [&](const std::string& why) -> TracedReply {
    return {Emulation(settings, request_file).reply(), std::nullopt, why};
  };
  fs::path plugin;
  try {
    plugin = build_trace_plugin(settings.target);
  } catch (const Refusal& refusal) {
    return untraced(refusal.what());
  }

  const Emulation traced(settings, request_file, {"-plugin", plugin_option(plugin)});
  // If the firmware is to blame, it fails without the plug-in too, and that is what is reported.
  if (!traced.outcome().succeeded && !traced.outcome().timed_out) {
    return untraced("QEMU failed with the plug-in: " + traced.outcome().output);
  }
  Bytes reply = traced.reply();
  const fs::path trace = traced.folder() / board::kTraceFile;
  if (!fs::exists(trace)) return {std::move(reply), std::nullopt, "QEMU's plug-in wrote no trace"};
  return {std::move(reply), read_file(trace, "the plug-in's trace"), ""};
}

}  // namespace tarn::cli
