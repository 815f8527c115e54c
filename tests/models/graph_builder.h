// Builds graphs layer by layer, with random weights and quantisations that suit the values.
#pragma once

#include <functional>

#include "reference/graph.h"
#include "support/bridge.h"

namespace tarn::test {

// Tensors go by index. Each function that adds a node returns its output.
class GraphBuilder {
 public:
  explicit GraphBuilder(Random& random) : random_(random) {}

  const ref::Tensor& operator[](int tensor) const { return graph_.tensors[tensor]; }

  int input(const ref::Tensor& values);
  int input(ref::Type type, const ref::Shape& shape);
  int constant(const ref::Tensor& values);
  // A list of axes or sizes.
  int numbers(const std::vector<int>& values, ref::Type type = ref::Type::kInt32);

  int node(ref::Node node, const ref::Format& format);
  // A quantised output gets a range that just holds its values, so that errors don't hide in
  // saturation or below one step.
  int calibrated_node(const ref::Node& node);

  int convolution(int input, const ref::Window& window, int channels);
  int depthwise(int input, const ref::Window& window, int multiplier);
  int fully_connected(int input, int depth, int channels, bool keep_dims = false);
  int pool(ref::Op op, int input, const ref::Window& window);
  int mean(int input, const std::vector<int>& axes, bool keep_dims = false);
  int binary(ref::Op op, int first, int second);
  int leaky_relu(int input, float alpha);
  int reshape(int input, const ref::Shape& shape);
  // A layout operator whose other inputs are lists of numbers.
  int moved(ref::Op op, int input, const std::vector<std::vector<int>>& lists);
  int concatenate(const std::vector<int>& inputs, int axis);
  int softmax(int input, float beta = 1);

  // Variables go by their own indices.
  int variable(const ref::Tensor& initial);
  int read(int variable);
  void assign(int variable, int value);
  // `body` adds nodes and returns their result. A branch calls it twice.
  int branch(int flag, const std::function<int()>& body);
  int loop(int count, int first, const std::function<int(int)>& body);

  ref::Graph finish(const std::vector<int>& outputs);

 private:
  ref::Body collect(const std::function<int()>& body);
  // Adds a node whose output is like `example`, without computing it.
  int add(ref::Node node, ref::Tensor example);
  int weighted(ref::Node node, int input, const ref::Shape& weight_shape, int channel_axis);

  Random& random_;
  ref::Graph graph_;
};

}  // namespace tarn::test
