#include "models/random_stream.h"

#include "models/graph_builder.h"
#include "reference/evaluate.h"
#include "support/random_tensors.h"

namespace tarn::test {
namespace {

constexpr int kMaxBlockDepth = 3;

// As indices they may be out of range, and as counts of turns they are few.
ref::Tensor small_numbers(const ref::Shape& shape, Random& random) {
  std::vector<int64_t> values(ref::count_of(shape));
  for (int64_t& value : values) value = random.between(-1, 3);
  return integer_tensor({ref::Type::kInt32}, shape, values);
}

class RandomStream {
 public:
  explicit RandomStream(Random& random)
      : random_(random),
        g_(random),
        shape_{1, random.pick({1, 1, 1, 2, 3}), random.pick({1, 1, 3}),
               random.spread_between(1, 40)} {}

  ref::Graph build() {
    int x = g_.input(random_.one_in(4) ? ref::Type::kFloat32 : ref::Type::kInt8, shape_);
    for (int count = random_.between(1, 5); count > 0; --count) x = block(x);
    outputs_.push_back(x);
    return g_.finish(outputs_);
  }

 private:
  bool is_float(int x) const { return g_[x].is_float(); }

  // Something else that looks at a tensor may keep a pass from applying.
  void maybe_observe(int x) {
    if (depth_ == 0 && random_.one_in(8)) outputs_.push_back(x);
  }

  int block(int x) {
    const int kind = random_.between(0, depth_ < kMaxBlockDepth ? 9 : 7);
    if (kind < 4) return over_history(x);
    if (kind < 6) return running_value(x);
    if (kind == 6) return updated(x);
    if (kind == 7) return g_.depthwise(x, {3, 3, 1, 1, true}, 1);
    return kind == 8 ? branch(x) : loop(x);
  }

  int rows(int x, int first, int count) {
    return g_.moved(ref::Op::kStridedSlice, x,
                    {{0, first, 0, 0}, {1, first + count, shape_[2], shape_[3]}, {1, 1, 1, 1}});
  }

  int new_variable(int like, int row_count) {
    const ref::Shape shape{1, row_count, shape_[2], shape_[3]};
    return g_.variable(uniform_tensor(g_[like], shape, random_));
  }

  // In both of the ways that converters write it.
  int over_history(int x) {
    const int fresh = shape_[1];
    const int old = random_.spread_between(1, 12);
    const bool trims_first = random_.one_in(2);
    const int variable = new_variable(x, trims_first ? old + fresh : old);
    const int before = g_.read(variable);
    const int window = g_.concatenate({trims_first ? rows(before, fresh, old) : before, x}, 1);
    const int kept = trims_first ? window : rows(window, fresh, old);
    const bool assigns_first = random_.one_in(2);
    if (assigns_first) g_.assign(variable, kept);
    int y = slide_over(window, old + 1);
    if (random_.one_in(5)) y = g_.binary(ref::Op::kAdd, y, slide_over(window, old + 1));
    if (!assigns_first) g_.assign(variable, kept);
    for (const int each : {before, window, kept}) maybe_observe(each);
    return y;
  }

  int slide_over(int window, int span) {
    const int dilation = span % 2 == 1 && random_.one_in(3) ? 2 : 1;
    const ref::Window taps{(span - 1) / dilation + 1, 1, 1, 1, false, dilation, 1};
    switch (random_.between(0, 6)) {
      case 0:
      case 1:
        return g_.convolution(window, taps, shape_[3]);
      case 2:
      case 3:
        return g_.depthwise(window, taps, 1);
      case 4:
        return g_.pool(random_.pick({ref::Op::kMaxPool, ref::Op::kAveragePool}), window, {span, 1});
      case 5:
        return rows(random_.one_in(2) ? window : g_.leaky_relu(window, 0.5F),
                    random_.between(0, span - 1), shape_[1]);
      default: {
        const auto all = static_cast<int>(g_[window].count());
        return g_.reshape(g_.fully_connected(window, all, static_cast<int>(ref::count_of(shape_))),
                          shape_);
      }
    }
  }

  // What was read before an assignment must not see it, and what is read after must.
  int running_value(int x) {
    if (running_.empty() || random_.one_in(2)) running_.push_back(new_variable(x, shape_[1]));
    const int variable = random_.pick_from(running_);
    const int before = g_.read(variable);
    const int next =
        random_.one_in(3) ? updated(before) : g_.binary(ref::Op::kAdd, before, halved(x));
    g_.assign(variable, in_format_of(before, next));
    maybe_observe(before);
    return g_.binary(ref::Op::kAdd, halved(x), random_.pick({before, next, g_.read(variable)}));
  }

  int halved(int x) { return g_.leaky_relu(x, 0.5F); }

  int updated(int x) {
    const ref::Shape box{1, 1, 1, random_.between(1, shape_[3])};
    const int update = g_.input(uniform_tensor(g_[x], box, random_));
    const ref::Format format = g_[x];
    const int y = g_.node(
        {ref::Op::kUpdateSlice, {x, update, g_.input(small_numbers({4}, random_))}}, format);
    return random_.one_in(4) ? g_.binary(ref::Op::kAdd, x, y) : y;
  }

  int in_format_of(int like, int x) {
    const ref::Format format = g_[like];
    const bool is_same = g_[x].quantization.scale == format.quantization.scale &&
                         g_[x].quantization.zero_point == format.quantization.zero_point;
    return is_float(x) || is_same ? x : g_.node({ref::Op::kQuantize, {x}}, format);
  }

  // It may be empty, and may also use a tensor from outside.
  int body(int x, int outside) {
    ++depth_;
    int y = x;
    for (int count = random_.between(0, 2); count > 0; --count) y = block(y);
    if (random_.one_in(3)) y = g_.binary(ref::Op::kAdd, y, outside);
    --depth_;
    return in_format_of(x, y);
  }

  int branch(int x) {
    const int outside = halved(x);
    return g_.branch(g_.input(ref::Type::kBool, {}), [&] { return body(x, outside); });
  }

  int loop(int x) {
    const ref::Tensor turns = small_numbers({}, random_);
    const int count = random_.one_in(3) ? g_.constant(turns) : g_.input(turns);
    const int outside = random_.one_in(2) ? x : halved(x);
    return g_.loop(count, x, [&](int carried) { return body(carried, outside); });
  }

  Random& random_;
  GraphBuilder g_;
  ref::Shape shape_;
  int depth_ = 0;
  std::vector<int> running_;
  std::vector<int> outputs_;
};

}  // namespace

ref::Graph random_stream(Random& random) { return RandomStream(random).build(); }

std::vector<Sample> random_steps(ref::Graph graph, int count, Random& random) {
  std::vector<Sample> samples;
  for (int step = 0; step < count; ++step) {
    for (const int input : graph.inputs) {
      ref::Tensor& tensor = graph.tensors[input];
      tensor = tensor.type == ref::Type::kInt32 ? small_numbers(tensor.shape, random)
                                                : uniform_tensor(tensor, tensor.shape, random);
    }
    samples.emplace_back(graph);
    ref::evaluate(graph);
  }
  return samples;
}

}  // namespace tarn::test
