// `tarn bench`: time on the host, or instructions, estimated cycles and stack on an emulated board.
#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "bench/profile_table.h"
#include "commands.h"
#include "engine/board_model.h"
#include "engine/loaded_model.h"
#include "inputs/inputs.h"
#include "support/terminal.h"

namespace tarn::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Json = nlohmann::ordered_json;

struct Measurement {
  Json figures;
  std::string summary;  // The same in words.
  uint64_t bytes_moved;
  Profile profile;
  std::optional<CycleEstimate> cycles = {};
};

// The timings are one core's own, and say nothing of the cores that it stands in for.
// Nor do they cover several cores.
bool has_cycles(const Settings& settings) {
  return settings.target == kCyclesTarget && settings.stands_in_for.empty() &&
         settings.cores() == 1;
}

// An inference may overwrite its inputs. What it takes to set them again is measured apart.
double nanoseconds_each(LoadedModel& model, const std::vector<Bytes>& inputs, int repeats) {
  const Clock::time_point start = Clock::now();
  for (int i = 1; i < repeats; ++i) model.set_inputs(inputs);
  const Clock::duration setting = Clock::now() - start;

  model.set_inputs(inputs);
  const Clock::time_point first = Clock::now();
  model.invoke();
  for (int i = 1; i < repeats; ++i) {
    model.set_inputs(inputs);
    model.invoke();
  }
  const Clock::duration spent = Clock::now() - first - (repeats > 1 ? setting : Clock::duration{});
  return std::max(std::chrono::duration<double, std::nano>(spent).count() / repeats, 1.0);
}

Measurement measure(LoadedModel& model, const std::vector<Bytes>& inputs,
                    const Settings& /*settings*/) {
  constexpr double kShortestSampleNanoseconds = 5000;  // Well above the clock's own cost.
  constexpr auto kDuration = std::chrono::milliseconds(300);
  constexpr size_t kFewestSamples = 5;

  nanoseconds_each(model, inputs, 1);
  const double warm = nanoseconds_each(model, inputs, 1);
  const int repeats = 1 + static_cast<int>(kShortestSampleNanoseconds / warm);
  std::vector<double> samples;
  const Clock::time_point end = Clock::now() + kDuration;
  while (samples.size() < kFewestSamples || Clock::now() < end) {
    samples.push_back(nanoseconds_each(model, inputs, repeats));
  }
  std::sort(samples.begin(), samples.end());
  const double median = samples[samples.size() / 2];

  const char* const backend = model.survey().backend;
  const size_t arena_bytes = model.interpreter().arena_bytes();
  return {{{"nanoseconds", median}, {"backend", backend}, {"arena_bytes", arena_bytes}},
          fmt::format("{:.3f} µs per inference (median of {}; fastest {:.3f} µs)\n"
                      "back end {}, arena {} bytes",
                      median / 1000, samples.size(), samples.front() / 1000, backend, arena_bytes),
          model.interpreter().bytes_moved(),
          model.profile(inputs)};
}

Measurement measure(BoardModel& model, const std::vector<Bytes>& inputs, const Settings& settings) {
  const bool estimates = has_cycles(settings);
  const BoardResult result = estimates ? model.measure_with_cycles(inputs) : model.measure(inputs);
  if (estimates && !result.cycles) print_error("no cycles are estimated: " + result.why_no_cycles);
  const board::Reply& reply = result.reply;
  const std::string backend = reply.backend;
  return {{{"instructions", reply.invoke.instructions},
           {"load_instructions", reply.load.instructions},
           {"target", settings.target},
           {"backend", backend},
           {"arena_bytes", reply.arena_bytes},
           {"stack_bytes", reply.invoke.stack_bytes},
           {"load_stack_bytes", reply.load.stack_bytes}},
          fmt::format("{} instructions per inference on an emulated {}, and {} to load\n"
                      "back end {}, arena {} bytes, stack {} bytes to run and {} to load",
                      reply.invoke.instructions, settings.target, reply.load.instructions, backend,
                      reply.arena_bytes, reply.invoke.stack_bytes, reply.load.stack_bytes),
          reply.bytes_moved,
          result.profile,
          result.cycles};
}

void add_cycles(Json& json, uint64_t cycles, std::optional<double> megahertz) {
  json["cycles"] = cycles;
  if (megahertz) json["milliseconds"] = milliseconds_of(cycles, *megahertz);
}

std::string describe_cycles(uint64_t cycles, std::optional<double> megahertz) {
  const std::string time = megahertz ? fmt::format(", or {:.3f} ms at {} MHz",
                                                   milliseconds_of(cycles, *megahertz), *megahertz)
                                     : "";
  return fmt::format("{} cycles per inference{}: an estimate, for memory with no wait states",
                     cycles, time);
}

void report(const Measurement& measurement, const Survey& survey, const Settings& settings,
            std::optional<double> megahertz) {
  const std::optional<CycleEstimate>& cycles = measurement.cycles;
  const std::vector<SurveyedOperator> operators = with_fed_rows(survey, settings);
  if (settings.json) {
    Json json = measurement.figures;
    if (cycles) add_cycles(json, cycles->total, megahertz);
    json["cores"] = settings.cores();
    json["bytes_moved"] = measurement.bytes_moved;
    json["profile"] = Json::array();
    for (const OperatorReport& op : operators) {
      json["profile"].push_back({{"index", op.index},
                                 {"name", op.name},
                                 {measurement.profile.unit, measurement.profile.of(op.index)},
                                 {"method", op.method},
                                 {"backend", op.backend},
                                 {"reason", op.reason}});
      if (cycles) add_cycles(json["profile"].back(), cycles->of(op.index), megahertz);
    }
    fmt::print("{}\n", json.dump(2, ' ', true, Json::error_handler_t::replace));
    return;
  }
  print_table(profile_table(operators, measurement.profile, cycles, megahertz));
  for (const std::string& line : describe_fallbacks(survey)) fmt::print("{}\n", line);
  fmt::print("\n");
  if (cycles) fmt::print("{}\n", describe_cycles(cycles->total, megahertz));
  fmt::print("{}\n", measurement.summary);
  if (settings.cores() > 1 && !settings.on_host()) {
    fmt::print("that is the longest path on {} cores, and leaves out their contention for memory\n",
               settings.cores());
  }
  if (!settings.fast_memory.empty()) {
    fmt::print("moved {} bytes to and from fast memory\n", measurement.bytes_moved);
  }
}

template <class Model>
void bench(const Settings& settings, const BenchOptions& options) {
  Model model(settings);
  const Survey& survey = model.survey();
  const Measurement measurement =
      options.inputs.empty()
          ? on_generated_input(
                [&] { return measure(model, random_inputs(survey.inputs), settings); })
          : measure(model, read_inputs(options.inputs, survey, options.conversion), settings);
  report(measurement, survey, settings, options.megahertz);
}

}  // namespace

void bench_command(const Settings& settings, const BenchOptions& options) {
  if (options.megahertz && settings.cores() > 1) {
    throw UsageError("--mhz needs one core: there is no estimate of cycles for more");
  }
  if (options.megahertz && !has_cycles(settings)) {
    const std::string& named =
        settings.stands_in_for.empty() ? settings.target : settings.stands_in_for;
    throw UsageError(fmt::format("--mhz needs --target {}: there is no estimate of cycles for {}",
                                 kCyclesTarget, settings.on_host() ? "the host" : named));
  }
  (settings.on_host() ? bench<LoadedModel> : bench<BoardModel>)(settings, options);
}

}  // namespace tarn::cli
