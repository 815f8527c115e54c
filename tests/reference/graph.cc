#include "reference/graph.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "reference/elementwise.h"
#include "reference/layout.h"
#include "reference/pooling.h"
#include "reference/reduction.h"
#include "reference/weighted.h"

namespace reference {
namespace {

std::vector<int> numbers_in(const Tensor& tensor) {
  return {tensor.integers.begin(), tensor.integers.end()};
}

// One size may be -1, for whatever is left.
Tensor reshape(Tensor tensor, Shape shape) {
  const auto open = std::find(shape.begin(), shape.end(), -1);
  if (open != shape.end()) {
    *open = 1;
    *open = static_cast<int>(tensor.count() / count_of(shape));
  }
  tensor.shape = shape;
  return tensor;
}

std::string describe(const Graph& graph, int index) {
  if (index == kAbsent) return "none";
  const Tensor& tensor = graph.tensors[index];
  std::string text = "t" + std::to_string(index);
  if (!graph.is_constant(index)) return text;
  text += " constant " + to_string(tensor.shape);
  const bool is_list = tensor.type == Type::kInt32 || tensor.type == Type::kInt64;
  if (is_list && tensor.count() <= 8) text += " = " + to_string(numbers_in(tensor));
  return tensor.channel_scales.empty() ? text : text + " per channel";
}

std::string declare(const Graph& graph, int index) {
  const Tensor& tensor = graph.tensors[index];
  return "\n  t" + std::to_string(index) + " " + to_string(tensor.shape) + " " + to_string(tensor);
}

bool makes(const std::vector<Node>& nodes, int tensor) {
  const auto is_in = [&](const Body& body) {
    return body.parameter == tensor || makes(body.nodes, tensor);
  };
  return std::any_of(nodes.begin(), nodes.end(), [&](const Node& node) {
    return node.output == tensor || std::any_of(node.bodies.begin(), node.bodies.end(), is_in);
  });
}

std::string list(const Graph& graph, const std::vector<Node>& nodes) {
  std::ostringstream text;
  for (const Node& node : nodes) {
    text << (node.output == kAbsent ? "\n  " : declare(graph, node.output) + " = ")
         << name_of(node.op);
    if (node.variable != kAbsent) text << ", v" << node.variable;
    for (const int input : node.inputs) text << ", " << describe(graph, input);
    const std::string window = to_string(node.window);
    if (window != to_string(Window{})) text << ", " << window;
    if (node.activation != Activation::kNone) {
      text << ", activation " << static_cast<int>(node.activation);
    }
    if (node.coefficient != 1) text << ", coefficient " << node.coefficient;
    for (const Body& body : node.bodies) {
      text << "\n  { " << (body.parameter == kAbsent ? "" : describe(graph, body.parameter))
           << list(graph, body.nodes) << "\n  } gives " << describe(graph, body.result);
    }
  }
  return text.str();
}

}  // namespace

const char* name_of(Op op) {
  static const std::map<Op, const char*> kNames = {{Op::kAdd, "ADD"},
                                                   {Op::kAveragePool, "AVERAGE_POOL_2D"},
                                                   {Op::kConvolution, "CONV_2D"},
                                                   {Op::kDepthwise, "DEPTHWISE_CONV_2D"},
                                                   {Op::kDequantize, "DEQUANTIZE"},
                                                   {Op::kFullyConnected, "FULLY_CONNECTED"},
                                                   {Op::kL2Pool, "L2_POOL_2D"},
                                                   {Op::kMaxPool, "MAX_POOL_2D"},
                                                   {Op::kMultiply, "MUL"},
                                                   {Op::kReshape, "RESHAPE"},
                                                   {Op::kSoftmax, "SOFTMAX"},
                                                   {Op::kMean, "MEAN"},
                                                   {Op::kArgMax, "ARG_MAX"},
                                                   {Op::kSum, "SUM"},
                                                   {Op::kArgMin, "ARG_MIN"},
                                                   {Op::kProduct, "REDUCE_PROD"},
                                                   {Op::kMax, "REDUCE_MAX"},
                                                   {Op::kMin, "REDUCE_MIN"},
                                                   {Op::kAny, "REDUCE_ANY"},
                                                   {Op::kLeakyRelu, "LEAKY_RELU"},
                                                   {Op::kQuantize, "QUANTIZE"},
                                                   {Op::kAll, "REDUCE_ALL"},
                                                   {Op::kConcatenation, "CONCATENATION"},
                                                   {Op::kPad, "PAD"},
                                                   {Op::kMirrorPad, "MIRROR_PAD"},
                                                   {Op::kTranspose, "TRANSPOSE"},
                                                   {Op::kStridedSlice, "STRIDED_SLICE"},
                                                   {Op::kTile, "TILE"},
                                                   {Op::kIf, "IF"},
                                                   {Op::kWhile, "WHILE"},
                                                   {Op::kRead, "READ_VARIABLE"},
                                                   {Op::kAssign, "ASSIGN_VARIABLE"},
                                                   {Op::kUpdateSlice, "DYNAMIC_UPDATE_SLICE"},
                                                   {Op::kResizeNearest, "RESIZE_NEAREST_NEIGHBOR"}};
  return kNames.at(op);
}

bool Graph::is_constant(int tensor) const {
  return std::count(inputs.begin(), inputs.end(), tensor) == 0 && !makes(nodes, tensor);
}

Tensor compute(const Node& node, const std::vector<const Tensor*>& operands, const Format& format) {
  const Tensor& input = *operands[0];
  const auto pool_by = [&](Pool kind) {
    return pool(kind, input, node.window, node.activation, format);
  };
  const auto reduce_by = [&](Reduction kind) {
    return reduce(kind, input, numbers_in(*operands[1]), node.keep_dims, format);
  };
  const auto search_for = [&](Extreme kind) {
    return arg_extreme(kind, input, numbers_in(*operands[1])[0], format.type);
  };
  const auto layer = [&] {
    const Tensor* bias = operands.size() > 2 ? operands[2] : nullptr;
    return Layer{input, *operands[1], bias, node.activation, format};
  };
  const auto list = [&](int operand) { return numbers_in(*operands[operand]); };
  // clang-format off
  switch (node.op) {
    case Op::kAveragePool:    return pool_by(Pool::kAverage);
    case Op::kMaxPool:        return pool_by(Pool::kMax);
    case Op::kL2Pool:         return pool_by(Pool::kL2);
    case Op::kMean:           return reduce_by(Reduction::kMean);
    case Op::kSum:            return reduce_by(Reduction::kSum);
    case Op::kMax:            return reduce_by(Reduction::kMax);
    case Op::kMin:            return reduce_by(Reduction::kMin);
    case Op::kProduct:        return reduce_by(Reduction::kProduct);
    case Op::kAll:            return reduce_by(Reduction::kAll);
    case Op::kAny:            return reduce_by(Reduction::kAny);
    case Op::kArgMax:         return search_for(Extreme::kMax);
    case Op::kArgMin:         return search_for(Extreme::kMin);
    case Op::kConvolution:    return convolve(layer(), node.window);
    case Op::kDepthwise:      return convolve_depthwise(layer(), node.window);
    case Op::kFullyConnected: return connect_fully(layer(), node.keep_dims);
    case Op::kAdd:            return add(input, *operands[1], node.activation, format);
    case Op::kMultiply:       return multiply(input, *operands[1], node.activation, format);
    case Op::kLeakyRelu:      return leaky_relu(input, node.coefficient, format);
    case Op::kSoftmax:        return softmax(input, node.coefficient, format);
    case Op::kQuantize:       return quantize(input, format);
    case Op::kDequantize:     return dequantize(input);
    case Op::kReshape:        return reshape(input, list(1));
    case Op::kConcatenation:  return concatenate(operands, node.axis);
    case Op::kPad:            return pad(input, list(1), false);
    case Op::kMirrorPad:      return pad(input, list(1), true);
    case Op::kTranspose:      return transpose(input, list(1));
    case Op::kStridedSlice:   return slice(input, list(1), list(2), list(3));
    case Op::kTile:           return tile(input, list(1));
    case Op::kResizeNearest:  return resize_nearest(input, list(1));
    case Op::kUpdateSlice:    return update_slice(input, *operands[1], list(2));
    default:                  return {};
  }
  // clang-format on
}

std::string to_string(const Graph& graph) {
  std::ostringstream text;
  text << "graph with outputs " << to_string(graph.outputs);
  for (const int input : graph.inputs) text << declare(graph, input) << " = input";
  return text.str() + list(graph, graph.nodes);
}

}  // namespace reference
