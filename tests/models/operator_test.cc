// Models of one operator, against the oracle, on every back end and schedule.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/pool_case.h"
#include "kernels/reduce_case.h"
#include "models/random_graph.h"
#include "models/schedules.h"
#include "support/random_tensors.h"

namespace tarn::test {
namespace {

ref::Type float_or_int8(Random& random) {
  return random.pick({ref::Type::kFloat32, ref::Type::kInt8, ref::Type::kInt8});
}

ref::Shape random_image(int channels, Random& random) {
  return {random.pick({1, 1, 2}), random.between(1, 8), random.between(1, 9), channels};
}

// `make` adds the input and the operator, and returns the output.
void check_operator(int seeds, const std::function<int(GraphBuilder&, Random&)>& make) {
  for_each_seed(seeds, [&](Random& random) {
    GraphBuilder g(random);
    check_graph(g.finish({make(g, random)}), random);
  });
}

ref::Op op_of(ref::Reduction kind) {
  constexpr ref::Op kOps[] = {ref::Op::kMean,    ref::Op::kSum, ref::Op::kMax, ref::Op::kMin,
                              ref::Op::kProduct, ref::Op::kAll, ref::Op::kAny};
  return kOps[static_cast<int>(kind)];
}

// Of either type, a scalar if it can be, and sometimes fed at run time.
int axes_operand(GraphBuilder& g, const std::vector<int>& axes, Random& random) {
  const ref::Shape shape = axes.size() == 1 && random.one_in(2)
                               ? ref::Shape{}
                               : ref::Shape{static_cast<int>(axes.size())};
  const ref::Tensor tensor = integer_tensor({random.pick({ref::Type::kInt32, ref::Type::kInt64})},
                                            shape, {axes.begin(), axes.end()});
  return random.one_in(4) ? g.input(tensor) : g.constant(tensor);
}

int add_reduction(GraphBuilder& g, const ReduceCase& c, Random& random) {
  ref::Node node{op_of(c.kind), {g.input(c.input), axes_operand(g, c.axes, random)}};
  node.keep_dims = c.keep_dims;
  return g.node(node, c.output);
}

TEST(ModelOperator, Pools) {
  check_operator(150, [](GraphBuilder& g, Random& random) {
    constexpr ref::Op kOps[] = {ref::Op::kAveragePool, ref::Op::kMaxPool, ref::Op::kL2Pool};
    const PoolCase c = random_pool(random);
    return g.node({kOps[static_cast<int>(c.kind)], {g.input(c.input)}, c.window, c.activation},
                  c.output);
  });
}

TEST(ModelOperator, Reductions) {
  check_operator(400, [](GraphBuilder& g, Random& random) {
    return add_reduction(g, random_reduction(random), random);
  });
}

TEST(ModelOperator, ReductionsOfEmptyTensors) {
  check_operator(100, [](GraphBuilder& g, Random& random) {
    ref::Shape shape = random_shape(3, 100, random);
    shape[random.between(0, 2)] = 0;
    const ReduceKind kind = random.pick_from(all_reduce_kinds());
    return add_reduction(g, random_reduction(kind, shape, random_axes(3, random), random), random);
  });
}

// Tiles and rows cut the terms into short pieces, whose rounding errors mustn't add up.
TEST(ModelOperator, LongFloatSumsStayAccurateInShortPieces) {
  Random random(0);
  GraphBuilder g(random);
  const int input = g.input(float_tensor({1, 30000, 1, 2}, std::vector<double>(60000, 0.1)));
  const ref::Graph graph = g.finish({g.mean(input, {1, 2})});
  std::vector<Sample> samples{Sample(graph)};
  Settings fed{Plan::kMemory};
  fed.row_fed = true;
  Settings tiled;
  tiled.bank_bytes = {100};
  for (const Settings& settings : {fed, tiled}) {
    check_schedule(serialize(file_of(graph)), settings, samples, random);
  }
}

TEST(ModelOperator, Searches) {
  check_operator(100, [](GraphBuilder& g, Random& random) {
    const SearchCase c = random_search(random);
    const ref::Op op = c.kind == ref::Extreme::kMax ? ref::Op::kArgMax : ref::Op::kArgMin;
    return g.node({op, {g.input(c.input), axes_operand(g, {c.axis}, random)}}, {c.index_type});
  });
}

TEST(ModelOperator, Convolutions) {
  check_operator(150, [](GraphBuilder& g, Random& random) {
    const ref::Shape shape = random_image(random.spread_between(1, 36), random);
    const int input = g.input(float_or_int8(random), shape);
    const ref::Window window = random_convolution_window(shape, random);
    return g.convolution(input, window, random.spread_between(1, 40));
  });
}

TEST(ModelOperator, DepthwiseConvolutions) {
  check_operator(150, [](GraphBuilder& g, Random& random) {
    const int multiplier = random.one_in(3) ? random.between(2, 9) : 1;
    const ref::Shape shape = random_image(random.spread_between(1, 70 / multiplier), random);
    const int input = g.input(float_or_int8(random), shape);
    return g.depthwise(input, random_convolution_window(shape, random), multiplier);
  });
}

TEST(ModelOperator, FullyConnectedLayers) {
  check_operator(150, [](GraphBuilder& g, Random& random) {
    const int depth = random.spread_between(1, 600);
    const ref::Shape shape =
        random.pick<ref::Shape>({{depth}, {1, depth}, {5, depth}, {2, 3, depth}});
    const int input = g.input(float_or_int8(random), shape);
    const int channels = random.spread_between(1, 40);
    return g.fully_connected(input, depth, channels, random.one_in(2));
  });
}

TEST(ModelOperator, EveryChannelCountPastTwoVectors) {
  for_each_seed(1, [](Random& random) {
    for (int channels = 1; channels <= 66 && !HasFailure(); ++channels) {
      for (const ref::Type type : {ref::Type::kFloat32, ref::Type::kInt8}) {
        GraphBuilder g(random);
        const int x = g.input(type, {1, 2, 3, channels});
        const int per_channel = g.input(type, {channels});
        check_graph(g.finish({g.convolution(x, {1, 2, 1, 1, true}, 67 - channels),
                              g.depthwise(x, {3, 3, 1, 1, true}, 1),
                              g.fully_connected(per_channel, channels, 67 - channels),
                              g.binary(ref::Op::kAdd, x, per_channel),
                              g.binary(ref::Op::kMultiply, x, per_channel), g.leaky_relu(x, 0.1F)}),
                    random);
      }
    }
  });
}

// Instructions that add pairs of byte products in 16 bits saturate on these.
TEST(ModelOperator, LargestProductsOfBytes) {
  check_operator(30, [](GraphBuilder& g, Random& random) {
    constexpr int kDepth = 40;
    const int value = random.pick({-128, 127});
    const int input =
        g.input(constant_tensor({ref::Type::kInt8, {0.1F, -1 - value}}, {1, 3, 3, kDepth}, value));
    const ref::Op op =
        random.pick({ref::Op::kConvolution, ref::Op::kDepthwise, ref::Op::kFullyConnected});
    ref::Shape shape{op == ref::Op::kDepthwise ? 1 : 9, 3, 3, kDepth};
    if (op == ref::Op::kFullyConnected) shape = {9, 9 * kDepth};
    const int weights =
        g.constant(constant_tensor({ref::Type::kInt8, {0.1F}}, shape, random.pick({-128, 127})));
    return g.calibrated_node({op, {input, weights}, {3, 3, 1, 1, true}});
  });
}

// Each channel has another shift, from left to far right, and a bias that keeps its results in
// range.
TEST(ModelOperator, EveryShiftOfTheOutput) {
  check_operator(30, [](GraphBuilder& g, Random& random) {
    constexpr int kChannels = 41;
    const ref::Op op =
        random.pick({ref::Op::kConvolution, ref::Op::kDepthwise, ref::Op::kFullyConnected});
    ref::Tensor input({ref::Type::kInt8, {1, random.between(-100, 100)}}, {1, 2, 3, kChannels});
    while (input.integers.size() < input.count()) input.push_real(random.between(-2, 2));

    ref::Tensor weights({ref::Type::kInt8}, {kChannels, 1, 1, kChannels});
    if (op == ref::Op::kFullyConnected) weights.shape = {kChannels, kChannels};
    if (op == ref::Op::kDepthwise) {
      weights.shape[0] = 1;
      weights.channel_axis = 3;
    }
    while (weights.integers.size() < weights.count()) weights.push_real(random.between(-1, 1));
    ref::Tensor bias({ref::Type::kInt32}, {kChannels});
    for (int channel = 0; channel < kChannels; ++channel) {
      const double scale = std::ldexp(random.one_in(3) ? 1 : random.real(1, 2), 4 - channel);
      weights.channel_scales.push_back(static_cast<float>(scale));
      bias.push_real(random.real(-1, 1) * std::min(100 / scale, 2e9));
    }
    return g.node({op, {g.input(input), g.constant(weights), g.constant(bias)}},
                  {ref::Type::kInt8, {1, random.between(-20, 20)}});
  });
}

TEST(ModelOperator, AddAndMultiplyWithScalesFarApart) {
  check_operator(60, [](GraphBuilder& g, Random& random) {
    const auto input = [&] {
      const double scale = random.spread_real(1e-4, 10);
      const ref::Format format{ref::Type::kInt8,
                               {static_cast<float>(scale), random.between(-128, 127)}};
      return g.input(uniform_tensor(format, {7, 45}, random));
    };
    const ref::Node node{random.pick({ref::Op::kAdd, ref::Op::kMultiply}), {input(), input()}};
    const float a = g[node.inputs[0]].quantization.scale;
    const float b = g[node.inputs[1]].quantization.scale;
    const double unit = node.op == ref::Op::kAdd ? std::max(a, b) : a * b;
    return g.node(node,
                  {ref::Type::kInt8, {static_cast<float>(unit * random.spread_real(0.05, 500))}});
  });
}

TEST(ModelOperator, AddAndMultiplyWithBroadcasting) {
  check_operator(300, [](GraphBuilder& g, Random& random) {
    const ref::Type type = float_or_int8(random);
    const ref::Shape shape = random_shape(random.between(0, 8), 1500, random);
    const int first = g.input(type, random_broadcast_of(shape, random));
    const ref::Format format = random_format(type, random);
    ref::Tensor other = uniform_tensor(format, random_broadcast_of(shape, random), random);
    if (random.one_in(4)) sprinkle_non_finite(other, random);
    const int second = random.one_in(2) ? g.input(other) : g.constant(other);
    const ref::Op op = random.pick({ref::Op::kAdd, ref::Op::kMultiply});
    return random.one_in(2) ? g.binary(op, first, second) : g.binary(op, second, first);
  });
}

int any_input(GraphBuilder& g, ref::Type type, Random& random) {
  const ref::Format format = random_format(type, random);
  ref::Tensor tensor =
      uniform_tensor(format, random_shape(random.between(0, 5), 1000, random), random);
  if (random.one_in(3)) sprinkle_non_finite(tensor, random);
  return g.input(tensor);
}

TEST(ModelOperator, LeakyRelu) {
  check_operator(80, [](GraphBuilder& g, Random& random) {
    const int input = any_input(g, float_or_int8(random), random);
    return g.leaky_relu(input, random.pick({0.0F, 0.01F, 0.2F, 0.5F, 1.0F, 3.0F, -0.3F}));
  });
}

TEST(ModelOperator, QuantizeAndDequantize) {
  check_operator(150, [](GraphBuilder& g, Random& random) {
    const int input = any_input(g, random.pick_from(kPoolTypes), random);
    if (!g[input].is_float() && random.one_in(3))
      return g.node({ref::Op::kDequantize, {input}}, {});
    return g.node({ref::Op::kQuantize, {input}},
                  random_format(random.pick_from(kQuantizedTypes), random));
  });
}

// Multiplying by the scale's reciprocal, or adding a half, gets some of these wrong.
TEST(ModelOperator, QuantizeAroundEveryTie) {
  check_operator(12, [](GraphBuilder& g, Random& random) {
    const ref::Format format = random_format(random.pick_from(kQuantizedTypes), random);
    std::vector<double> values;
    for (int step = -260; step < 260; ++step) {
      const float tie = (static_cast<float>(step) + 0.5F) * format.quantization.scale;
      values.insert(values.end(), {std::nextafter(tie, 0.0F), tie, std::nextafter(tie, 2 * tie)});
    }
    const int input = g.input(float_tensor({static_cast<int>(values.size())}, values));
    return g.node({ref::Op::kQuantize, {input}}, format);
  });
}

TEST(ModelOperator, QuantizeTakesNanToTheZeroPointAndSaturatesInfinities) {
  Random random(0);
  GraphBuilder g(random);
  const int input = g.input(float_tensor({5}, {NAN, INFINITY, -INFINITY, FLT_MAX, -3e9}));
  const int output = g.node({ref::Op::kQuantize, {input}}, {ref::Type::kInt8, {0.5F, 7}});
  ASSERT_EQ(g[output].integers, (std::vector<int64_t>{7, 127, -128, 127, -128}));
  check_graph(g.finish({output}), random);
}

TEST(ModelOperator, ActivationsKeepNan) {
  check_operator(30, [](GraphBuilder& g, Random& random) {
    ref::Tensor values = uniform_tensor({}, {1, 6, 7, random.between(1, 20)}, random);
    values.reals[random.between(0, 41)] = NAN;
    const int input = g.input(values);
    const ref::Window window{3, 3, 1, 1, true};
    return random.one_in(2) ? g.convolution(input, window, 11) : g.depthwise(input, window, 1);
  });
}

TEST(ModelOperator, Softmax) {
  check_operator(80, [](GraphBuilder& g, Random& random) {
    const ref::Type type = float_or_int8(random);
    const ref::Format format = random_format(type, random);
    const ref::Shape shape = random_shape(random.between(1, 4), 300, random);
    const int input = g.input(patterned_tensor(format, shape, random));
    return g.softmax(input, random.pick({1.0F, 1.0F, 0.3F, 4.0F}));
  });
}

TEST(ModelOperator, Reshape) {
  check_operator(20, [](GraphBuilder& g, Random& random) {
    const int input = g.input(random.pick_from(kNumberTypes), {2, 3, 4});
    return g.reshape(input, random.pick<ref::Shape>({{24}, {-1}, {4, -1, 2}, {1, 2, 1, 2, 2, 3}}));
  });
}

}  // namespace
}  // namespace tarn::test
