// One reduction or search to check: making it, describing it, and running it through the public
// API.
#pragma once

#include <string>
#include <vector>

#include "reference/reduction.h"
#include "support/expectation.h"
#include "tarn/reduction.h"

namespace tarn::test {

constexpr ref::Reduction kArithmeticReductions[] = {ref::Reduction::kMean, ref::Reduction::kSum,
                                                    ref::Reduction::kMax, ref::Reduction::kMin,
                                                    ref::Reduction::kProduct};
constexpr ref::Type kNumberTypes[] = {ref::Type::kFloat32, ref::Type::kInt8,  ref::Type::kUint8,
                                      ref::Type::kInt16,   ref::Type::kInt32, ref::Type::kInt64};

struct ReduceKind {
  ref::Reduction reduction;
  ref::Type type;
};

// Every reduction with every type that it takes.
const std::vector<ReduceKind>& all_reduce_kinds();

struct ReduceCase {
  ref::Reduction kind;
  ref::Tensor input;
  std::vector<int> axes;
  ref::Format output;
  bool keep_dims = false;

  ref::Tensor oracle() const { return ref::reduce(kind, input, axes, keep_dims, output); }
  Reduction tarn_kind() const;
  ReduceOptions options() const;
  std::string description() const;
};

// Any subset, with some negative and some repeated, in any order.
std::vector<int> random_axes(int rank, Random& random);

// These fill in whatever isn't given at random.
ReduceCase random_reduction(ReduceKind kind, const ref::Shape& shape, const std::vector<int>& axes,
                            Random& random);
ReduceCase random_reduction(Random& random);

// Expects the oracle's result on every back end.
void check_reduction(const ReduceCase& reduce_case, Random& random, size_t scratch_bytes = 0);

struct SearchCase {
  ref::Extreme kind;
  ref::Tensor input;
  int axis;
  ref::Type index_type = ref::Type::kInt32;

  ref::Tensor oracle() const { return ref::arg_extreme(kind, input, axis, index_type); }
  Extreme tarn_kind() const { return kind == ref::Extreme::kMax ? Extreme::kMax : Extreme::kMin; }
  std::string description() const;
};

SearchCase random_search(ref::Type type, const ref::Shape& shape, int axis, Random& random);
SearchCase random_search(Random& random);

void check_search(const SearchCase& search_case, Random& random);

}  // namespace tarn::test
