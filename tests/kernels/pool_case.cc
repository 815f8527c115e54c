#include "kernels/pool_case.h"

#include <algorithm>

#include "kernels/call_check.h"
#include "support/random_tensors.h"
#include "support/trace.h"

namespace tarn::test {

Pool PoolCase::tarn_kind() const {
  constexpr Pool kKinds[] = {Pool::kAverage, Pool::kMax, Pool::kL2};
  return kKinds[static_cast<int>(kind)];
}

PoolOptions PoolCase::options() const {
  PoolOptions options;
  options.window_height = window.height;
  options.window_width = window.width;
  options.stride_height = window.stride_y;
  options.stride_width = window.stride_x;
  options.padding = window.same ? Padding::kSame : Padding::kValid;
  options.activation = to_tarn(activation);
  options.input = to_tarn(input.quantization);
  options.output = to_tarn(output.quantization);
  return options;
}

std::string PoolCase::description() const {
  constexpr const char* kNames[] = {"average", "max", "L2"};
  return std::string(kNames[static_cast<int>(kind)]) + " pool of " + ref::to_string(input.shape) +
         " " + ref::to_string(input) + " to " + ref::to_string(output) + ", " +
         ref::to_string(window) + ", activation " + std::to_string(static_cast<int>(activation));
}

ref::Window random_pool_window(const ref::Shape& shape, Random& random) {
  const bool same = random.one_in(2);
  const auto taps = [&](int size) {
    if (random.one_in(10)) return size;
    const int most = same ? 2 * size + 2 : size;
    return random.between(1, random.one_in(2) ? std::min(most, 4) : most);
  };
  const auto stride = [&](int size) {
    return random.one_in(8) ? random.between(1, size + 1) : random.pick({1, 1, 2, 2, 3});
  };
  return {taps(shape[1]), taps(shape[2]), stride(shape[1]), stride(shape[2]), same};
}

PoolCase random_pool(ref::Pool kind, ref::Type type, const ref::Shape& shape,
                     const ref::Window& window, Random& random) {
  const ref::Format format = random_format(type, random);
  return {kind, patterned_tensor(format, shape, random), window,
          random.one_in(4) ? rescaled_format(format, 1, random) : format,
          random_activation(random)};
}

PoolCase random_pool(const ref::Shape& shape, const ref::Window& window, Random& random) {
  const ref::Pool kind = random.pick_from(kPools);
  return random_pool(kind, random.pick_from(kPoolTypes), shape, window, random);
}

PoolCase random_pool(Random& random) {
  const ref::Shape shape{random.pick({1, 1, 2, 3}), random.between(1, 14), random.between(1, 18),
                         random.spread_between(1, 40)};
  return random_pool(shape, random_pool_window(shape, random), random);
}

PoolCase random_overlapping_pool(Random& random) {
  const ref::Shape shape{random.pick({1, 1, 2}), random.between(12, 36), random.between(12, 60),
                         random.spread_between(1, 12)};
  const ref::Window window{random.between(1, shape[1] * 2 / 3), random.between(1, shape[2]),
                           random.pick({1, 1, 1, 2, 3}), random.pick({1, 1, 1, 2, 3}),
                           random.one_in(2)};
  return random_pool(shape, window, random);
}

void check_pool(const PoolCase& pool_case, Random& random, size_t scratch_bytes) {
  check_pool(pool_case, pool_case.oracle(), random, scratch_bytes);
}

void check_pool(const PoolCase& pool_case, const ref::Tensor& wanted, Random& random,
                size_t scratch_bytes) {
  const Trace trace(pool_case.description() + ", scratch " + std::to_string(scratch_bytes));
  Expectation expected(wanted);
  const Shape shape = to_tarn(pool_case.input.shape);
  PoolOptions options = pool_case.options();

  Shape output_shape;
  ASSERT_TRUE(succeeded(pool_output_shape(shape, options, &output_shape)));
  ASSERT_EQ(dimensions_of(output_shape), expected.tensor().shape);

  check_on_every_backend(pool_case.input, expected, scratch_bytes, random,
                         [&](const CallBuffers& call) {
                           options.backend = call.backend;
                           options.scratch = call.scratch;
                           return pool(pool_case.tarn_kind(), to_tarn(pool_case.input.type),
                                       call.input, shape, options, call.output, call.output_count);
                         });
}

}  // namespace tarn::test
