// Holds one model to the oracle under many schedules.
#pragma once

#include "models/deployment.h"

namespace tarn::test {

// Any plan, back end, way of handing tensors over, fast memory and workers.
Settings random_settings(Random& random);

// One to four banks of any size, with any engine and cache.
void add_random_banks(Settings& settings, Random& random);

// Loads once, and runs every sample in turn.
void check_schedule(const Bytes& model, const Settings& settings, std::vector<Sample>& samples,
                    Random& random);

// On every back end: the speed plan, the memory plan, a budget, and random mixtures with them.
void check_all_schedules(const Bytes& model, std::vector<Sample>& samples, Random& random);

// The same for a graph, on the values that its inputs have.
void check_graph(const ref::Graph& graph, Random& random);

}  // namespace tarn::test
