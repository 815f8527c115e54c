// Declares a program's variables, and adds the steps that read and write them.
//
// Every read is a snapshot and every write a copy, so a tensor never changes under its readers. The
// passes then remove the copies that aren't needed.
#pragma once

#include "tarn/compiler/graph_builder.h"
#include "tarn/kernels/sequence/control.h"

namespace tarn {

// Saved state holds these keys, so they must stay as docs/state.md gives them.
class VariableKey {
 public:
  static constexpr int32_t kMaxNameBytes = 1024;

  // What a variable that has no name belongs to.
  enum class Owner : uint8_t { kTensor = 1, kOperator, kOutput, kOperatorsSecond };

  VariableKey(const char* container, const char* name);
  VariableKey(Owner owner, int32_t subgraph, int32_t index);

  uint64_t bits() const { return hash_; }

 private:
  void add(const void* bytes, size_t count);

  uint64_t hash_ = 0xCBF29CE484222325;
};

// The index of the variable with this key, which is added if it is new. Negative if there is no
// room for it: the builder then has a shortage.
int32_t find_variable(GraphBuilder& graph, VariableKey key);

// Makes `tensor` stand for the variable itself. The first use settles the variable's type and size,
// and it starts at that tensor's zero point.
Code use_variable(GraphBuilder& graph, int32_t index, Tensor* tensor, Text& why);

// If `contents` is a constant, makes it what the variable holds after a load, and returns true.
bool set_initial_contents(GraphBuilder& graph, int32_t index, const Tensor& contents);

// Replaces a tensor by a copy of what it holds now.
void take_snapshot(GraphBuilder& graph, Tensor* tensor);

// Writes `value` to the end of `variable`: over all of it, if they have one size.
void append_to(GraphBuilder& graph, const Tensor& variable, const Tensor& value);

void add_control(GraphBuilder& graph, Control control, const Tensor* condition = nullptr);

}  // namespace tarn
