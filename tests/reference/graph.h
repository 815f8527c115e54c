// A model as plain data, and its results.
#pragma once

#include "reference/arithmetic.h"
#include "reference/window.h"

namespace reference {

// The values are the .tflite format's operator codes.
enum class Op {
  kAdd = 0,
  kAveragePool = 1,
  kConcatenation = 2,
  kConvolution = 3,
  kDepthwise = 4,
  kDequantize = 6,
  kFullyConnected = 9,
  kL2Pool = 12,
  kMaxPool = 17,
  kMultiply = 18,
  kReshape = 22,
  kSoftmax = 25,
  kPad = 34,
  kTranspose = 39,
  kMean = 40,
  kStridedSlice = 45,
  kArgMax = 56,
  kTile = 69,
  kSum = 74,
  kArgMin = 79,
  kProduct = 81,
  kMax = 82,
  kMin = 89,
  kAny = 91,
  kResizeNearest = 97,
  kLeakyRelu = 98,
  kMirrorPad = 100,
  kQuantize = 114,
  kIf = 118,
  kWhile = 119,
  kAll = 140,
  kRead = 143,
  kAssign = 144,
  kUpdateSlice = 151,
};

// The format's name, such as "CONV_2D".
const char* name_of(Op op);

constexpr int kAbsent = -1;

struct Node;

// Nodes that run only when their owner says so. They may read any tensor from before it.
struct Body {
  std::vector<Node> nodes;
  int result = kAbsent;
  int parameter = kAbsent;  // A loop's: the result of the turn before.
};

// IF's input is a flag, which chooses the first of its two bodies. WHILE's are a number of turns
// and its body's first parameter.
struct Node {
  Op op = Op::kAdd;
  std::vector<int> inputs = {};  // Indices of tensors. A bias may be kAbsent.
  Window window = {};
  Activation activation = Activation::kNone;
  bool keep_dims = false;
  float coefficient = 1;  // LEAKY_RELU's alpha or SOFTMAX's beta.
  int output = kAbsent;
  int axis = 0;  // CONCATENATION's.
  int variable = kAbsent;
  std::vector<Body> bodies = {};
};

// Every tensor has values: a constant's own, and for the others those of the latest evaluation.
struct Graph {
  std::vector<Tensor> tensors;
  std::vector<Node> nodes;
  std::vector<int> inputs;
  std::vector<int> outputs;
  std::vector<Tensor> variables;  // As they are now.

  bool is_constant(int tensor) const;
};

// `operands` are the node's inputs, without absent ones. It has no variable and no body.
Tensor compute(const Node& node, const std::vector<const Tensor*>& operands, const Format& format);

// One line for each input and node.
std::string to_string(const Graph& graph);

}  // namespace reference
