#include "kernels/reduce_case.h"

#include <algorithm>
#include <cmath>

#include "kernels/call_check.h"
#include "support/random_tensors.h"
#include "support/trace.h"

namespace tarn::test {
namespace {

std::vector<ReduceKind> list_reduce_kinds() {
  std::vector<ReduceKind> kinds = {{ref::Reduction::kAll, ref::Type::kBool},
                                   {ref::Reduction::kAny, ref::Type::kBool}};
  for (const ref::Reduction reduction : kArithmeticReductions) {
    for (const ref::Type type : kNumberTypes) kinds.push_back({reduction, type});
  }
  return kinds;
}

// About half of the outputs have a term that decides them. Any byte but 0 is true.
ref::Tensor truth_tensor(ref::Reduction kind, const ref::Shape& shape, size_t terms,
                         Random& random) {
  ref::Tensor tensor({ref::Type::kBool}, shape);
  const int largest_byte = random.pick({1, 255});
  for (size_t left = tensor.count(); left > 0; --left) {
    const bool decides = random.one_in(static_cast<int>(terms) + 1);
    const bool truth = decides == (kind == ref::Reduction::kAny);
    tensor.integers.push_back(truth ? random.between(1, largest_byte) : 0);
  }
  return tensor;
}

}  // namespace

const std::vector<ReduceKind>& all_reduce_kinds() {
  static const std::vector<ReduceKind> kKinds = list_reduce_kinds();
  return kKinds;
}

Reduction ReduceCase::tarn_kind() const {
  constexpr Reduction kKinds[] = {Reduction::kMean, Reduction::kSum,     Reduction::kMax,
                                  Reduction::kMin,  Reduction::kProduct, Reduction::kAll,
                                  Reduction::kAny};
  return kKinds[static_cast<int>(kind)];
}

ReduceOptions ReduceCase::options() const {
  ReduceOptions options;
  for (const int axis : axes) options.axes.add(axis);
  options.keep_dims = keep_dims;
  options.input = to_tarn(input.quantization);
  options.output = to_tarn(output.quantization);
  return options;
}

std::string ReduceCase::description() const {
  constexpr const char* kNames[] = {"mean", "sum", "max", "min", "product", "all", "any"};
  return std::string(kNames[static_cast<int>(kind)]) + " of " + ref::to_string(input.shape) + " " +
         ref::to_string(input) + " to " + ref::to_string(output) + " over " + ref::to_string(axes);
}

std::vector<int> random_axes(int rank, Random& random) {
  std::vector<int> axes;
  for (int axis = 0; axis < rank; ++axis) {
    for (int mentions = random.pick({0, 0, 0, 1, 1, 1, 2}); mentions > 0; --mentions) {
      const int named = random.one_in(3) ? axis - rank : axis;
      axes.insert(axes.begin() + random.between64(0, axes.size()), named);
    }
  }
  return axes;
}

ReduceCase random_reduction(ReduceKind kind, const ref::Shape& shape, const std::vector<int>& axes,
                            Random& random) {
  const size_t outputs = ref::count_of(ref::reduced_shape(shape, axes, false));
  const size_t terms = std::max<size_t>(ref::count_of(shape) / std::max<size_t>(outputs, 1), 1);
  ReduceCase result{kind.reduction, {}, axes, {kind.type}, random.one_in(2)};
  if (kind.type == ref::Type::kBool) {
    result.input = truth_tensor(kind.reduction, shape, terms, random);
  } else if (kind.reduction == ref::Reduction::kProduct) {
    result.input = factor_tensor(kind.type, shape, terms, random);
    result.output = rescaled_format(result.input, 1, random);
  } else {
    result.input = patterned_tensor(random_format(kind.type, random), shape, random);
    const double growth =
        kind.reduction == ref::Reduction::kSum ? std::pow(terms, random.real(0.5, 1)) : 1;
    result.output = random.one_in(3) ? ref::Format(result.input)
                                     : rescaled_format(result.input, growth, random);
  }
  return result;
}

ReduceCase random_reduction(Random& random) {
  const int rank = random.between(0, 8);
  const ref::Shape shape = random_shape(rank, random.pick({300, 6000}), random);
  const std::vector<int> axes = random_axes(rank, random);
  return random_reduction(random.pick_from(all_reduce_kinds()), shape, axes, random);
}

void check_reduction(const ReduceCase& reduce_case, Random& random, size_t scratch_bytes) {
  const Trace trace(reduce_case.description() + ", scratch " + std::to_string(scratch_bytes));
  Expectation expected(reduce_case.oracle());
  const Shape shape = to_tarn(reduce_case.input.shape);
  ReduceOptions options = reduce_case.options();

  Shape output_shape;
  ASSERT_TRUE(succeeded(reduce_output_shape(shape, options, &output_shape)));
  ASSERT_EQ(dimensions_of(output_shape), expected.tensor().shape);

  check_on_every_backend(
      reduce_case.input, expected, scratch_bytes, random, [&](const CallBuffers& call) {
        options.backend = call.backend;
        options.scratch = call.scratch;
        return reduce(reduce_case.tarn_kind(), to_tarn(reduce_case.input.type), call.input, shape,
                      options, call.output, call.output_count);
      });
}

std::string SearchCase::description() const {
  return std::string(kind == ref::Extreme::kMax ? "arg max of " : "arg min of ") +
         ref::to_string(input.shape) + " " + ref::facts_of(input.type).name + " along " +
         std::to_string(axis) + " as " + ref::facts_of(index_type).name;
}

SearchCase random_search(ref::Type type, const ref::Shape& shape, int axis, Random& random) {
  SearchCase result{random.pick({ref::Extreme::kMax, ref::Extreme::kMin}),
                    patterned_tensor({type}, shape, random), axis,
                    random.pick({ref::Type::kInt32, ref::Type::kInt64})};
  if (random.one_in(2)) sprinkle_non_finite(result.input, random);
  return result;
}

SearchCase random_search(Random& random) {
  const int rank = random.spread_between(1, 8);
  const ref::Shape shape = random_shape(rank, 4000, random);
  const ref::Type type = random.one_in(10) ? ref::Type::kBool : random.pick_from(kNumberTypes);
  return random_search(type, shape, random.between(-rank, rank - 1), random);
}

void check_search(const SearchCase& search_case, Random& random) {
  const Trace trace(search_case.description());
  Expectation expected(search_case.oracle());
  check_on_every_backend(search_case.input, expected, 0, random, [&](const CallBuffers& call) {
    return arg_extreme(search_case.tarn_kind(), to_tarn(search_case.input.type), call.input,
                       to_tarn(search_case.input.shape), search_case.axis,
                       to_tarn(search_case.index_type), call.output, call.output_count,
                       call.backend);
  });
}

}  // namespace tarn::test
