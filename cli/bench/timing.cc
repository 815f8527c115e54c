#include "bench/timing.h"

#include <algorithm>
#include <chrono>

#include "engine/board_model.h"
#include "inputs/generated.h"

namespace tarn::cli {
namespace {

using Clock = std::chrono::steady_clock;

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

Timing time_on_host(const Settings& settings) {
  LoadedModel model(settings);
  const std::vector<Bytes> inputs = random_inputs(model.survey().inputs);
  const std::vector<double> samples = sample_nanoseconds(model, inputs);
  return {static_cast<uint64_t>(samples[samples.size() / 2]), model.profile(inputs)};
}

Timing time_on_board(const Settings& settings) {
  const BoardModel model(settings);
  const std::vector<Bytes> inputs = random_inputs(model.survey().inputs);
  const BoardResult result =
      has_cycles(settings) ? model.measure_with_cycles(inputs) : model.measure(inputs);
  const board::Reply& reply = result.reply;
  const size_t stack_bytes = std::max(reply.load.stack_bytes, reply.invoke.stack_bytes);
  if (!result.cycles) return {reply.invoke.instructions, result.profile, false, stack_bytes};
  return {result.cycles->total, {"estimated cycles", result.cycles->profile}, true, stack_bytes};
}

}  // namespace

// The timings are one core's own, and say nothing of the cores that it stands in for.
// Nor do they cover several cores.
bool has_cycles(const Settings& settings) {
  return settings.target == kCyclesTarget && settings.stands_in_for.empty() &&
         settings.cores() == 1;
}

void check_clock(const Settings& settings, std::optional<double> megahertz) {
  if (megahertz && settings.cores() > 1) {
    throw UsageError("--mhz needs one core: there is no estimate of cycles for more");
  }
  if (megahertz && !has_cycles(settings)) {
    const std::string& named =
        settings.stands_in_for.empty() ? settings.target : settings.stands_in_for;
    throw UsageError(fmt::format("--mhz needs --target {}: there is no estimate of cycles for {}",
                                 kCyclesTarget, settings.on_host() ? "the host" : named));
  }
}

std::vector<double> sample_nanoseconds(LoadedModel& model, const std::vector<Bytes>& inputs) {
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
  return samples;
}

Timing time_on_random_input(const Settings& settings) {
  return settings.on_host() ? time_on_host(settings) : time_on_board(settings);
}

}  // namespace tarn::cli
