// `tarn bench`: time on the host, or instructions and stack on an emulated board.
#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "bench/profile_table.h"
#include "commands.h"
#include "engine/board_model.h"
#include "engine/loaded_model.h"
#include "inputs/inputs.h"

namespace tarn::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Json = nlohmann::ordered_json;

struct Measurement {
  Json figures;
  std::string summary;  // The same in words.
  uint64_t bytes_moved;
  Profile profile;
};

double nanoseconds_each(LoadedModel& model, const std::vector<Bytes>& inputs, int repeats) {
  model.set_inputs(inputs);
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < repeats; ++i) model.invoke();
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count() / repeats;
}

Measurement measure(LoadedModel& model, const std::vector<Bytes>& inputs,
                    const Settings& /*settings*/) {
  constexpr double kShortestSampleNanoseconds = 5000;  // Well above the clock's own cost.
  constexpr auto kDuration = std::chrono::milliseconds(300);
  constexpr size_t kFewestSamples = 5;

  nanoseconds_each(model, inputs, 1);
  const double warm = nanoseconds_each(model, inputs, 1);
  const int repeats = 1 + static_cast<int>(kShortestSampleNanoseconds / std::max(warm, 1.0));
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
  const BoardResult result = model.measure(inputs);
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
          result.profile};
}

void report(const Measurement& measurement, const Survey& survey, const Settings& settings) {
  const std::vector<SurveyedOperator> operators = with_fed_rows(survey, settings);
  if (settings.json) {
    Json json = measurement.figures;
    json["bytes_moved"] = measurement.bytes_moved;
    json["profile"] = Json::array();
    for (const OperatorReport& op : operators) {
      json["profile"].push_back({{"index", op.index},
                                 {"name", op.name},
                                 {measurement.profile.unit, measurement.profile.of(op.index)},
                                 {"method", op.method},
                                 {"backend", op.backend},
                                 {"reason", op.reason}});
    }
    fmt::print("{}\n", json.dump(2, ' ', true, Json::error_handler_t::replace));
    return;
  }
  print_table(profile_table(operators, measurement.profile));
  for (const std::string& line : describe_fallbacks(survey)) fmt::print("{}\n", line);
  fmt::print("\n{}\n", measurement.summary);
  if (!settings.fast_memory.empty()) {
    fmt::print("moved {} bytes to and from fast memory\n", measurement.bytes_moved);
  }
}

template <class Model>
void bench(const Settings& settings) {
  Model model(settings);
  report(measure(model, random_inputs(model.survey().inputs), settings), model.survey(), settings);
}

}  // namespace

void bench_command(const Settings& settings) {
  (settings.on_host() ? bench<LoadedModel> : bench<BoardModel>)(settings);
}

}  // namespace tarn::cli
