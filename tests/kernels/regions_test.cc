// The contract that schedules rely on: a kernel computes any region from just its footprint, in
// any view, within the scratch that it asked for, and writes nothing else.
#include <algorithm>
#include <set>

#include "kernels/pool_case.h"
#include "kernels/reduce_case.h"
#include "kernels/staged_box.h"
#include "support/backends.h"
#include "support/random_tensors.h"
#include "support/trace.h"
#include "tarn/kernels/pooling/pool_method.h"
#include "tarn/kernels/pooling/reduce.h"
#include "tarn/kernels/pooling/search.h"

namespace tarn::test {
namespace {

// Cuts 0 to `size` into at most `most` pieces.
std::vector<Range> random_pieces(int size, int most, Random& random) {
  std::set<int> ends{size};
  for (int cuts = random.between(0, most - 1); cuts > 0; --cuts)
    ends.insert(random.between(1, size));
  std::vector<Range> pieces;
  int begin = 0;
  for (const int end : ends) {
    pieces.push_back({begin, end});
    begin = end;
  }
  return pieces;
}

bool is_inside(const Region& region, const Extent& extent) {
  const auto fits = [](Range range, int size) { return range.begin >= 0 && range.end <= size; };
  return !region.empty() && fits(region.rows, extent.rows) &&
         fits(region.columns, extent.columns) && fits(region.channels, extent.channels);
}

int random_scratch_limit(Random& random) {
  return random.one_in(10) ? 16 : random.spread_between(16, 40000);
}

// Runs a prepared kernel over random regions that cover its output.
class PiecewiseRun {
 public:
  PiecewiseRun(const Kernel& kernel, const void* params, const void* micro_kernels,
               const ref::Tensor& input, Expectation& expected, Random& random)
      : kernel_(kernel),
        params_(params),
        micro_kernels_(static_cast<const void* const*>(micro_kernels)),
        layout_(kernel.layout(params)),
        input_(encode(input)),
        input_element_bytes_(ref::facts_of(input.type).bytes),
        output_(expected.bytes()),
        expected_(expected),
        random_(random) {}

  void check(int scratch_limit) {
    ASSERT_LE(layout_.scratch_bytes, scratch_limit);
    for (const Range rows : random_pieces(layout_.output.rows, 4, random_)) {
      for (const Range columns : random_pieces(layout_.output.columns, 2, random_)) {
        for (const Range channels : random_pieces(layout_.output.channels, 2, random_)) {
          ASSERT_NO_FATAL_FAILURE(run_region({rows, columns, channels}));
        }
      }
    }
    ASSERT_TRUE(expected_.is_met_by(output_));
  }

 private:
  void run_region(const Region& region) {
    const std::vector<Range> pieces = random_pieces(layout_.reduction_extent, 4, random_);
    const int accumulator_bytes =
        pieces.size() > 1 ? region.count() * layout_.accumulator_bytes : 0;
    const GuardedBuffer accumulators(accumulator_bytes, random_);
    const StagedBox output(layout_.output, ref::facts_of(expected_.tensor().type).bytes, region,
                           random_);
    const Trace trace("output " + output.description());
    for (const Range terms : pieces) {
      ASSERT_NO_FATAL_FAILURE(run_piece({region, terms}, output, accumulators.data()));
    }
    ASSERT_TRUE(output.is_untouched_outside_the_box());
    output.copy_to(output_);
  }

  void run_piece(const Work& work, const StagedBox& output, uint8_t* accumulators) {
    const Region footprint = kernel_.footprint(params_, 0, work);
    ASSERT_TRUE(is_inside(footprint, layout_.inputs[0]));
    StagedBox input(layout_.inputs[0], input_element_bytes_, footprint, random_);
    input.copy_from(input_);
    const Trace trace("terms " + std::to_string(work.reduction.begin) + " to " +
                      std::to_string(work.reduction.end) + " from " + input.description());
    // The scratch is aligned to 4 bytes, as close to a guard page as that allows.
    const size_t gap = -static_cast<size_t>(layout_.scratch_bytes) % 4;
    const GuardedBuffer scratch(layout_.scratch_bytes,
                                random_.pick<Placement>({{0}, {4}, {gap, true}}), random_);
    Operands operands;
    operands.inputs[0] = input.view();
    operands.output = output.view();
    operands.micro_kernels = micro_kernels_;
    operands.scratch = scratch.data();
    operands.accumulators = accumulators;
    ASSERT_TRUE(succeeded(kernel_.run(params_, operands, work)));
  }

  const Kernel& kernel_;
  const void* params_;
  const void* const* micro_kernels_;
  Layout layout_;
  Bytes input_;
  int input_element_bytes_;
  Bytes output_;
  Expectation& expected_;
  Random& random_;
};

std::string setting(const Backend& backend, const Chooser& chooser, int scratch_limit) {
  return std::string(name_of(backend)) + ", " + chooser.method() + ", scratch limit " +
         std::to_string(scratch_limit);
}

void check_pool_regions(const PoolCase& pool_case, Random& random) {
  const Trace trace(pool_case.description());
  Expectation expected(pool_case.oracle());
  const Shape shape = to_tarn(pool_case.input.shape);
  Window window;
  ReducerSpec spec{};
  ASSERT_TRUE(succeeded(place_pool(shape, pool_case.options(), &window)));
  ASSERT_TRUE(succeeded(
      pool_spec(pool_case.tarn_kind(), to_tarn(pool_case.input.type), pool_case.options(), &spec)));
  for (const Backend* backend : all_backends()) {
    const int limit = random_scratch_limit(random);
    Chooser chooser(*backend);
    PoolParams params;
    PoolMicroKernels micro_kernels;
    const PoolVariant variant = random.one_in(8) ? kSmallPool : kFastPool;
    ASSERT_TRUE(succeeded(
        variant.prepare(spec, window, shape[3], limit, chooser, &params, &micro_kernels)));
    const Trace backend_trace(setting(*backend, chooser, limit));
    ASSERT_NO_FATAL_FAILURE(
        PiecewiseRun(*variant.kernel, &params, &micro_kernels, pool_case.input, expected, random)
            .check(limit));
  }
}

void check_reduce_regions(const ReduceCase& reduce_case, Random& random) {
  const Trace trace(reduce_case.description());
  Expectation expected(reduce_case.oracle());
  const ReduceOptions options = reduce_case.options();
  const Shape shape = to_tarn(reduce_case.input.shape);
  const ReducerSpec spec{reducer_of(reduce_case.tarn_kind()), to_tarn(reduce_case.input.type),
                         options.input, options.output};
  const ReduceShape merged(shape, options.axes.mask(shape.rank));
  for (const Backend* backend : all_backends()) {
    const int limit = random_scratch_limit(random);
    Chooser chooser(*backend);
    ReduceParams params;
    ReduceMicroKernels micro_kernels;
    ASSERT_TRUE(succeeded(prepare_reduce(spec, merged, limit, chooser, &params, &micro_kernels)));
    const Trace backend_trace(setting(*backend, chooser, limit));
    ASSERT_NO_FATAL_FAILURE(
        PiecewiseRun(kReduceKernel, &params, &micro_kernels, reduce_case.input, expected, random)
            .check(limit));
  }
}

void check_search_regions(const SearchCase& search_case, Random& random) {
  const Trace trace(search_case.description());
  Expectation expected(search_case.oracle());
  const Shape shape = to_tarn(search_case.input.shape);
  for (const Backend* backend : all_backends()) {
    const Trace backend_trace(name_of(*backend));
    Chooser chooser(*backend);
    SearchParams params;
    const SearchLoop* micro_kernels = nullptr;
    ASSERT_TRUE(
        succeeded(place_search(shape, Axes{search_case.axis}.mask(shape.rank), &params.input)));
    ASSERT_TRUE(
        succeeded(prepare_search(search_case.tarn_kind(), to_tarn(search_case.input.type),
                                 to_tarn(search_case.index_type), chooser, &micro_kernels)));
    ASSERT_NO_FATAL_FAILURE(
        PiecewiseRun(kSearchKernel, &params, &micro_kernels, search_case.input, expected, random)
            .check(0));
  }
}

TEST(Regions, Pools) {
  for_each_seed(1500, [](Random& random) { check_pool_regions(random_pool(random), random); });
}

TEST(Regions, PoolsWithLargeOverlappingWindows) {
  for_each_seed(
      300, [](Random& random) { check_pool_regions(random_overlapping_pool(random), random); });
}

TEST(Regions, Reductions) {
  for_each_seed(2000,
                [](Random& random) { check_reduce_regions(random_reduction(random), random); });
}

TEST(Regions, ReductionsOfLongRuns) {
  for_each_seed(400, [](Random& random) {
    const ref::Shape shape{random.between(1, 3), random.spread_between(16, 2000),
                           random.spread_between(1, 20)};
    const ReduceKind kind = random.pick_from(all_reduce_kinds());
    check_reduce_regions(random_reduction(kind, shape, {1}, random), random);
  });
}

TEST(Regions, FloatSumsLongEnoughForWiderAccumulators) {
  for_each_seed(30, [](Random& random) {
    const ref::Shape shape =
        random.pick<ref::Shape>({{2, 33000, 1, 1}, {1, 40000, 1, 3}, {2500, 3, 2, 2}});
    const ReduceKind kind{random.pick({ref::Reduction::kMean, ref::Reduction::kSum}),
                          ref::Type::kFloat32};
    const std::vector<int> axes = shape[0] > 2 ? std::vector<int>{0, 2} : std::vector<int>{1};
    check_reduce_regions(random_reduction(kind, shape, axes, random), random);
  });
}

TEST(Regions, Searches) {
  for_each_seed(400, [](Random& random) { check_search_regions(random_search(random), random); });
}

}  // namespace
}  // namespace tarn::test
