#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "commands.h"
#include "inputs.h"
#include "loaded_model.h"

namespace tarn::cli {
namespace {

using Clock = std::chrono::steady_clock;

double nanoseconds_each(LoadedModel& model, const std::vector<Bytes>& inputs, int repeats) {
  model.set_inputs(inputs);
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < repeats; ++i) model.invoke();
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count() / repeats;
}

}  // namespace

void bench_command(const Settings& settings) {
  constexpr double kShortestSampleNanoseconds = 5000;  // Well above the clock's own cost.
  constexpr auto kDuration = std::chrono::milliseconds(300);
  constexpr size_t kFewestSamples = 5;

  LoadedModel model(settings);
  Interpreter& interpreter = model.interpreter();
  const std::vector<Bytes> inputs = random_inputs(model.survey().inputs);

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

  if (settings.json) {
    const nlohmann::ordered_json result{{"nanoseconds", median},
                                        {"backend", model.backend_name()},
                                        {"arena_bytes", interpreter.arena_bytes()},
                                        {"bytes_moved", interpreter.bytes_moved()}};
    fmt::print("{}\n", result.dump(2));
    return;
  }
  fmt::print("{:.3f} µs per inference (median of {}; fastest {:.3f} µs)\n", median / 1000,
             samples.size(), samples.front() / 1000);
  fmt::print("back end {}, arena {} bytes\n", model.backend_name(), interpreter.arena_bytes());
  if (!settings.fast_memory.empty()) {
    fmt::print("moved {} bytes to and from fast memory\n", interpreter.bytes_moved());
  }
}

}  // namespace tarn::cli
