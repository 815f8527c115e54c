#include "models/schedules.h"

#include "support/backends.h"
#include "support/trace.h"

namespace tarn::test {

void add_random_banks(Settings& settings, Random& random) {
  settings.bank_bytes.resize(random.one_in(3) ? random.between(2, kMaxFastBanks) : 1);
  for (size_t& bytes : settings.bank_bytes) {
    bytes = random.one_in(10) ? random.between(0, 40) : random.spread_between(100, 20000);
  }
  settings.copying =
      random.pick({Copying::kMemcpy, Copying::kEager, Copying::kLate, Copying::kPoisoning});
  settings.cache_line_bytes = random.pick({0, 0, 0, 2, 16, 32, 64});
  if (random.one_in(4)) settings.slow_memory_cycles = random.pick({0, 6, 100});
}

Settings random_settings(Random& random) {
  Settings settings;
  settings.plan = random.pick({Plan::kSpeed, Plan::kMemory, Plan::kFastestThatFits});
  settings.backend = random.pick_from(all_backends());
  settings.row_fed = random.one_in(3);
  settings.bind_inputs = random.one_in(3);
  settings.bind_outputs = random.one_in(3);
  if (random.one_in(2)) add_random_banks(settings, random);
  settings.compiled = random.one_in(3);
  settings.small_code = random.one_in(3);
  if (random.one_in(2)) settings.workers = random.between(2, 4);
  return settings;
}

void check_schedule(const Bytes& model, const Settings& settings, std::vector<Sample>& samples,
                    Random& random) {
  const Trace trace(settings.description());
  Deployment deployment(model, settings, random);
  ASSERT_TRUE(succeeded(deployment.load()));
  for (size_t i = 0; i < samples.size() && !::testing::Test::HasFailure(); ++i) {
    const Trace sample_trace("inference " + std::to_string(i) + " in an arena of " +
                             std::to_string(deployment.interpreter().arena_bytes()));
    deployment.check(samples[i]);
  }
}

void check_all_schedules(const Bytes& model, std::vector<Sample>& samples, Random& random) {
  for (const Backend* backend : all_backends()) {
    Settings fed{Plan::kMemory};
    fed.row_fed = true;
    Settings tiled{Plan::kSpeed};
    add_random_banks(tiled, random);
    Settings compiled{random.pick({Plan::kSpeed, Plan::kMemory})};
    compiled.compiled = true;
    for (Settings settings :
         {Settings{Plan::kSpeed}, Settings{Plan::kMemory}, Settings{Plan::kFastestThatFits}, fed,
          tiled, compiled, random_settings(random)}) {
      settings.backend = backend;
      check_schedule(model, settings, samples, random);
      if (::testing::Test::HasFailure()) return;
    }
  }
}

void check_graph(const ref::Graph& graph, Random& random) {
  const Trace trace(ref::to_string(graph));
  std::vector<Sample> samples{Sample(graph)};
  check_all_schedules(serialize(file_of(graph)), samples, random);
}

}  // namespace tarn::test
