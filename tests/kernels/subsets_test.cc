// A subset of a back end has the whole one's micro-kernels for what it serves, and few others.
#include "kernels/pool_case.h"
#include "kernels/reduce_case.h"
#include "tarn/backends/devices.h"
#include "tarn/kernels/pooling/pool_method.h"
#include "tarn/kernels/pooling/reduce.h"

namespace tarn::test {
namespace {

constexpr int32_t kScratchBytes = 1024;

struct Pair {
  const Backend& whole;
  const Backend& subset;
};

#define TARN_PAIR(name, ...) {name::kBackend, name::Only<kSubset>::kBackend},
template <Subset kSubset>
const Pair kPairs[] = {TARN_EACH_DEVICE_BACKEND(TARN_PAIR)};

std::vector<const void*> loops_for(const Backend& backend, const ReducerSpec& spec,
                                   const ReduceShape& shape) {
  Chooser chooser(backend);
  ReduceParams p;
  ReduceMicroKernels k;
  EXPECT_TRUE(succeeded(prepare_reduce(spec, shape, kScratchBytes, chooser, &p, &k)));
  return {k.reduce, k.finish, k.to_partials, k.from_partials};
}

// As a pool, and as the reduction that a global pool of the same input would be.
std::vector<const void*> loops_for(const Backend& backend, const PoolCase& pool_case) {
  const Shape shape = to_tarn(pool_case.input.shape);
  const Type type = to_tarn(pool_case.input.type);
  ReducerSpec spec{};
  Window window;
  Chooser chooser(backend);
  PoolParams p;
  PoolMicroKernels k;
  EXPECT_TRUE(succeeded(pool_spec(pool_case.tarn_kind(), type, pool_case.options(), &spec)));
  EXPECT_TRUE(succeeded(place_pool(shape, pool_case.options(), &window)));
  EXPECT_TRUE(succeeded(prepare_pool(spec, window, shape[3], kScratchBytes, chooser, &p, &k)));
  auto loops = loops_for(backend, spec, ReduceShape(shape, kHeightAndWidth));
  loops.insert(loops.end(), {k.reduce, k.finish, k.combine});
  return loops;
}

template <Subset kSubset>
void expect_same_loops(const PoolCase& pool_case) {
  for (const Pair& pair : kPairs<kSubset>) {
    EXPECT_EQ(loops_for(pair.subset, pool_case), loops_for(pair.whole, pool_case))
        << pair.whole.name << ": " << pool_case.description();
  }
}

// Calls `visit` with the subset like kOfFloats for a type, if there is one.
template <Subset kOfFloats, Type kType = Type::kFloat32, class Visit>
void with_type(Type type, Visit visit) {
  if (type == kType) visit(std::integral_constant<Subset, for_type(kOfFloats, kType)>{});
  if constexpr (kType < Type::kInt16) {
    with_type<kOfFloats, static_cast<Type>(static_cast<int>(kType) + 1)>(type, visit);
  }
}

TEST(Subsets, ServeTheirPoolsWithTheSameMicroKernels) {
  for_each_seed(600, [](Random& random) {
    const PoolCase pool_case =
        random.one_in(3) ? random_overlapping_pool(random) : random_pool(random);
    expect_same_loops<Subset::kReducers>(pool_case);
    expect_same_loops<Subset::kPools>(pool_case);
    if (pool_case.kind == ref::Pool::kL2) return expect_same_loops<Subset::kL2Pools>(pool_case);
    expect_same_loops<Subset::kAverageAndMaxPools>(pool_case);
    with_type<Subset::kFloatPools>(to_tarn(pool_case.input.type), [&](auto subset) {
      expect_same_loops<decltype(subset)::value>(pool_case);
    });
  });
}

TEST(Subsets, ServeReductionsWithTheSameMicroKernels) {
  for_each_seed(600, [](Random& random) {
    const ReduceCase reduction = random_reduction(random);
    const ReduceOptions options = reduction.options();
    const Shape input = to_tarn(reduction.input.shape);
    const ReduceShape shape(input, options.axes.mask(input.rank));
    const ReducerSpec spec{reducer_of(reduction.tarn_kind()), to_tarn(reduction.input.type),
                           options.input, options.output};
    const auto expect_same = [&](auto subset) {
      for (const Pair& pair : kPairs<decltype(subset)::value>) {
        EXPECT_EQ(loops_for(pair.subset, spec, shape), loops_for(pair.whole, spec, shape))
            << pair.whole.name << ": " << reduction.description();
      }
    };
    expect_same(std::integral_constant<Subset, Subset::kReducers>{});
    if (spec.kind <= ReducerKind::kSum) {
      with_type<Subset::kFloatSums>(spec.type, expect_same);
    } else if (spec.kind <= ReducerKind::kMin) {
      with_type<Subset::kFloatExtremes>(spec.type, expect_same);
    }
  });
}

TEST(Subsets, LeaveOutOtherTypesAndOperations) {
  for (const Pair& pair : kPairs<Subset::kInt8Pools>) {
    Chooser chooser(pair.subset);
    const FoldKind others[] = {{FoldOp::kMax, Lane::kF32, Lane::kF32},
                               {FoldOp::kMax, Lane::kI16, Lane::kI16},
                               {FoldOp::kMin, Lane::kI8, Lane::kI8}};
    for (const FoldKind& kind : others) EXPECT_EQ(chooser.choose(&Backend::fold, kind), nullptr);
    EXPECT_EQ(chooser.choose(&Backend::matmul, MatmulKind{Lane::kI8, 4, 4, 4, false}), nullptr);
  }
}

}  // namespace
}  // namespace tarn::test
