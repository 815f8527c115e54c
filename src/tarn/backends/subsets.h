// Back ends cut down to a Subset, for callers that run pools or reductions without a model.
#pragma once

#include "tarn/backends/backend_table.h"

namespace tarn {

// As fastest_backend(), with the same micro-kernels for whatever the subset serves.
template <Subset kSubset>
const Backend& fastest_backend_for();

// A copy of `whole` that has only these two select functions.
constexpr Backend subset_of(const Backend& whole, const Backend* fallback,
                            decltype(Backend::fold) fold, decltype(Backend::map) map) {
  Backend subset = whole;
  subset.fallback = fallback;
  subset.fold = fold;
  subset.map = map;
  subset.search = nullptr;
  subset.binary = nullptr;
  subset.matmul = nullptr;
  subset.depthwise = nullptr;
  subset.unary = nullptr;
  subset.signal = nullptr;
  return subset;
}

}  // namespace tarn

// Calls X(subset) for each but kAll.
// clang-format off
#define TARN_EACH_SUBSET(X)                                                                   \
  X(Subset::kReducers) X(Subset::kPools) X(Subset::kL2Pools) X(Subset::kAverageAndMaxPools)   \
  X(Subset::kFloatPools) X(Subset::kInt8Pools) X(Subset::kUint8Pools) X(Subset::kInt16Pools)  \
  X(Subset::kFloatSums) X(Subset::kInt8Sums) X(Subset::kUint8Sums) X(Subset::kInt16Sums)      \
  X(Subset::kFloatExtremes) X(Subset::kInt8Extremes) X(Subset::kUint8Extremes)                \
  X(Subset::kInt16Extremes)
// clang-format on

#define TARN_INSTANTIATE_SUBSET(subset) template struct Only<subset>;
#define TARN_DECLARE_SUBSET(subset) extern TARN_INSTANTIATE_SUBSET(subset)

// In a back end's namespace: its whole table, and Only<subset>::kBackend.
#define TARN_DECLARE_BACKEND       \
  extern const Backend kBackend;   \
  template <Subset kSubset>        \
  struct Only {                    \
    static const Backend kBackend; \
  };                               \
  TARN_EACH_SUBSET(TARN_DECLARE_SUBSET)

// Defines Only<subset>::kBackend, from two select functions that are templates on a Subset.
// NOLINTBEGIN(bugprone-macro-parentheses): they are the names of templates.
#define TARN_DEFINE_SUBSETS_FROM(name, fallback, fold, map)             \
  template <Subset kSubset>                                             \
  const Backend Only<kSubset>::kBackend =                               \
      subset_of(name::kBackend, fallback, fold<kSubset>, map<kSubset>); \
  TARN_EACH_SUBSET(TARN_INSTANTIATE_SUBSET)
// NOLINTEND(bugprone-macro-parentheses)

// The same, where those are named `offer_fold` and `offer_map`.
#define TARN_DEFINE_SUBSETS(name, fallback) \
  TARN_DEFINE_SUBSETS_FROM(name, fallback, offer_fold, offer_map)
