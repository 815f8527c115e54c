// Sums at the sizes where a narrow accumulator overflows, and the exactness of the average.
#include <algorithm>
#include <cstring>

#include "kernels/pool_case.h"
#include "kernels/reduce_case.h"
#include "support/backends.h"
#include "support/random_tensors.h"
#include "support/trace.h"
#include "tarn/backends/backend_table.h"

namespace tarn::test {
namespace {

struct Area {
  int height;
  int width;
};

// Either side of 16 bits for sums of bytes, of 2^19 for dividing in float, of 31 bits for squares
// of bytes (33,025 cells), and of 31 bits for sums of int16 with and without a zero point.
constexpr Area kAreas[] = {{1, 11},   {3, 4},     {4, 4},     {17, 1},    {11, 11},   {127, 1},
                           {8, 16},   {3, 43},    {12, 12},   {15, 17},   {16, 16},   {1, 257},
                           {17, 17},  {32, 64},   {3, 683},   {151, 217}, {128, 256}, {25, 1321},
                           {98, 337}, {434, 151}, {255, 257}, {256, 256}, {1, 65537}, {260, 260}};

// Every element is at one end of the type's range, and the zero point in the middle or at the
// other.
std::vector<ref::Tensor> extreme_tensors(ref::Type type, const ref::Shape& shape) {
  const auto low = static_cast<int>(ref::facts_of(type).lowest);
  const auto high = static_cast<int>(ref::facts_of(type).highest);
  const int middle = (low + high + 1) / 2;
  std::vector<ref::Tensor> tensors;
  for (const auto& [value, zero_point] :
       {std::pair{low, middle}, {low, high}, {high, middle}, {high, low}}) {
    tensors.push_back(constant_tensor({type, {0.01F, zero_point}}, shape, value));
  }
  return tensors;
}

// Results come to about a third of the range, so that saturation hides nothing.
ref::Format roomy_format(const ref::Format& input, int growth) {
  const int middle = input.type == ref::Type::kUint8 ? 128 : 0;
  return {input.type, {input.quantization.scale * 3 * static_cast<float>(growth), middle}};
}

int channels_for(Area area) { return area.height * area.width > 4000 ? 1 : 33; }

TEST(Accumulator, PoolsOfExtremeValues) {
  Random random(0);
  for (const Area area : kAreas) {
    // The extra column keeps the pool from being global, which runs as a reduction.
    const ref::Shape shape{1, area.height, area.width + 1, channels_for(area)};
    const ref::Window window{area.height, area.width};
    for (const ref::Type type : kQuantizedTypes) {
      for (const ref::Tensor& input : extreme_tensors(type, shape)) {
        check_pool({ref::Pool::kAverage, input, window, input}, random);
        check_pool({ref::Pool::kAverage, input, window, roomy_format(input, 1)}, random);
        check_pool({ref::Pool::kL2, input, window, roomy_format(input, 1)}, random);
        if (HasFailure()) return;
      }
    }
  }
}

TEST(Accumulator, OverlappingPaddedPoolsOfExtremeValues) {
  Random random(0);
  for (const Area area : kAreas) {
    if (area.height * area.width > 2049) continue;
    const ref::Shape shape{1, area.height + 2, area.width + 2, 1};
    for (const ref::Type type : kQuantizedTypes) {
      for (const ref::Tensor& input : extreme_tensors(type, shape)) {
        check_pool({ref::Pool::kAverage, input, {area.height, area.width, 1, 1, true}, input},
                   random);
        if (HasFailure()) return;
      }
    }
  }
}

TEST(Accumulator, ReductionsOfExtremeValues) {
  Random random(0);
  for (const Area area : kAreas) {
    const int terms = area.height * area.width;
    for (const ref::Type type : kQuantizedTypes) {
      const int channels = random.pick({1, 2, channels_for(area)});
      for (const ref::Tensor& input : extreme_tensors(type, {terms, channels})) {
        check_reduction({ref::Reduction::kMean, input, {0}, input}, random);
        check_reduction({ref::Reduction::kSum, input, {0}, roomy_format(input, terms)}, random);
        if (HasFailure()) return;
      }
    }
  }
}

TEST(Accumulator, SumsOfBytesPastThirtyOneBits) {
  constexpr int kTerms = (1 << 23) + 40000;  // 255 times this is just over 2^31.
  const Bytes input(kTerms, 255);
  for (const Backend* backend : all_backends()) {
    ReduceOptions options;
    options.axes = {0};
    options.output.scale = 2.55F;
    options.backend = backend;
    uint8_t mean = 0;
    ASSERT_TRUE(succeeded(reduce(Reduction::kMean, input.data(), {kTerms}, options, &mean, 1)));
    EXPECT_EQ(mean, 100) << name_of(*backend);
  }
}

// From one channel to the next, one cell in turn grows by 1. So across the channels every window,
// whole or cut by the padding, takes every sum that it can have.
ref::Tensor tensor_of_every_sum(ref::Type type, Area area) {
  const ref::TypeFacts& facts = ref::facts_of(type);
  const int cells = area.height * area.width;
  const int channels = static_cast<int>(facts.highest - facts.lowest) * cells + 1;
  ref::Tensor tensor({type}, {1, area.height, area.width, channels});
  for (int cell = 0; cell < cells; ++cell) {
    for (int channel = 0; channel < channels; ++channel) {
      tensor.integers.push_back(facts.lowest + (channel + cell) / cells);
    }
  }
  return tensor;
}

TEST(Average, IsExactForEverySumOfASmallWindow) {
  Random random(0);
  for (const Area area : {Area{1, 2}, {3, 1}, {2, 2}, {1, 7}, {3, 3}, {2, 7}, {4, 4}, {5, 5}}) {
    for (const ref::Type type : kQuantizedTypes) {
      if (type == ref::Type::kInt16 && area.height * area.width > 4) continue;
      const ref::Tensor input = tensor_of_every_sum(type, area);
      for (const bool same : {false, true}) {
        check_pool({ref::Pool::kAverage, input, {area.height, area.width, 1, 1, same}, input},
                   random);
      }
    }
  }
}

// The sums at which the quotient changes, and their neighbours. A division that never falls as its
// dividend rises is exact everywhere if it is at these.
ref::Tensor sums_around_ties(ref::Type total_type, ref::Type type, int count) {
  const ref::TypeFacts& facts = ref::facts_of(type);
  ref::Tensor sums({total_type}, {});
  sums.integers = {facts.lowest * count, facts.highest * count};
  for (int64_t quotient = facts.lowest; quotient < facts.highest; ++quotient) {
    const int64_t tie = quotient * count + count / 2;
    sums.integers.insert(sums.integers.end(),
                         {std::max(tie - 1, facts.lowest * count), tie, tie + 1});
  }
  return sums;
}

// Divides by rows * columns. kDivideEach takes the columns as a share for each lane.
void check_division(MapOp op, ref::Type total_type, ref::Type type, int rows, int columns) {
  const int count = rows * columns;
  const Trace trace(std::string(ref::facts_of(total_type).name) + " / (" + std::to_string(rows) +
                    " * " + std::to_string(columns) + ") to " + ref::facts_of(type).name);
  const ref::Tensor sums = sums_around_ties(total_type, type, count);
  const auto lanes = static_cast<int>(sums.integers.size());
  ref::Tensor quotients({type}, {lanes});
  for (const int64_t sum : sums.integers)
    quotients.push_saturated(ref::divide_halves_away(sum, count));
  Expectation expected(quotients);

  const Bytes input = encode(sums);
  const std::vector<float> shares(lanes, 1.0F / static_cast<float>(columns));
  MapParams params;
  params.count = op == MapOp::kDivideEach ? rows : count;
  params.lane_shares = reinterpret_cast<const uint8_t*>(shares.data());
  params.limits = {static_cast<int32_t>(ref::facts_of(type).lowest),
                   static_cast<int32_t>(ref::facts_of(type).highest)};
  for (const Backend* backend : all_backends()) {
    const MapKind kind{op, lane_of(to_tarn(total_type)), lane_of(to_tarn(type))};
    const MapLoop* loop = Chooser(*backend).choose(&Backend::map, kind);
    if (loop == nullptr && op == MapOp::kDivideEach) continue;
    ASSERT_NE(loop, nullptr);
    Bytes output(expected.bytes());
    loop->map({input.data(), output.data(), 1, 1, lanes, 0, 0, 0, 0}, params);
    ASSERT_TRUE(expected.is_met_by(output)) << name_of(*backend);
  }
}

TEST(Average, DivisionIsExactAtEveryTie) {
  constexpr MapOp kOp = MapOp::kDivide;
  for (int count = 1; count <= 2100 && !HasFailure(); ++count) {
    if (count <= 256) check_division(kOp, ref::Type::kInt16, ref::Type::kInt8, count, 1);
    if (count <= 128) check_division(kOp, ref::Type::kInt16, ref::Type::kUint8, count, 1);
    if (count <= 17) check_division(kOp, ref::Type::kInt32, ref::Type::kInt16, count, 1);
    check_division(kOp, ref::Type::kInt32, ref::Type::kInt8, count, 1);
    check_division(kOp, ref::Type::kInt32, ref::Type::kUint8, count, 1);
  }
  for_each_seed(10, [](Random& random) {
    check_division(kOp, ref::Type::kInt32, ref::Type::kInt16, random.spread_between(18, 65534), 1);
    for (int i = 0; i < 50; ++i) {
      const ref::Type type = random.pick({ref::Type::kInt8, ref::Type::kUint8});
      check_division(kOp, ref::Type::kInt32, type, random.spread_between(2100, 8000000), 1);
    }
  });
}

TEST(Average, DivisionByACountForEachLaneIsExactAtEveryTie) {
  const auto has_it = [](const Backend* backend) {
    const MapKind kind{MapOp::kDivideEach, Lane::kI16, Lane::kI8};
    return Chooser(*backend).choose(&Backend::map, kind) != nullptr;
  };
  if (std::none_of(all_backends().begin(), all_backends().end(), has_it)) {
    GTEST_SKIP() << "no back end on this machine has the micro-kernel";
  }
  constexpr MapOp kOp = MapOp::kDivideEach;
  for (int rows = 1; rows <= 2048 && !HasFailure(); ++rows) {
    for (int columns = 1; rows * columns <= 2048; ++columns) {
      const int count = rows * columns;
      const bool is_signed = (rows + columns) % 2 == 0 || count <= 256;
      if (count <= 16 && rows <= 4 && columns <= 5) {
        check_division(kOp, ref::Type::kInt32, ref::Type::kInt16, rows, columns);
      }
      if (count <= 128) check_division(kOp, ref::Type::kInt16, ref::Type::kUint8, rows, columns);
      check_division(kOp, count <= 256 ? ref::Type::kInt16 : ref::Type::kInt32,
                     is_signed ? ref::Type::kInt8 : ref::Type::kUint8, rows, columns);
    }
  }
}

}  // namespace
}  // namespace tarn::test
