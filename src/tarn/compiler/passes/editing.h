// What passes look at steps and change them with. The graph must have been analysed.
#pragma once

#include "tarn/compiler/schedule/graph.h"

namespace tarn {

template <class Params>
Params& params_of(const Graph& graph, const Step& step) {
  return *reinterpret_cast<Params*>(const_cast<uint8_t*>(graph.program.at(step.params)));
}

// Null unless a step with this kernel computes the source, which isn't a view.
Step* producer_of(const Graph& graph, Source source, const Kernel& kernel);

// Whether `step` has all of the output of `before` as its first input, and nothing else reads that.
bool is_only_reader(const Graph& graph, const Step& step, const Step& before);

// Whether the step is an assignment to all of a variable.
bool is_assignment(const Graph& graph, const Step& step);

// Makes every step and port that reads the value `old` read `replacement`.
void replace_uses(Graph& graph, int32_t old, int32_t replacement);

// Nothing may read its outputs. It stays in its place until `remove_dropped_steps`.
inline void drop(Step& step) { step.input_count = step.output_count = 0; }
inline bool is_dropped(const Step& step) { return step.output_count == 0; }

// Renumbers the values and steps that are left, and analyses the graph again.
void remove_dropped_steps(Graph& graph);

}  // namespace tarn
