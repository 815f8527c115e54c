#include "reference/reduction.h"

#include <algorithm>
#include <cmath>

#include "reference/arithmetic.h"

namespace reference {
namespace {

// Offsets in the input.
using Terms = std::vector<size_t>;

std::vector<Terms> terms_of_each_output(const Shape& shape, const std::vector<int>& axes) {
  const Shape kept = reduced_shape(shape, axes, true);
  std::vector<Terms> terms(count_of(kept));
  Shape index(shape.size());
  for (size_t i = 0, count = count_of(shape); i < count; ++i, advance(index, shape)) {
    terms[broadcast_offset(index, kept)].push_back(i);
  }
  return terms;
}

// The exponent is kept apart, so that no number of factors overflows.
double real_product(const Tensor& input, const Terms& terms) {
  double fraction = 1;
  int exponent = 0;
  for (const size_t term : terms) {
    int gained = 0;
    fraction = std::frexp(fraction * input.real(term), &gained);
    if (std::isfinite(fraction)) exponent += gained;
  }
  return std::ldexp(fraction, exponent);
}

double real_result(Reduction kind, const Tensor& input, const Terms& terms) {
  if (kind == Reduction::kProduct) return real_product(input, terms);
  double sum = 0;
  double largest = -HUGE_VAL;
  double smallest = HUGE_VAL;
  for (const size_t term : terms) {
    const double value = input.real(term);
    sum += value;
    if (value > largest) largest = value;
    if (value < smallest) smallest = value;
  }
  if (kind == Reduction::kMax) return largest;
  if (kind == Reduction::kMin) return smallest;
  return kind == Reduction::kSum || terms.empty() ? sum : sum / static_cast<double>(terms.size());
}

int64_t wrap(uint64_t bits, Type type) {
  return type == Type::kInt32 ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits);
}

// The reduction of the stored values themselves, as NumPy does it.
int64_t stored_result(Reduction kind, const Tensor& input, const Terms& terms) {
  Wide sum = 0;
  uint64_t product = 1;
  int64_t largest = facts_of(input.type).lowest;
  int64_t smallest = facts_of(input.type).highest;
  size_t true_terms = 0;
  for (const size_t term : terms) {
    const int64_t value = input.integers[term];
    sum += value;
    product *= static_cast<uint64_t>(value);
    largest = std::max(largest, value);
    smallest = std::min(smallest, value);
    if (value != 0) ++true_terms;
  }
  switch (kind) {
    case Reduction::kMean:
      return terms.empty() ? 0 : static_cast<int64_t>(sum / static_cast<Wide>(terms.size()));
    case Reduction::kSum:
      return wrap(static_cast<uint64_t>(sum), input.type);
    case Reduction::kProduct:
      return wrap(product, input.type);
    case Reduction::kMax:
      return largest;
    case Reduction::kMin:
      return smallest;
    case Reduction::kAll:
      return true_terms == terms.size() ? 1 : 0;
    default:
      return true_terms > 0 ? 1 : 0;
  }
}

// A mean's factor: the count's whole powers of two go into the exponent, and the rest is truncated.
Factor per_term(Factor factor, size_t count) {
  int doublings = 0;
  while (power_of_two(doublings + 1) <= count && factor.exponent - doublings > -31) ++doublings;
  return {static_cast<int64_t>(factor.mantissa * power_of_two(doublings) / count),
          factor.exponent - doublings};
}

void push_within_one_step(Reduction kind, const Tensor& input, const Terms& terms, Tensor& output) {
  output.push_real(real_result(kind, input, terms));
  output.slack = 1;
}

void push_quantized_sum(Reduction kind, const Tensor& input, const Terms& terms, Tensor& output) {
  Factor factor =
      usable_factor(static_cast<double>(input.quantization.scale) / output.quantization.scale);
  if (kind == Reduction::kMean && !terms.empty()) factor = per_term(factor, terms.size());
  Wide steps = 0;
  for (const size_t term : terms) steps += input.integers[term] - input.quantization.zero_point;
  if (fits_32_bits(steps, factor)) {
    output.push_saturated(multiply(steps, factor) + output.quantization.zero_point);
  } else {
    push_within_one_step(kind, input, terms, output);
  }
}

void push_quantized(Reduction kind, const Tensor& input, const Terms& terms, Tensor& output) {
  if (kind == Reduction::kSum || kind == Reduction::kMean) {
    push_quantized_sum(kind, input, terms, output);
  } else if (kind != Reduction::kProduct && (terms.empty() || !changes_values(input, output))) {
    output.integers.push_back(stored_result(kind, input, terms));
  } else {
    push_within_one_step(kind, input, terms, output);
  }
}

// The most that the finite terms of one sum or mean come to without their signs.
double largest_unsigned_sum(Reduction kind, const Tensor& input, const std::vector<Terms>& lists) {
  double largest = 0;
  for (const Terms& terms : lists) {
    const double weight = kind == Reduction::kMean ? 1 / static_cast<double>(terms.size()) : 1;
    double sum = 0;
    for (const size_t term : terms) {
      if (std::isfinite(input.reals[term])) sum += weight * std::abs(input.reals[term]);
    }
    largest = std::max(largest, sum);
  }
  return largest;
}

template <class T>
int64_t first_extreme(Extreme kind, const std::vector<T>& values, const Terms& terms) {
  int64_t best = -1;
  for (size_t i = 0; i < terms.size(); ++i) {
    const T value = values[terms[i]];
    if (std::isnan(value)) continue;
    const bool wins = best < 0 || (kind == Extreme::kMax ? value > values[terms[best]]
                                                         : value < values[terms[best]]);
    if (wins) best = static_cast<int64_t>(i);
  }
  return std::max<int64_t>(best, 0);
}

}  // namespace

Shape reduced_shape(const Shape& shape, const std::vector<int>& axes, bool keep_dims) {
  const int rank = static_cast<int>(shape.size());
  Shape result;
  for (int axis = 0; axis < rank; ++axis) {
    const auto names_it = [&](int named) { return named == axis || named == axis - rank; };
    if (std::none_of(axes.begin(), axes.end(), names_it)) {
      result.push_back(shape[axis]);
    } else if (keep_dims) {
      result.push_back(1);
    }
  }
  return result;
}

Tensor reduce(Reduction kind, const Tensor& input, const std::vector<int>& axes, bool keep_dims,
              const Format& format) {
  Tensor output(format, reduced_shape(input.shape, axes, keep_dims));
  const std::vector<Terms> lists = terms_of_each_output(input.shape, axes);
  for (const Terms& terms : lists) {
    if (input.is_float()) {
      output.push_real(real_result(kind, input, terms));
    } else if (facts_of(input.type).quantized) {
      push_quantized(kind, input, terms, output);
    } else {
      output.integers.push_back(stored_result(kind, input, terms));
    }
  }
  if (input.is_float() && kind != Reduction::kMax && kind != Reduction::kMin) {
    output.allow_float_rounding(
        kind == Reduction::kProduct ? 0 : largest_unsigned_sum(kind, input, lists));
  }
  return output;
}

Tensor arg_extreme(Extreme kind, const Tensor& input, int axis, Type index_type) {
  Tensor output({index_type}, reduced_shape(input.shape, {axis}, false));
  for (const Terms& terms : terms_of_each_output(input.shape, {axis})) {
    output.integers.push_back(input.is_float() ? first_extreme(kind, input.reals, terms)
                                               : first_extreme(kind, input.integers, terms));
  }
  return output;
}

}  // namespace reference
