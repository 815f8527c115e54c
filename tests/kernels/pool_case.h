// One pool to check: making it, describing it, and running it through the public API.
#pragma once

#include <string>

#include "reference/pooling.h"
#include "support/expectation.h"
#include "tarn/pooling.h"

namespace tarn::test {

constexpr ref::Pool kPools[] = {ref::Pool::kAverage, ref::Pool::kMax, ref::Pool::kL2};
constexpr ref::Type kPoolTypes[] = {ref::Type::kFloat32, ref::Type::kInt8, ref::Type::kUint8,
                                    ref::Type::kInt16};

struct PoolCase {
  ref::Pool kind;
  ref::Tensor input;
  ref::Window window;
  ref::Format output;
  ref::Activation activation = ref::Activation::kNone;

  ref::Tensor oracle() const { return ref::pool(kind, input, window, activation, output); }
  Pool tarn_kind() const;
  PoolOptions options() const;
  std::string description() const;
};

// A SAME window may be larger than the image.
ref::Window random_pool_window(const ref::Shape& shape, Random& random);

// These fill in whatever isn't given at random.
PoolCase random_pool(ref::Pool kind, ref::Type type, const ref::Shape& shape,
                     const ref::Window& window, Random& random);
PoolCase random_pool(const ref::Shape& shape, const ref::Window& window, Random& random);
PoolCase random_pool(Random& random);

// Tall and wide windows that overlap a lot, for which the separable and running methods are made.
PoolCase random_overlapping_pool(Random& random);

// Expects the oracle's result, or `wanted`, on every back end.
void check_pool(const PoolCase& pool_case, Random& random, size_t scratch_bytes = 0);
void check_pool(const PoolCase& pool_case, const ref::Tensor& wanted, Random& random,
                size_t scratch_bytes = 0);

}  // namespace tarn::test
