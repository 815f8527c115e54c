#include "models/graph_builder.h"

#include <algorithm>
#include <cmath>

#include "reference/elementwise.h"
#include "support/random_tensors.h"

namespace tarn::test {
namespace {

constexpr size_t kBiasInput = 2;

ref::Format format_that_holds(const std::vector<double>& values, ref::Type type) {
  double low = -0.1;
  double high = 0.1;
  for (const double value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  const ref::TypeFacts& facts = ref::facts_of(type);
  const double scale = (high - low) / static_cast<double>(facts.highest - facts.lowest);
  return {type,
          {static_cast<float>(scale), static_cast<int>(facts.lowest - std::lround(low / scale))}};
}

// A sum of `terms` products with these weights is about as large as one input.
ref::Tensor random_weights(ref::Type type, const ref::Shape& shape, int channel_axis,
                           Random& random) {
  ref::Tensor weights = uniform_tensor({type}, shape, random);
  const double gain = std::sqrt(shape[channel_axis] / static_cast<double>(weights.count()));
  for (double& value : weights.reals) value = static_cast<float>(value * gain);
  if (weights.is_float()) return weights;

  const auto scale = [&] { return static_cast<float>(gain / 64 * random.spread_real(0.4, 2)); };
  weights.quantization.scale = scale();
  weights.channel_axis = channel_axis;
  if (random.one_in(3)) return weights;
  weights.channel_scales.resize(shape[channel_axis]);
  std::generate(weights.channel_scales.begin(), weights.channel_scales.end(), scale);
  return weights;
}

ref::Tensor random_bias(const ref::Tensor& input, const ref::Tensor& weights, int channels,
                        Random& random) {
  if (input.is_float()) return uniform_tensor(input, {channels}, random);
  ref::Tensor bias({ref::Type::kInt32}, {channels});
  for (int channel = 0; channel < channels; ++channel) {
    bias.integers.push_back(random.between(-8000, 8000));
    bias.channel_scales.push_back(input.quantization.scale * weights.scale_of(channel));
  }
  return bias;
}

}  // namespace

int GraphBuilder::constant(const ref::Tensor& values) {
  graph_.tensors.push_back(values);
  return static_cast<int>(graph_.tensors.size()) - 1;
}

int GraphBuilder::input(const ref::Tensor& values) {
  graph_.inputs.push_back(constant(values));
  return graph_.inputs.back();
}

int GraphBuilder::input(ref::Type type, const ref::Shape& shape) {
  return input(uniform_tensor(random_format(type, random_), shape, random_));
}

int GraphBuilder::numbers(const std::vector<int>& values, ref::Type type) {
  return constant(
      integer_tensor({type}, {static_cast<int>(values.size())}, {values.begin(), values.end()}));
}

int GraphBuilder::node(ref::Node node, const ref::Format& format) {
  std::vector<const ref::Tensor*> operands;
  for (const int index : node.inputs) {
    if (index != ref::kAbsent) operands.push_back(&graph_.tensors[index]);
  }
  node.output = constant(ref::compute(node, operands, format));
  graph_.nodes.push_back(node);
  return node.output;
}

int GraphBuilder::calibrated_node(const ref::Node& node) {
  const ref::Type type = graph_.tensors[node.inputs[0]].type;
  if (!ref::facts_of(type).quantized) return this->node(node, {type});

  std::vector<ref::Tensor> reals;
  std::vector<const ref::Tensor*> operands;
  reals.reserve(node.inputs.size());
  for (const int index : node.inputs) {
    if (index == ref::kAbsent) continue;
    const ref::Tensor& operand = graph_.tensors[index];
    const bool is_number = operand.type == type || reals.size() == kBiasInput;
    reals.push_back(is_number ? ref::dequantize(operand) : operand);
    operands.push_back(&reals.back());
  }
  // Calibrating without the activation leaves its clamp something to cut.
  ref::Node trial = node;
  if (random_.one_in(2)) trial.activation = ref::Activation::kNone;
  return this->node(node, format_that_holds(ref::compute(trial, operands, {}).reals, type));
}

int GraphBuilder::weighted(ref::Node node, int input, const ref::Shape& weight_shape,
                           int channel_axis) {
  const int weights =
      constant(random_weights(graph_.tensors[input].type, weight_shape, channel_axis, random_));
  node.inputs = {input, weights};
  if (!random_.one_in(5)) {
    node.inputs.push_back(constant(random_bias(graph_.tensors[input], graph_.tensors[weights],
                                               weight_shape[channel_axis], random_)));
  } else if (random_.one_in(2)) {
    node.inputs.push_back(ref::kAbsent);
  }
  node.activation = random_activation(random_);
  return calibrated_node(node);
}

int GraphBuilder::convolution(int input, const ref::Window& window, int channels) {
  const int depth = graph_.tensors[input].shape[3];
  return weighted({ref::Op::kConvolution, {}, window}, input,
                  {channels, window.height, window.width, depth}, 0);
}

int GraphBuilder::depthwise(int input, const ref::Window& window, int multiplier) {
  const int channels = graph_.tensors[input].shape[3] * multiplier;
  return weighted({ref::Op::kDepthwise, {}, window}, input,
                  {1, window.height, window.width, channels}, 3);
}

int GraphBuilder::fully_connected(int input, int depth, int channels, bool keep_dims) {
  ref::Node node{ref::Op::kFullyConnected};
  node.keep_dims = keep_dims;
  return weighted(node, input, {channels, depth}, 0);
}

int GraphBuilder::pool(ref::Op op, int input, const ref::Window& window) {
  const ref::Format format = graph_.tensors[input];
  return node(
      {op, {input}, window, random_.one_in(4) ? ref::Activation::kRelu6 : ref::Activation{}},
      format);
}

int GraphBuilder::mean(int input, const std::vector<int>& axes, bool keep_dims) {
  ref::Node node{ref::Op::kMean, {input, numbers(axes)}};
  node.keep_dims = keep_dims;
  return calibrated_node(node);
}

int GraphBuilder::binary(ref::Op op, int first, int second) {
  return calibrated_node({op, {first, second}, {}, random_activation(random_)});
}

int GraphBuilder::leaky_relu(int input, float alpha) {
  ref::Node node{ref::Op::kLeakyRelu, {input}};
  node.coefficient = alpha;
  return calibrated_node(node);
}

int GraphBuilder::reshape(int input, const ref::Shape& shape) {
  const ref::Format format = graph_.tensors[input];
  return node({ref::Op::kReshape, {input, numbers(shape)}}, format);
}

int GraphBuilder::moved(ref::Op op, int input, const std::vector<std::vector<int>>& lists) {
  ref::Node layout{op, {input}};
  for (const std::vector<int>& list : lists) layout.inputs.push_back(numbers(list));
  const ref::Format format = (*this)[input];
  return node(layout, format);
}

int GraphBuilder::concatenate(const std::vector<int>& inputs, int axis) {
  ref::Node join{ref::Op::kConcatenation, inputs};
  join.axis = axis;
  const ref::Format format = (*this)[inputs[0]];
  return node(join, format);
}

int GraphBuilder::softmax(int input, float beta) {
  ref::Node softmax{ref::Op::kSoftmax, {input}};
  softmax.coefficient = beta;
  return node(softmax, graph_.tensors[input].is_float()
                           ? ref::Format{}
                           : ref::Format{ref::Type::kInt8, {1.0F / 256, -128}});
}

int GraphBuilder::add(ref::Node node, ref::Tensor example) {
  graph_.tensors.push_back(std::move(example));
  node.output = static_cast<int>(graph_.tensors.size()) - 1;
  return graph_.nodes.emplace_back(std::move(node)).output;
}

int GraphBuilder::variable(const ref::Tensor& initial) {
  graph_.variables.push_back(initial);
  return static_cast<int>(graph_.variables.size()) - 1;
}

int GraphBuilder::read(int variable) {
  ref::Node node{ref::Op::kRead};
  node.variable = variable;
  return add(node, graph_.variables[variable]);
}

void GraphBuilder::assign(int variable, int value) {
  graph_.nodes.emplace_back(ref::Node{ref::Op::kAssign, {value}}).variable = variable;
}

ref::Body GraphBuilder::collect(const std::function<int()>& body) {
  ref::Body inner;
  std::swap(inner.nodes, graph_.nodes);
  inner.result = body();
  std::swap(inner.nodes, graph_.nodes);
  return inner;
}

int GraphBuilder::branch(int flag, const std::function<int()>& body) {
  ref::Node node{ref::Op::kIf, {flag}};
  node.bodies = {collect(body), collect(body)};
  return add(node, graph_.tensors[node.bodies[0].result]);
}

int GraphBuilder::loop(int count, int first, const std::function<int(int)>& body) {
  const int parameter = constant(ref::Tensor(graph_.tensors[first]));
  ref::Node node{ref::Op::kWhile, {count, first}};
  node.bodies = {collect([&] { return body(parameter); })};
  node.bodies[0].parameter = parameter;
  return add(node, graph_.tensors[first]);
}

ref::Graph GraphBuilder::finish(const std::vector<int>& outputs) {
  graph_.outputs = outputs;
  return graph_;
}

}  // namespace tarn::test
