// Random models with state and control flow.
#pragma once

#include "models/deployment.h"

namespace tarn::test {

// Blocks that each keep the shape of a few new rows: histories that windows slide over, running
// values, updates, and branches and loops with more blocks inside.
ref::Graph random_stream(Random& random);

// Successive inferences from the graph's initial state, with new inputs for each.
std::vector<Sample> random_steps(ref::Graph graph, int count, Random& random);

}  // namespace tarn::test
