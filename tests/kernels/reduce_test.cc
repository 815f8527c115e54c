// The reductions of tarn/reduction.h against the oracle.
#include <cmath>

#include "kernels/reduce_case.h"
#include "support/random_tensors.h"

namespace tarn::test {
namespace {

TEST(Reduce, RandomCases) {
  for_each_seed(5000, [](Random& random) { check_reduction(random_reduction(random), random); });
}

TEST(Reduce, EverySubsetOfEightAxes) {
  for_each_seed(2, [](Random& random) {
    for (int subset = 0; subset < 256 && !HasFailure(); ++subset) {
      ref::Shape shape;
      std::vector<int> axes;
      for (int axis = 0; axis < 8; ++axis) {
        shape.push_back(random.pick({2, 2, 3}));
        if ((subset >> axis & 1) != 0) axes.push_back(axis);
      }
      const ReduceKind kind = random.pick_from(all_reduce_kinds());
      check_reduction(random_reduction(kind, shape, axes, random), random);
    }
  });
}

TEST(Reduce, EveryLengthPastTwoVectorsKeptAndReduced) {
  for_each_seed(1, [](Random& random) {
    for (int length = 1; length <= 130 && !HasFailure(); ++length) {
      for (const ReduceKind kind : all_reduce_kinds()) {
        const int terms = random.spread_between(2, 40);
        check_reduction(random_reduction(kind, {terms, length}, {0}, random), random);
        const int rows = random.between(1, 9);
        check_reduction(random_reduction(kind, {rows, length}, {1}, random), random);
      }
    }
  });
}

TEST(Reduce, LongRunsOfFewChannels) {
  for_each_seed(8, [](Random& random) {
    for (const ReduceKind kind : all_reduce_kinds()) {
      const ref::Shape shape{random.between(1, 2), random.spread_between(100, 9000),
                             random.spread_between(1, 12)};
      check_reduction(random_reduction(kind, shape, {1}, random), random);
    }
  });
}

TEST(Reduce, RowsTooWideForTheCache) {
  for_each_seed(1, [](Random& random) {
    for (const ReduceKind kind : all_reduce_kinds()) {
      const int channels = random.between(1100, 9000) / ref::facts_of(kind.type).bytes;
      const int rows = 300000 / ref::facts_of(kind.type).bytes / channels + random.between(0, 8);
      check_reduction(random_reduction(kind, {rows, channels}, {0}, random), random);
    }
  });
}

TEST(Reduce, CallerScratchOfAnySize) {
  for_each_seed(8, [](Random& random) {
    for (const size_t bytes : {1, 15, 256, 32768, 32832, 32833, 50001, 131072, 300000}) {
      const ref::Shape shape{random.between(1, 3), 3, random.spread_between(2000, 20000)};
      const ReduceKind kind = random.pick_from(all_reduce_kinds());
      check_reduction(random_reduction(kind, shape, {1}, random), random, bytes);
    }
  });
}

TEST(Reduce, EmptyTensors) {
  for_each_seed(20, [](Random& random) {
    for (const ReduceKind kind : all_reduce_kinds()) {
      const int rank = random.between(1, 5);
      ref::Shape shape = random_shape(rank, 200, random);
      shape[random.between(0, rank - 1)] = 0;
      check_reduction(random_reduction(kind, shape, random_axes(rank, random), random), random);
    }
  });
}

TEST(Reduce, NanAndInfinities) {
  for_each_seed(1000, [](Random& random) {
    const int rank = random.between(1, 4);
    const ref::Shape shape = random_shape(rank, 2000, random);
    const ReduceKind kind{random.pick_from(kArithmeticReductions), ref::Type::kFloat32};
    ReduceCase reduce_case = random_reduction(kind, shape, random_axes(rank, random), random);
    sprinkle_non_finite(reduce_case.input, random);
    check_reduction(reduce_case, random);
  });
}

// One float that takes a million terms of 0.1 in turn ends up 1% too large.
TEST(Reduce, LongFloatSumsStayAccurate) {
  Random random(0);
  const ref::Tensor input = float_tensor({}, std::vector<double>(1200000, 0.1));
  const std::pair<ref::Shape, std::vector<int>> layouts[] = {{{1200000}, {0}},
                                                             {{400000, 3}, {0}},
                                                             {{30000, 40}, {0}},
                                                             {{200000, 2, 3}, {0, 2}},
                                                             {{150000, 2, 2, 2}, {0, 2}}};
  for (const auto& [shape, axes] : layouts) {
    ReduceCase reduce_case{ref::Reduction::kMean, input, axes, {}};
    reduce_case.input.shape = shape;
    check_reduction(reduce_case, random);
  }
}

TEST(Reduce, ExtremeRatiosOfScales) {
  for_each_seed(1500, [](Random& random) {
    const ReduceKind kind{random.pick_from(kArithmeticReductions),
                          random.pick_from(kQuantizedTypes)};
    const ref::Shape shape{random.spread_between(1, 300), random.between(1, 20)};
    ReduceCase reduce_case = random_reduction(kind, shape, {random.between(0, 1)}, random);
    const double reach = random.pick({1e3, 1e6, 1e38});
    reduce_case.input.quantization.scale = static_cast<float>(random.spread_real(1 / reach, reach));
    reduce_case.output.quantization.scale =
        static_cast<float>(random.spread_real(1 / reach, reach));
    check_reduction(reduce_case, random);
  });
}

// The factors of 1/64 take the product far below any double, and those of 64 bring it back.
TEST(Reduce, QuantizedProductSurvivesAnyPartialProduct) {
  Random random(0);
  const ref::Format format{ref::Type::kInt16, {1.0F / 64, 0}};
  for (const auto& [first, second] : {std::pair{1, 4096}, std::pair{4096, 1}}) {
    std::vector<int64_t> values(500, first);
    values.resize(1000, second);
    values.push_back(-200);
    const ReduceCase product{
        ref::Reduction::kProduct, integer_tensor(format, {1001}, values), {0}, format};
    ASSERT_EQ(product.oracle().integers[0], -200);
    check_reduction(product, random);
  }
}

// These state the definitions in numbers, and so check the oracle too.
void check_integers(ref::Reduction kind, const ref::Format& format,
                    const std::vector<int64_t>& values, int64_t result) {
  Random random(0);
  const ReduceCase reduce_case{
      kind, integer_tensor(format, {static_cast<int>(values.size())}, values), {0}, format};
  EXPECT_EQ(reduce_case.oracle().integers[0], result) << reduce_case.description();
  check_reduction(reduce_case, random);
}

void check_floats(ref::Reduction kind, const std::vector<double>& values, double result) {
  Random random(0);
  const ReduceCase reduce_case{
      kind, float_tensor({static_cast<int>(values.size())}, values), {0}, {}};
  EXPECT_TRUE(Expectation(float_tensor({}, {result})).is_met_by(encode(reduce_case.oracle())));
  check_reduction(reduce_case, random);
}

TEST(Reduce, PlainIntegersWrapAndTruncate) {
  const ref::Format int32{ref::Type::kInt32};
  const ref::Format int64{ref::Type::kInt64};
  check_integers(ref::Reduction::kSum, int32, {INT32_MAX, 1}, INT32_MIN);
  check_integers(ref::Reduction::kProduct, int32, {65536, 65537}, 65536);
  check_integers(ref::Reduction::kMean, int32, {-3, -4}, -3);
  check_integers(ref::Reduction::kMean, int32, {INT32_MAX, INT32_MAX}, INT32_MAX);
  check_integers(ref::Reduction::kMean, int64, {INT64_MIN, INT64_MIN, INT64_MIN}, INT64_MIN);
  check_integers(ref::Reduction::kMean, int64, {INT64_MAX, INT64_MAX - 1}, INT64_MAX - 1);
}

TEST(Reduce, QuantizedSumsSaturate) {
  const ref::Format int8{ref::Type::kInt8, {0.25F, 10}};
  check_integers(ref::Reduction::kSum, int8, {12, 13}, 15);
  check_integers(ref::Reduction::kSum, int8, {100, 100, 100}, 127);
  check_integers(ref::Reduction::kSum, int8, {-100, -100}, -128);
}

TEST(Reduce, NoTermsGiveTheIdentity) {
  const ref::Format int8{ref::Type::kInt8, {0.25F, 10}};
  check_integers(ref::Reduction::kSum, int8, {}, 10);
  check_integers(ref::Reduction::kMean, int8, {}, 10);
  check_integers(ref::Reduction::kProduct, int8, {}, 14);
  check_integers(ref::Reduction::kMax, int8, {}, -128);
  check_integers(ref::Reduction::kMin, int8, {}, 127);
  check_integers(ref::Reduction::kAll, {ref::Type::kBool}, {}, 1);
  check_integers(ref::Reduction::kAny, {ref::Type::kBool}, {}, 0);
  check_floats(ref::Reduction::kMean, {}, 0);
  check_floats(ref::Reduction::kProduct, {}, 1);
  check_floats(ref::Reduction::kMax, {}, -HUGE_VAL);
  check_floats(ref::Reduction::kMin, {}, HUGE_VAL);
}

TEST(Reduce, ExtremesIgnoreNanAndSumsKeepIt) {
  check_floats(ref::Reduction::kMax, {NAN, -2, NAN}, -2);
  check_floats(ref::Reduction::kMax, {NAN, NAN}, -HUGE_VAL);
  check_floats(ref::Reduction::kMin, {NAN, NAN}, HUGE_VAL);
  check_floats(ref::Reduction::kSum, {1, NAN}, NAN);
  check_floats(ref::Reduction::kMean, {1, INFINITY}, INFINITY);
}

}  // namespace
}  // namespace tarn::test
