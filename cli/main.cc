// The tarn command: its arguments and exit codes.
#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdio>

#include "commands.h"

namespace tarn::cli {
namespace {

constexpr int kRefused = 1;
constexpr int kWrongUsage = 2;

constexpr const char* kExamples = R"(Examples:
  tarn run model.tflite digit.png
  tarn run model.tflite input.npy -o output.npy
  tarn inspect model.tflite --target cortex-m4 --plan memory
  tarn bench model.tflite --json
  tarn bench model.tflite --target cortex-m55

Exit status: 0 done, 1 the model or an input was refused, 2 wrong usage.)";

CLI::App* add_command(CLI::App& app, const char* name, const char* description, Settings& s) {
  const CLI::Range byte_count(int64_t{0}, int64_t{kMaxBytes}, "");
  CLI::App* command = app.add_subcommand(name, description);
  command->add_option("model", s.model_path, "A .tflite file")->required();
  command->add_option("--backend", s.backend, "portable, or a vector set; default: the fastest");
  command->add_option("--target", s.target, "The emulated board; default: host")
      ->check(CLI::IsMember(target_names()));
  command
      ->add_option_function<std::string>(
          "--plan",
          [&s](const std::string& plan) {
            s.plan = plan == "speed" ? Plan::kSpeed : Plan::kMemory;
          },
          "What comes first; default: speed")
      ->check(CLI::IsMember({"speed", "memory"}));
  command
      ->add_option_function<int64_t>(
          "--arena", [&s](int64_t bytes) { s.arena_bytes = bytes; },
          "Use the fastest plan that fits")
      ->type_name("BYTES")
      ->check(CLI::Range(int64_t{0}, INT64_MAX, ""));
  command->add_flag("--row-fed", s.row_fed, "Hand in the first input row by row");
  command->add_option("--fast-memory", s.fast_memory, "A bank of fast memory; up to 4 times")
      ->type_name("BYTES")
      ->allow_extra_args(false)
      ->check(byte_count);
  return command;
}

void add_board_options(CLI::App& command, Settings& s) {
  constexpr const char* kGroup = "With --target";
  command.add_option("--timeout", s.timeout_seconds, "Give up on the firmware; default: 120")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e6, ""))
      ->group(kGroup);
  command.add_option("--firmware", s.firmware_path, "Run this build of the runner")
      ->type_name("ELF")
      ->check(CLI::ExistingFile.description(""))
      ->group(kGroup);
  command
      .add_option_function<int64_t>(
          "--firmware-arena", [&s](int64_t bytes) { s.firmware_arena_bytes = bytes; },
          "Give the firmware this arena, whatever was planned")
      ->type_name("BYTES")
      ->check(CLI::Range(int64_t{0}, int64_t{kMaxBytes}, ""))
      ->group(kGroup);
}

PixelRange parse_pixel_range(const std::string& text) {
  PixelRange range;
  char extra = 0;
  if (std::sscanf(text.c_str(), "%lf,%lf%c", &range.first, &range.second, &extra) != 2 ||
      !std::isfinite(range.second - range.first)) {
    throw UsageError("--pixel-range takes two numbers, such as 0,255");
  }
  return range;
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Runs .tflite models with TensorFlow Lite Micro's results, faster and in less RAM.",
               "tarn");
  app.set_version_flag("--version", "tarn " TARN_VERSION);
  app.footer(kExamples);
  app.require_subcommand(1);

  Settings settings;
  RunFiles files;
  CLI::App* run = add_command(app, "run", "Run one inference", settings);
  run->add_option("inputs", files.inputs, "One for each input: .npy, raw .bin, PNG or JPEG");
  run->add_option("-o,--output", files.outputs, "One .npy for each output; default: print them")
      ->allow_extra_args(false);
  run->add_option_function<std::string>(
         "--pixel-range",
         [&files](const std::string& text) { files.pixel_range = parse_pixel_range(text); },
         "The real values of a picture's black and white")
      ->type_name("BLACK,WHITE");
  CLI::App* inspect = add_command(app, "inspect", "Show the kernels and the memory plan", settings);
  CLI::App* bench =
      add_command(app, "bench", "Time one inference, or count its instructions", settings);
  for (CLI::App* command : {inspect, bench})
    command->add_flag("--json", settings.json, "Print JSON");
  for (CLI::App* command : {run, bench}) add_board_options(*command, settings);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
  if (settings.fast_memory.size() > kMaxFastBanks) {
    throw UsageError(fmt::format("--fast-memory can be given up to {} times", kMaxFastBanks));
  }
  if (settings.on_host() && (!settings.firmware_path.empty() || settings.firmware_arena_bytes)) {
    throw UsageError("--firmware and --firmware-arena need a --target");
  }
  if (run->parsed()) run_command(settings, files);
  if (inspect->parsed()) inspect_command(settings);
  if (bench->parsed()) (settings.on_host() ? bench_command : bench_board_command)(settings);
  if (std::fflush(stdout) != 0) refuse("cannot write to the standard output");
  return 0;
}

}  // namespace
}  // namespace tarn::cli

int main(int argc, char** argv) {
  try {
    return tarn::cli::parse_and_run(argc, argv);
  } catch (const tarn::cli::UsageError& error) {
    std::fprintf(stderr, "tarn: %s\n", error.what());
    return tarn::cli::kWrongUsage;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tarn: %s\n", error.what());
    return tarn::cli::kRefused;
  }
}
