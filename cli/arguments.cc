#include "arguments.h"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <cstdio>

#include "cycles/estimate.h"
#include "formats/sound.h"
#include "option_kinds.h"
#include "support/target_names.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  tarn inspect model.tflite
  tarn run model.tflite digit.png --labels labels.txt
  tarn compare float.tflite model.tflite pictures/
  tarn bench model.tflite --target cortex-m4
  tarn export model.tflite -o firmware/model

tarn SUBCOMMAND --help gives each one's options.
Exit status: 0 done, 1 the model, an input or an output was refused, 2 wrong usage.)";

constexpr const char* kRunExamples = R"(Examples:
  tarn run model.tflite digit.png --labels labels.txt
  tarn run model.tflite input.npy -o output.npy --target cortex-m4
  tarn run model.tflite pictures/ -o results.csv
  tarn run model.tflite digit.png --dump tensors/
  tarn run streaming.tflite steps.npy --sequence -o scores.csv
  tarn run wake_word.tflite speech.wav --front-end features.tflite --hop 160)";

constexpr const char* kInspectExamples = R"(Examples:
  tarn inspect model.tflite
  tarn inspect model.tflite --target cortex-m4 --plan memory
  tarn inspect model.tflite --target cortex-m4 --arena 256K --flash-budget 1M --mhz 80
  tarn inspect model.tflite --html report.html

With --arena or --flash-budget it says whether the model fits, and with which options. The exit
status is 1 if it doesn't fit with the options that were given.)";

constexpr const char* kCompareExamples = R"(Examples:
  tarn compare float.tflite model.tflite digit.png
  tarn compare float.tflite model.tflite pictures/ --labels labels.txt)";

constexpr const char* kBenchExamples = R"(Examples:
  tarn bench model.tflite --json
  tarn bench model.tflite --target cortex-m4 --mhz 80

On a board, instructions are counted exactly. On cortex-m4 there are also cycles, which are an
estimate from the core's published timings, for memory with no wait states.)";

constexpr const char* kExportExamples = R"(Examples:
  tarn export model.tflite -o firmware/model
  tarn export model.tflite digit.png -o firmware/digits --name digits --plan memory --small
  tarn export model.tflite -o firmware/model --compiled --target cortex-m4)";

// Such as 1,96,96,3 or 1x96x96x3. A dash keeps the stored shape.
Shape parse_shape(const std::string& text) {
  Shape shape;
  if (text == "-") return shape;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); shape.rank < kMaxRank; ++at) {
    int32_t& size = shape.dims[shape.rank++];
    const auto [next, error] = std::from_chars(at, end, size);
    if (error != std::errc{} || size < 0) break;
    if (next == end) return shape;
    if (*next != ',' && *next != 'x') break;
    at = next;
  }
  throw UsageError(fmt::format("--input-shape takes up to {} sizes, such as 1,96,96,3, not '{}'",
                               kMaxRank, printable(text)));
}

CLI::App& add_command(CLI::App& app, const char* name, const char* description,
                      const char* examples, Settings& s, const char* model = "model") {
  CLI::App& command = *app.add_subcommand(name, description);
  command.footer(examples);
  command.add_option(model, s.model_path, "A .tflite file")->required()->type_name("");
  command.add_option("--backend", s.backend, "portable, or a vector set; default: the fastest")
      ->type_name("NAME");
  command.add_option("--signature", s.signature, "The one to use; default: the first subgraph")
      ->type_name("NAME");
  command
      .add_option_function<std::vector<std::string>>(
          "--input-shape",
          [&s](const std::vector<std::string>& texts) {
            for (const std::string& text : texts) s.input_shapes.push_back(parse_shape(text));
          },
          "For an input with free axes; once for each input, in order")
      ->allow_extra_args(false)
      ->type_name("N,N,...");
  add_count(command, "--max-iterations", "N", 0, UINT32_MAX,
            "Of an inference's loops; default: 1000000; 0: no limit",
            [&s](uint32_t count) { s.max_iterations = count; });
  return command;
}

// Where the model is to run, and how it uses memory there.
void add_deployment_options(CLI::App& command, Settings& s) {
  const auto choose_target = [&s](const std::string& given) {
    const NamedTarget named = resolve_target(given, target_names());
    s.target = named.target;
    s.stands_in_for = named.stands_in_for;
  };
  command
      .add_option_function<std::string>(
          "--target", choose_target,
          fmt::format("{}; or a chip or core, such as esp32c3, rp2040 or cortex-m7",
                      fmt::join(target_names(), ", ")))
      ->type_name("NAME");
  add_choice<Plan>(command, "--plan", s.plan, {{"speed", Plan::kSpeed}, {"memory", Plan::kMemory}},
                   "What comes first; default: speed");
  add_size(command, "--arena", INT64_MAX, "The RAM, such as 256K: use the fastest plan that fits",
           [&s](size_t bytes) { s.arena_bytes = bytes; });
  command.add_flag("--compiled", s.compiled, "Compile it on this machine, ahead of time");
  add_size(command, "--flash-budget", INT64_MAX, "What code and constants may take, such as 1M",
           [&s](size_t bytes) { s.flash_budget = bytes; });
  add_count(command, "--cores", "N", 1, kMaxWorkers,
            "Share each large layer among them; default: 1",
            [&s](int32_t count) { s.workers.count = count; });
  add_count(command, "--fork-cycles", "N", 0, UINT32_MAX,
            "What waking and joining them takes; default: 200",
            [&s](uint32_t cycles) { s.workers.fork_cycles = cycles; });
  command.add_flag("--row-fed", s.row_fed, "Hand in the first input row by row");
  command.add_flag("--bind-inputs", s.bind_inputs, "The inputs are the caller's own buffers");
  command.add_flag("--bind-outputs", s.bind_outputs, "Likewise the outputs");
  add_size(command, "--fast-memory", kMaxBytes, "A bank of fast memory; up to 4 times",
           [&s](size_t bytes) { s.fast_memory.push_back(bytes); })
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  add_size(command, "--cache-line", 4096, "The data cache's line, for DMA to fast memory",
           [&s](uint32_t bytes) {
             if ((bytes & (bytes - 1)) != 0) throw UsageError("--cache-line takes a power of two");
             s.cache_line_bytes = bytes;
           });
  add_count(command, "--slow-memory-cycles", "N", 0, 65536,
            "How much longer a byte takes outside fast memory; default: 6, as PSRAM",
            [&s](uint32_t cycles) { s.slow_memory_cycles = cycles; });
}

constexpr const char* kBoards = "With --target";

void add_timeout_option(CLI::App& command, Settings& s) {
  command.add_option("--timeout", s.timeout_seconds, "Give up on the firmware; default: 120")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e6, "").description(""))
      ->group(kBoards);
}

void add_firmware_options(CLI::App& command, Settings& s) {
  command.add_option("--firmware", s.firmware_path, "Run this build of the runner")
      ->type_name("ELF")
      ->check(CLI::ExistingFile.description(""))
      ->group(kBoards);
  add_size(command, "--firmware-arena", kMaxBytes,
           "Give the firmware this arena, whatever was planned",
           [&s](size_t bytes) { s.firmware_arena_bytes = bytes; })
      ->group(kBoards);
}

void add_conversion_options(CLI::App& command, InputOptions& o) {
  constexpr const char* kPictures = "Pictures";
  add_range(command, "--pixel-range", o.pixel_range, "The real values of black and white")
      ->type_name("BLACK,WHITE")
      ->group(kPictures);
  add_choice<Resize>(
      command, "--resize", o.resize,
      {{"stretch", Resize::kStretch}, {"crop", Resize::kCrop}, {"pad", Resize::kPad}},
      "For other proportions; default: stretch")
      ->group(kPictures);
  add_choice<Alpha>(
      command, "--alpha", o.alpha,
      {{"white", Alpha::kWhite}, {"black", Alpha::kBlack}, {"ignore", Alpha::kIgnore}},
      "What shows through; default: white")
      ->group(kPictures);

  constexpr const char* kNumbers = "Sound, tables and arrays";
  add_count(command, "--sample-rate", "HZ", 1, kHighestSampleRate,
            "The model's rate, to resample sound to", [&o](uint32_t rate) { o.sample_rate = rate; })
      ->group(kNumbers);
  add_range(command, "--sample-range", o.sample_range,
            "The real values of full scale; default: -1,1")
      ->type_name("LOW,HIGH")
      ->group(kNumbers);
  add_count(command, "--offset", "N", 0, INT32_MAX, "The first sample or row to take, from 0",
            [&o](size_t offset) { o.offset = offset; })
      ->group(kNumbers);
  command.add_option("--columns", o.csv.columns, "A table's columns: names, or numbers from 1")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->group(kNumbers);
  add_choice<char>(command, "--decimal-mark", o.csv.decimal_mark, {{"point", '.'}, {"comma", ','}},
                   "For a table that doesn't show it")
      ->group(kNumbers);
  add_choice<Meaning>(command, "--values", o.meaning,
                      {{"real", Meaning::kReal}, {"stored", Meaning::kStored}},
                      "Quantise the numbers, or take them as they are")
      ->group(kNumbers);
}

constexpr const char* kSequences = "Sequences";

void add_sequence_options(CLI::App& command, bool& sequence, InputOptions& o) {
  command.add_flag("--sequence", sequence, "One inference for each step; state carries on")
      ->group(kSequences);
  add_count(command, "--hop", "N", 1, INT32_MAX,
            "Samples or rows from step to step; default: a whole input",
            [&o](size_t count) { o.hop = count; })
      ->group(kSequences);
}

void add_wake_word_options(CLI::App& command, RunOptions& o) {
  command.add_option("--front-end", o.front_end_path, "A model that makes this one's features")
      ->type_name("MODEL")
      ->group(kSequences);
  add_count(command, "--feature-hop", "N", 1, INT32_MAX,
            "Its frames from step to step; default: a whole input, or 1 without state",
            [&o](size_t count) { o.feature_hop = count; })
      ->group(kSequences);
  const auto read_threshold = [&o](double threshold) {
    if (!(threshold > 0 && threshold <= 1)) {
      throw UsageError("--threshold takes a score above 0 and up to 1");
    }
    o.detection.threshold = threshold;
  };
  command
      .add_option_function<double>("--threshold", read_threshold,
                                   "The score that is a detection; default: 0.9")
      ->type_name("SCORE")
      ->group(kSequences);
  add_count(command, "--smooth", "N", 1, INT32_MAX, "Steps to average it over; default: 5",
            [&o](size_t count) { o.detection.smoothing = count; })
      ->group(kSequences);
}

CLI::Option* add_labels_option(CLI::App& command, std::string& path) {
  return command.add_option("--labels", path, "The classes' names, one to a line")
      ->type_name("FILE");
}

void add_run_options(CLI::App& command, RunOptions& o) {
  constexpr const char* kGroup = "Results";
  command
      .add_option("inputs", o.inputs,
                  "PNG, JPEG, BMP, WAV, FLAC, Ogg, CSV, .npy or .bin for each input; or a folder")
      ->type_name("");
  command
      .add_option("-o,--output", o.outputs, "A .npy, .bin or .csv for each output; default: print")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->group(kGroup);
  add_labels_option(command, o.labels_path)->group(kGroup);
  add_count(command, "--top", "N", 1, INT32_MAX, "How many classes to print; default: 5",
            [&o](size_t count) { o.top = count; })
      ->group(kGroup);
  command.add_option("--tensor", o.tensors, "Give this tensor instead of the outputs")
      ->type_name("INDEX|NAME")
      ->allow_extra_args(false)
      ->group(kGroup);
  command
      .add_option_function<std::string>(
          "--dump", [&o](const std::string& folder) { o.dump_folder = folder; },
          "Write every input and computed tensor as .npy")
      ->type_name("FOLDER")
      ->group(kGroup);
  add_sequence_options(command, o.sequence, o.conversion);
  add_wake_word_options(command, o);
  add_conversion_options(command, o.conversion);
}

void add_clock_option(CLI::App& command, std::optional<double>& clock) {
  const auto read_clock = [&clock](const std::string& text) {
    double megahertz = 0;
    char extra = 0;
    if (std::sscanf(text.c_str(), "%lf%c", &megahertz, &extra) != 1 || megahertz <= 0 ||
        !std::isnormal(milliseconds_of(UINT64_MAX, megahertz))) {
      throw UsageError(
          fmt::format("--mhz takes a positive number, such as 80 or 0.5, and not '{}'", text));
    }
    clock = megahertz;
  };
  command
      .add_option_function<std::string>("--mhz", read_clock,
                                        "Estimate milliseconds at this clock; cortex-m4 only")
      ->type_name("N");
}

void add_inspect_options(CLI::App& command, InspectOptions& o, Settings& s) {
  command
      .add_option_function<std::string>(
          "--html", [&o](const std::string& path) { o.html_path = path; },
          "Write a page with the answer, a profile, the arena and the graph")
      ->type_name("[FILE]")
      ->expected(0, 1);
  command.add_flag("--choices", o.lists_choices,
                   "Measure time, RAM and flash for each way to deploy it");
  add_clock_option(command, o.megahertz);
  command.add_flag("--flash", o.measure_flash,
                   "Compile the library for this model, and measure it");
  command.add_flag("--small", s.small_code, "Measure what export --small gives");
}

void add_bench_options(CLI::App& command, BenchOptions& o, Settings& s) {
  command.add_option("inputs", o.inputs, "A file for each input; default: random")->type_name("");
  add_clock_option(command, o.megahertz);
  command.add_flag("--small", s.small_code, "Run what export --small gives, built at -Os");
  add_conversion_options(command, o.conversion);
}

void add_compare_options(CLI::App& command, CompareOptions& o) {
  command.add_option("quantised_model", o.quantized_path, "The same network, quantised")
      ->required()
      ->type_name("");
  command
      .add_option("inputs", o.inputs,
                  "A file for each input; or for one input, any files and folders")
      ->required()
      ->type_name("");
  add_labels_option(command, o.labels_path);
  add_sequence_options(command, o.sequence, o.conversion);
  add_conversion_options(command, o.conversion);
}

void add_export_options(CLI::App& command, ExportOptions& o, Settings& s) {
  command.add_option("inputs", o.inputs, "A file for each input of the self-test; default: random")
      ->type_name("");
  command.add_option("-o,--output", o.folder, "The folder to write")
      ->type_name("FOLDER")
      ->required();
  command.add_option("--name", o.name, "Of the namespace and the files; default: model")
      ->type_name("NAME");
  command.add_flag("--arduino", o.arduino, "Write it as an Arduino library, with a sketch");
  command.add_flag("--small", s.small_code, "Less flash, for more instructions and no error texts");
  add_sequence_options(command, o.sequence, o.conversion);
  add_conversion_options(command, o.conversion);
}

void add_subcommands(CLI::App& app, Arguments& arguments) {
  Settings& settings = arguments.settings;
  CLI::App& inspect =
      add_command(app, "inspect", "Show a model's operators and memory, and whether it fits",
                  kInspectExamples, settings);
  CLI::App& run =
      add_command(app, "run", "Run it on a file, or on a folder of them", kRunExamples, settings);
  CLI::App& compare = add_command(app, "compare", "Show what quantising cost, layer by layer",
                                  kCompareExamples, settings, "float_model");
  CLI::App& bench =
      add_command(app, "bench", "Time it, or count instructions and estimate cycles on a board",
                  kBenchExamples, settings);
  CLI::App& exporter =
      add_command(app, "export", "Write it as C++ sources for firmware", kExportExamples, settings);
  for (CLI::App* command : {&inspect, &run, &bench, &exporter})
    add_deployment_options(*command, settings);
  for (CLI::App* command : {&inspect, &compare, &bench})
    command->add_flag("--json", settings.json, "Print JSON");
  add_inspect_options(inspect, arguments.inspect, settings);
  add_run_options(run, arguments.run);
  add_compare_options(compare, arguments.compare);
  add_bench_options(bench, arguments.bench, settings);
  add_export_options(exporter, arguments.exporting, settings);
  for (CLI::App* command : {&inspect, &run, &bench}) add_timeout_option(*command, settings);
  for (CLI::App* command : {&run, &bench}) add_firmware_options(*command, settings);
}

// The options that mean nothing without another.
void check_combinations(const CLI::App& command, const Arguments& arguments) {
  const Settings& settings = arguments.settings;
  if (settings.fast_memory.size() > kMaxFastBanks) {
    throw UsageError(fmt::format("--fast-memory can be given up to {} times", kMaxFastBanks));
  }
  if (settings.flash_budget && !settings.compiled && arguments.subcommand != "inspect") {
    throw UsageError("--flash-budget requires --compiled");
  }
  if (settings.on_host() && (!settings.firmware_path.empty() || settings.firmware_arena_bytes)) {
    throw UsageError("--firmware and --firmware-arena need a --target");
  }
  const bool is_sequence =
      arguments.run.sequence || arguments.compare.sequence || arguments.exporting.sequence;
  for (const char* name : {"--hop", "--threshold", "--smooth"}) {
    const CLI::Option* const option = command.get_option_no_throw(name);
    if (option != nullptr && !option->empty() && !is_sequence) {
      throw UsageError(fmt::format("{} needs --sequence", name));
    }
  }
  if (arguments.run.feature_hop && arguments.run.front_end_path.empty()) {
    throw UsageError("--feature-hop needs --front-end");
  }
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, char** argv) {
  CLI::App app("Runs .tflite models with TensorFlow Lite Micro's results, faster and in less RAM.",
               "tarn");
  app.set_version_flag("--version", "tarn " TARN_VERSION);
  app.footer(kExamples);
  app.require_subcommand(0, 1);
  Arguments arguments;
  add_subcommands(app, arguments);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    throw UsageError(chosen.empty() ? fmt::format("{}\nthe subcommands are inspect, run, compare, "
                                                  "bench and export: see tarn --help",
                                                  error.what())
                                    : fmt::format("{}\nsee tarn {} --help", error.what(),
                                                  chosen[0]->get_name()));
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return arguments;
  }
  const CLI::App& command = *app.get_subcommands()[0];
  arguments.subcommand = command.get_name();
  if (!arguments.run.front_end_path.empty()) arguments.run.sequence = true;
  check_combinations(command, arguments);
  return arguments;
}

}  // namespace tarn::cli
