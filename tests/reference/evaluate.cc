#include "reference/evaluate.h"

#include <algorithm>

namespace reference {
namespace {

Tensor run(Graph& graph, const Body& body);

Tensor result_of(Graph& graph, const Node& node) {
  const auto input = [&](int index) { return graph.tensors[node.inputs[index]]; };
  if (node.op == Op::kRead) return graph.variables[node.variable];
  if (node.op == Op::kIf) return run(graph, node.bodies[input(0).integers[0] != 0 ? 0 : 1]);
  if (node.op == Op::kWhile) {
    Tensor carried = input(1);
    for (int64_t left = input(0).integers[0]; left > 0; --left) {
      graph.tensors[node.bodies[0].parameter] = carried;
      carried = run(graph, node.bodies[0]);
    }
    return carried;
  }
  std::vector<const Tensor*> operands;
  double inherited = 0;
  for (const int index : node.inputs) {
    if (index == kAbsent) continue;
    operands.push_back(&graph.tensors[index]);
    if (operands.back()->is_float()) inherited = std::max(inherited, operands.back()->slack);
  }
  Tensor output = compute(node, operands, graph.tensors[node.output]);
  // A float layer can be no more accurate than its inputs, however small its results.
  if (output.is_float()) output.slack = std::max(output.slack, inherited);
  return output;
}

void run(Graph& graph, const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    if (node.op == Op::kAssign) {
      graph.variables[node.variable] = graph.tensors[node.inputs[0]];
    } else {
      graph.tensors[node.output] = result_of(graph, node);
    }
  }
}

Tensor run(Graph& graph, const Body& body) {
  run(graph, body.nodes);
  return graph.tensors[body.result];
}

}  // namespace

void evaluate(Graph& graph) { run(graph, graph.nodes); }

}  // namespace reference
