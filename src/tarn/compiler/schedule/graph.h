// What the planner knows of a program. It has a node for each value, in the order in which they are
// computed, and a node's index also serves as a time. A step's facts are in its first output's
// node.
#pragma once

#include "tarn/compiler/memory/placement.h"
#include "tarn/kernels/sequence/control.h"
#include "tarn/runtime/instance.h"

namespace tarn {

// The compiler writes the records that the runtime only reads.
template <class T>
Span<T> writable(Span<const T> records) {
  return {const_cast<T*>(records.data), records.size};
}

struct Node {
  // Facts of the value.
  int32_t bytes;      // In the arena: 0 if it is bound, as a variable is too.
  int32_t row_bytes;  // 0 if it has no elements.
  uint16_t rows;      // If it is divisible.
  Index step;         // That computes it. -1 for a variable, or an input that the caller sets.
  Index last_reader;  // Itself if there is none, and the node count for a model's output.
  Index replaceable;  // An earlier value that this one can replace in place, or -1.
  uint8_t reader_count : 2;  // Up to 3. A value that a loop reads in every turn has that many.
  bool bound : 1;
  bool streams_out : 1;  // Every reader can take it row by row.

  // Facts of the step.
  bool starts_step : 1;  // It is a step's first output.
  bool divisible : 1;
  bool elementwise : 1;
  bool has_weights : 1;
  bool prefers_row_pairs : 1;
  bool can_accumulate : 1;  // From its first input's rows. It can then only end a group.
  bool joins_runs : 1;      // It is a concatenation whose pieces each lie in one run of its output.

  // Decisions.
  bool accumulates;
  uint8_t group_length;  // If not 0, this many nodes from here are a fused group.
  uint8_t best_group;    // The length of the one that ends here, on the best way. 0: a layer.
  Index time;            // The first node of its group, or of its step.
  Index owner;           // The first value that lies in the same buffer.

  // More facts of the step.
  int32_t scratch_bytes;
  int32_t table_bytes;  // Only if they aren't kept.

  // For choosing groups.
  int32_t score;                 // Of the best way through this node. find_tops reuses it.
  int32_t line_buffer_estimate;  // In bytes.
  int32_t live_before;           // Bytes of earlier values that are still needed.
};

struct Graph {
  Graph(Instance& of, Program& its_program, Node* node_room, Buffer* buffer_room,
        int32_t buffer_alignment)
      : instance(of),
        program(its_program),
        values(writable(its_program.values())),
        steps(writable(its_program.steps())),
        nodes{node_room, values.size},
        buffers{buffer_room, 2 * values.size},
        alignment(buffer_alignment) {}

  Instance& instance;
  Program& program;
  Span<Value> values;
  Span<Step> steps;
  Span<Node> nodes;
  // Two for each node: its value, and the scratch and tables of the stage that it starts.
  Span<Buffer> buffers;
  int32_t alignment;
  int64_t work = 0;  // Of one inference: roughly, in multiply-accumulates.

  Buffer& value_buffer(int32_t node) const { return buffers[2 * node]; }
  Buffer& work_buffer(int32_t node) const { return buffers[2 * node + 1]; }

  Step& step(int32_t node) const { return steps[nodes[node].step]; }

  bool runs(const Step& step, const Kernel& kernel) const {
    return &instance.kernel(step) == &kernel;
  }
  // Null unless the step only marks control flow.
  const Control* control(const Step& step) const {
    return kHasState && runs(step, kControlKernel)
               ? reinterpret_cast<const Control*>(program.at(step.params))
               : nullptr;
  }

  // None unless the node starts a step.
  Span<const Source> inputs(int32_t node) const {
    return nodes[node].starts_step ? program.inputs(step(node)) : Span<const Source>{};
  }
  // Whether a step's first input is one of the values from `first` on.
  bool reads_from(int32_t node, int32_t first) const {
    const Span<const Source> sources = inputs(node);
    return sources.size != 0 && sources[0].index() >= first;
  }

  // The fused group that starts at a node, or else that node alone.
  Range group_at(int32_t first) const {
    return {first, first + max<int32_t>(nodes[first].group_length, 1)};
  }
  Span<const Step> steps_of(Range group) const { return {&step(group.begin), group.size()}; }

  // How the step that computes a value sees it.
  Extent extent(int32_t node) const;
  // If the step accumulates.
  int32_t accumulators_bytes(int32_t node) const;
};

// Fills in the facts from the program's steps and ports.
void analyse(Graph& graph);

}  // namespace tarn
