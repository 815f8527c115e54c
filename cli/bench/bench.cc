// `tarn bench`: time on the host, or instructions, estimated cycles and stack on an emulated board.
#include "bench/profile_table.h"
#include "bench/timing.h"
#include "commands.h"
#include "engine/board_model.h"
#include "inputs/generated.h"
#include "inputs/inputs.h"
#include "support/json.h"
#include "support/terminal.h"

namespace tarn::cli {
namespace {

struct Measurement {
  Json figures;
  std::string summary;  // The same in words.
  uint64_t bytes_moved;
  Profile profile;
  std::optional<CycleEstimate> cycles = {};
};

Measurement measure(LoadedModel& model, const std::vector<Bytes>& inputs,
                    const Settings& /*settings*/) {
  const std::vector<double> samples = sample_nanoseconds(model, inputs);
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
    print(json);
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
  check_clock(settings, options.megahertz);
  if (settings.small_code && settings.on_host()) throw UsageError("--small needs a --target");
  (settings.on_host() ? bench<LoadedModel> : bench<BoardModel>)(settings, options);
}

}  // namespace tarn::cli
