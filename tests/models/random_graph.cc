#include "models/random_graph.h"

#include <algorithm>

#include "support/random_tensors.h"

namespace tarn::test {
namespace {

// Only operators with one right integer answer feed others, so whole graphs have one too.
class RandomGraph {
 public:
  explicit RandomGraph(Random& random)
      : random_(random),
        g_(random),
        type_(random.one_in(3) ? ref::Type::kFloat32 : ref::Type::kInt8) {}

  ref::Graph build() {
    int x = first_input();
    for (int layers = random_.between(1, 7); layers > 0; --layers) {
      earlier_.push_back(x);
      if (random_.one_in(15)) outputs_.push_back(x);
      x = layer(x);
    }
    if (!random_.one_in(3)) x = head(x);
    if (type_ == ref::Type::kInt8 && random_.one_in(5))
      x = g_.node({ref::Op::kDequantize, {x}}, {});
    outputs_.insert(outputs_.begin() + random_.between64(0, outputs_.size()), x);
    return g_.finish(outputs_);
  }

 private:
  ref::Shape shape_of(int x) const { return g_[x].shape; }

  int first_input() {
    const ref::Shape shape{random_.pick({1, 1, 1, 2, 3}), random_.between(3, 22),
                           random_.between(2, 12), random_.spread_between(1, 10)};
    if (type_ == ref::Type::kFloat32 || !random_.one_in(4)) return g_.input(type_, shape);
    const int x = g_.input(random_.pick({ref::Type::kFloat32, ref::Type::kUint8}), shape);
    return g_.node({ref::Op::kQuantize, {x}}, random_format(type_, random_));
  }

  int layer(int x) {
    switch (random_.between(0, 14)) {
      case 0:
      case 1:
        return g_.convolution(x, window_for(x), random_.spread_between(1, 20));
      case 2:
        return g_.depthwise(x, window_for(x), shape_of(x)[3] < 8 ? random_.between(1, 3) : 1);
      case 3:
        return pool(x, window_for(x));
      case 4:
      case 5:
        return residual(x);
      case 6:
        return join_earlier(x);
      case 7:
        return random_.one_in(2) ? reshaped(x) : gated(x);
      case 8:
        return padded(x);
      case 9:
        return rearranged(x);
      case 10:
        return concatenated(x);
      case 11:
        return in_strips(x);
      case 12:
        return random_.one_in(2) ? cropped(x) : as_signal(x);
      default:
        return shape_keeping_layer(x);
    }
  }

  ref::Window window_for(int x) { return random_convolution_window(shape_of(x), random_); }

  int pool(int x, ref::Window window) {
    window.dilation_y = window.dilation_x = 1;
    const bool l2 = type_ == ref::Type::kFloat32 && random_.one_in(5);
    return g_.pool(l2 ? ref::Op::kL2Pool : random_.pick({ref::Op::kAveragePool, ref::Op::kMaxPool}),
                   x, window);
  }

  int combine(int a, int b) {
    const ref::Op op = random_.one_in(4) ? ref::Op::kMultiply : ref::Op::kAdd;
    return random_.one_in(2) ? g_.binary(op, a, b) : g_.binary(op, b, a);
  }

  int shape_keeping_layer(int x) {
    ref::Window window = window_for(x);
    window.same = true;
    window.stride_y = window.stride_x = 1;
    switch (random_.between(0, 6)) {
      case 0:
        return g_.convolution(x, window, shape_of(x)[3]);
      case 1:
        return g_.depthwise(x, window, 1);
      case 2:
        return pool(x, window);
      case 3:
        return g_.leaky_relu(x, static_cast<float>(random_.real(-0.5, 1.5)));
      case 4:
        if (type_ == ref::Type::kFloat32) return combine(x, x);
        return g_.node({ref::Op::kQuantize, {x}}, rescaled_format(g_[x], 1, random_));
      default: {
        const ref::Format format = random_format(type_, random_);
        const ref::Tensor other =
            uniform_tensor(format, random_broadcast_of(shape_of(x), random_), random_);
        return combine(x, random_.one_in(3) ? g_.input(other) : g_.constant(other));
      }
    }
  }

  // The branches reach the join after different numbers of rows, or both shrink the image.
  int residual(int x) {
    int branch = x;
    int shortcut = x;
    if (random_.one_in(3)) {
      const int channels = random_.between(1, 12);
      branch = g_.convolution(x, {3, 3, 2, 2, true}, channels);
      shortcut = g_.convolution(x, {1, 1, 2, 2, true}, channels);
    }
    for (int layers = random_.between(1, 3); layers > 0; --layers) {
      branch = shape_keeping_layer(branch);
      if (random_.one_in(6)) shortcut = shape_keeping_layer(shortcut);
    }
    return combine(shortcut, branch);
  }

  // A long skip connection, which may cross others.
  int join_earlier(int x) {
    const int other = random_.pick_from(earlier_);
    return shape_of(other) == shape_of(x) ? combine(x, other) : shape_keeping_layer(x);
  }

  // Squeeze and excite: the second input is only ready when all of the first has passed.
  int gated(int x) {
    return combine(x, g_.mean(x, random_.pick<std::vector<int>>({{1, 2}, {1}, {2}, {3}}), true));
  }

  int reshaped(int x) {
    const ref::Shape s = shape_of(x);
    return g_.reshape(x, random_.pick<ref::Shape>({{s[0], s[2], s[1], s[3]},
                                                   {1, -1, s[2], s[3]},
                                                   {s[0], s[1], s[3], s[2]},
                                                   {s[0], -1, 1, s[3]}}));
  }

  int padded(int x) {
    const bool mirrors = random_.one_in(3);
    std::vector<int> amounts;
    for (int i = 0; i < 8; ++i) {
      const int most = mirrors ? std::min(shape_of(x)[i / 2] - 1, 3) : 3;
      amounts.push_back(i / 2 % 3 != 0 || random_.one_in(8) ? random_.between(0, most) : 0);
    }
    return g_.moved(mirrors ? ref::Op::kMirrorPad : ref::Op::kPad, x, {amounts});
  }

  int rearranged(int x) {
    const ref::Shape s = shape_of(x);
    switch (g_[x].count() > 3000 ? 3 : random_.between(0, 4)) {
      case 0:
        return g_.moved(
            ref::Op::kTranspose, x,
            {random_.pick<std::vector<int>>({{0, 2, 1, 3}, {0, 1, 3, 2}, {0, 3, 1, 2}})});
      case 1:
        return g_.moved(ref::Op::kTile, x, {{1, random_.between(1, 2), random_.between(1, 2), 1}});
      case 2:
        return g_.moved(ref::Op::kResizeNearest, x, {{random_.between(1, 2 * s[1]), 2 * s[2]}});
      default:
        std::vector<std::vector<int>> lists(3);
        for (const int size : s) {
          lists[0].push_back(random_.between(0, size / 3));
          lists[1].push_back(size - random_.between(0, size / 3));
          lists[2].push_back(random_.pick({1, 1, 2, 3}));
        }
        return g_.moved(ref::Op::kStridedSlice, x, lists);
    }
  }

  // Branches that keep the quantisation, and reach the join after different numbers of rows.
  int concatenated(int x) {
    if (g_[x].count() > 3000) return rearranged(x);
    std::vector<int> pieces{x};
    for (int more = random_.between(1, 3); more > 0; --more) {
      const int taps = random_.between(1, 4);
      const int from = random_.pick_from(pieces);
      pieces.push_back(random_.one_in(5) ? from
                                         : g_.pool(ref::Op::kMaxPool, from, {taps, 2, 1, 1, true}));
    }
    if (random_.one_in(2)) std::reverse(pieces.begin(), pieces.end());
    return g_.concatenate(pieces, random_.pick({3, 3, -1, 2, 1, 0}));
  }

  int rows_of(int x, int begin, int end) {
    const ref::Shape s = shape_of(x);
    return g_.moved(ref::Op::kStridedSlice, x,
                    {{0, begin, 0, 0}, {s[0], end, s[2], s[3]}, {1, 1, 1, 1}});
  }

  // With one batch this is a view, as are the strips below.
  int cropped(int x) {
    const int height = shape_of(x)[1];
    return rows_of(x, random_.between(0, height / 3), height - random_.between(0, height / 3));
  }

  // Strips of rows, which may overlap, go their own ways and are joined again.
  int in_strips(int x) {
    const int height = shape_of(x)[1];
    std::vector<int> strips;
    for (int row = 0; row < height;) {
      const int end = random_.between(row + 1, height);
      strips.push_back(rows_of(x, std::max(row - random_.between(0, 1), 0), end));
      row = end;
    }
    if (random_.one_in(8)) outputs_.push_back(strips.back());
    for (int& strip : strips) {
      for (int pools = random_.between(0, 2); pools > 0; --pools) {
        strip = g_.pool(ref::Op::kMaxPool, strip, {random_.between(1, 3), 2, 1, 1, true});
      }
    }
    if (random_.one_in(3)) std::reverse(strips.begin(), strips.end());
    return g_.concatenate(strips, 1);
  }

  // Time is the width, as in a Conv1D.
  int as_signal(int x) {
    x = g_.reshape(x, {1, 1, -1, shape_of(x)[3]});
    for (int layers = random_.between(1, 3); layers > 0; --layers) {
      ref::Window window = window_for(x);
      window.height = 1;
      switch (random_.between(0, 3)) {
        case 0:
          x = g_.convolution(x, window, random_.spread_between(1, 20));
          break;
        case 1:
          x = g_.depthwise(x, window, 1);
          break;
        case 2:
          x = pool(x, window);
          break;
        default:
          x = shape_keeping_layer(x);
      }
    }
    return x;
  }

  int head(int x) {
    const ref::Shape s = shape_of(x);
    switch (random_.between(0, 4)) {
      case 0:
        x = g_.mean(x, {1, 2}, random_.one_in(2));
        break;
      case 1:
        x = pool(x, {s[1], s[2]});
        break;
      case 2:
        return other_reduction(x);
      default:
        if (random_.one_in(2)) x = g_.reshape(x, {s[0], -1});
        x = g_.fully_connected(x, s[1] * s[2] * s[3], random_.spread_between(1, 20));
    }
    if (random_.one_in(2)) x = g_.fully_connected(x, shape_of(x).back(), random_.between(1, 12));
    return random_.one_in(2) ? g_.softmax(x) : x;
  }

  int other_reduction(int x) {
    const int axes = g_.numbers(random_.pick<std::vector<int>>(
        {{1, 2}, {1}, {2}, {3}, {0}, {0, 1, 2}, {1, 3}, {0, 1, 2, 3}}));
    if (random_.one_in(2)) return g_.calibrated_node({ref::Op::kSum, {x, axes}});
    const ref::Format format = g_[x];
    return g_.node({random_.pick({ref::Op::kMax, ref::Op::kMin}), {x, axes}}, format);
  }

  Random& random_;
  GraphBuilder g_;
  ref::Type type_;
  std::vector<int> earlier_;
  std::vector<int> outputs_;
};

}  // namespace

ref::Window random_convolution_window(const ref::Shape& shape, Random& random) {
  const auto taps = [&] { return random.pick({1, 1, 2, 3, 3, 3, 4, 5}); };
  const auto stride = [&] { return random.pick({1, 1, 1, 1, 2, 2, 3}); };
  const auto dilation = [&] { return random.one_in(6) ? random.between(2, 4) : 1; };
  ref::Window w{taps(), taps(), stride(), stride(), random.one_in(2), dilation(), dilation()};
  if (random.one_in(6)) w.height = w.width = 1;
  if ((w.height - 1) * w.dilation_y >= shape[1] || (w.width - 1) * w.dilation_x >= shape[2]) {
    w.same = true;
  }
  return w;
}

ref::Shape random_broadcast_of(const ref::Shape& shape, Random& random) {
  if (random.one_in(4)) return shape;
  ref::Shape result(shape.begin() + (random.one_in(2) ? 0 : random.between64(0, shape.size())),
                    shape.end());
  for (int& size : result) {
    if (random.one_in(2)) size = 1;
  }
  return result;
}

ref::Graph random_graph(Random& random) { return RandomGraph(random).build(); }

ref::Graph small_classifier(Random& random, int height) {
  GraphBuilder g(random);
  int x = g.convolution(g.input(ref::Type::kInt8, {1, height, 8, 3}), {3, 3, 1, 1, true}, 8);
  x = g.pool(ref::Op::kMaxPool, x, {2, 2, 2, 2});
  x = g.binary(ref::Op::kAdd, x, g.depthwise(x, {3, 3, 1, 1, true}, 1));
  return g.finish({g.fully_connected(g.mean(x, {1, 2}), 8, 5)});
}

}  // namespace tarn::test
