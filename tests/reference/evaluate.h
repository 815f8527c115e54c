// Running a graph: its nodes in order, with its variables, branches and loops.
#pragma once

#include "reference/graph.h"

namespace reference {

// One inference, from the values of the graph's inputs and variables.
void evaluate(Graph& graph);

}  // namespace reference
