// Compares the typed pools and reductions, which link only part of a back end, with the whole
// portable one. It prints the instructions that both take for each int8 pool.
#include "common/console.h"
#include "tarn/base/basics.h"
#include "tarn/pooling.h"
#include "tarn/reduction.h"

namespace tarn::board {
namespace {

constexpr int32_t kRoom = 8192;  // In elements, for each tensor.

struct PoolCase {
  Shape shape;
  int32_t height;
  int32_t width;
  int32_t stride;
  Padding padding;
};

constexpr PoolCase kPools[] = {
    {{1, 16, 12, 32}, 2, 2, 2, Padding::kValid}, {{1, 15, 13, 18}, 3, 3, 2, Padding::kSame},
    {{2, 9, 9, 32}, 5, 5, 1, Padding::kSame},    {{1, 40, 40, 3}, 2, 2, 2, Padding::kValid},
    {{1, 25, 5, 64}, 25, 5, 1, Padding::kValid}, {{1, 20, 20, 16}, 20, 20, 1, Padding::kValid},
};

struct ReduceCase {
  Shape shape;
  Axes axes;
};

constexpr ReduceCase kReductions[] = {{{1, 7, 7, 40}, {1, 2}},
                                      {{1, 30, 30, 5}, {1, 2}},
                                      {{9, 300}, {1}},
                                      {{4, 100, 2}, {1}},
                                      {{3, 5, 7, 11}, {0, 2}}};

template <class T>
class Trial {
 public:
  Trial() {
    uint32_t state = 1;
    for (int32_t i = 0; i < kRoom; ++i) {
      state = state * 1664525 + 1013904223;
      // Sums of small whole floats are exact in any order.
      input_[i] = static_cast<T>(static_cast<int32_t>(state) >> (kSame<T, int16_t> ? 16 : 24));
    }
  }

  void pools(const PoolCase& c, bool rescaled) {
    PoolOptions options{c.height, c.width, c.stride, c.stride, c.padding};
    if (rescaled) options.output = {1.5F, 3};
    PoolOptions portable = options;
    portable.backend = &portable_backend();
    constexpr Pool kKinds[] = {Pool::kAverage, Pool::kMax, Pool::kL2};
    for (const Pool kind : kKinds) {
      const auto [typed, whole] =
          compare([&] { return pool(kind, input_, c.shape, options, got_, kRoom); },
                  [&] { return pool(kind, kType, input_, c.shape, portable, expected_, kRoom); });
      if (kType == Type::kInt8 && kind != Pool::kL2 && !rescaled) {
        print_line("typed % portable %", typed, whole);
      }
    }
  }

  void reductions(const ReduceCase& c) {
    const ReduceOptions options{c.axes, false, {0.5F, 2}, {0.75F, 1}};
    ReduceOptions portable = options;
    portable.backend = &portable_backend();
    constexpr Reduction kKinds[] = {Reduction::kMean, Reduction::kSum, Reduction::kMax,
                                    Reduction::kMin};
    for (const Reduction kind : kKinds) {
      compare([&] { return reduce(kind, input_, c.shape, options, got_, kRoom); },
              [&] { return reduce(kind, kType, input_, c.shape, portable, expected_, kRoom); });
    }
  }

 private:
  static constexpr Type kType = TypeOf<T>::kValue;

  struct Instructions {
    uint64_t typed;
    uint64_t portable;
  };

  template <class Call>
  static uint64_t run(Call call) {
    // `measure` won't do: on a 64-bit core, a call's scratch is all the stack that it allows.
    const uint64_t start = read_counter();
    const Status status = call();
    const uint64_t instructions = instructions_between(start, read_counter());
    if (!status.ok()) fail("%: %", kType, status.message());
    return instructions;
  }

  template <class Typed, class Portable>
  Instructions compare(Typed typed, Portable portable) {
    for (int32_t i = 0; i < kRoom; ++i) got_[i] = expected_[i] = 0;
    const Instructions counts{run(typed), run(portable)};
    for (int32_t i = 0; i < kRoom; ++i) {
      const T difference = max(got_[i], expected_[i]) - min(got_[i], expected_[i]);
      // A mean of floats may be a product with a rounded reciprocal.
      if (kIsFloat<T> ? static_cast<float>(difference) > 1e-4F : difference != 0) {
        fail("%: element % differs", kType, i);
      }
    }
    return counts;
  }

  T* input_ = static_cast<T*>(free_memory().data);
  T* got_ = input_ + kRoom;
  T* expected_ = got_ + kRoom;
};

template <class T>
void try_type() {
  Trial<T> trial;
  for (const PoolCase& c : kPools) {
    trial.pools(c, false);
    trial.pools(c, true);
  }
  for (const ReduceCase& c : kReductions) trial.reductions(c);
}

}  // namespace

int firmware_main() {
  try_type<int8_t>();
  try_type<uint8_t>();
  try_type<int16_t>();
  try_type<float>();
  return 0;
}

}  // namespace tarn::board
