#include "tarn/compiler/call_stack.h"

namespace tarn {
namespace {

// Saturates at a count that is past every limit.
void add_held(int32_t& total, int32_t count) { total = min(total + count, kMaxTensors + 1); }

void clear(Span<TensorState> tensors) {
  for (TensorState& state : tensors) state = {};
}

}  // namespace

CallStack::CallStack(Model& model, int32_t main, Span<TensorState> room)
    : model_(model), room_end_(room.end()) {
  frames_[0].subgraph = main;
  frames_[0].tensors = {room.data, model.tensor_count()};
  clear(frames_[0].tensors);
  if (!kHasSubgraphs) return;
  operator_total_ = model.operator_count();
  tensor_total_ = model.tensor_count();
}

void CallStack::select(int32_t depth) {
  depth_ = depth;
  model_.select(frame().subgraph);
}

Status CallStack::open(int32_t subgraph, Text& why) {
  if (subgraph < 0 || subgraph >= model_.subgraph_count()) {
    why.add("it calls subgraph %, but the model has %", subgraph, model_.subgraph_count());
    return {Code::kInvalidModel, ""};
  }
  if (model_.subgraph_count() > kMaxSubgraphs) return kTooManySubgraphs;
  for (const Frame& caller : Span<const Frame>{frames_, depth() + 1}) {
    if (caller.subgraph != subgraph) continue;
    why.add("subgraph % calls itself, which is not supported", subgraph);
    return {Code::kUnsupported, ""};
  }
  if (!kHasSubgraphs || depth_ == kMaxNesting) return kTooDeep;

  const Subgraph graph = model_.subgraph(subgraph);
  add_held(operator_total_, graph.operators.size() + 1);
  add_held(tensor_total_, graph.tensors.size());
  if (operator_total_ > kMaxSteps) return kTooManySteps;
  if (tensor_total_ > kMaxTensors) return kTooManyTensors;

  Frame callee;
  callee.subgraph = subgraph;
  callee.tensors = {frame().tensors.end(), graph.tensors.size()};
  const int32_t main = frames_[0].subgraph;
  for (int32_t other = 0; other < max(subgraph, main + 1); ++other) {
    if (other >= subgraph && other != main) continue;
    const Subgraph earlier = model_.subgraph(other);
    add_held(callee.first_operator, earlier.operators.size());
    add_held(callee.first_tensor, earlier.tensors.size());
  }
  if (callee.first_operator + graph.operators.size() > kMaxSteps) return kTooManySteps;
  if (callee.first_tensor + graph.tensors.size() > kMaxTensors) return kTooManyTensors;
  is_full_ = callee.tensors.size > room_end_ - callee.tensors.data;
  if (is_full_) return {Code::kArenaTooSmall, ""};
  clear(callee.tensors);
  frames_[depth_ + 1] = callee;
  return {};
}

int32_t count_all_tensors(Model& model) {
  int32_t count = 0;
  for (int32_t index = 0; index < model.subgraph_count(); ++index) {
    add_held(count, model.subgraph(index).tensors.size());
  }
  return count;
}

}  // namespace tarn
