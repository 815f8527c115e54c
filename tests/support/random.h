// Seeded random cases, which are the same with every standard library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>

namespace tarn::test {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits();

  // Both ends are included.
  int64_t between64(int64_t low, int64_t high);
  int between(int low, int high) { return static_cast<int>(between64(low, high)); }
  // Every order of magnitude is as likely as any other. For low > 0.
  int spread_between(int low, int high);

  double real(double low, double high);
  double spread_real(double low, double high);

  bool one_in(int chances) { return between(1, chances) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between64(0, choices.size() - 1)];
  }
  template <class List>
  auto pick_from(const List& choices) {
    return choices[between64(0, std::size(choices) - 1)];
  }

  void fill(uint8_t* data, size_t bytes);

 private:
  uint64_t state_;
};

// Calls `check` for seeds 0 to count - 1, and stops at the first that fails. In the environment,
// TARN_TEST_SCALE multiplies the count, and TARN_TEST_SEED names the only seed to run.
void for_each_seed(int count, const std::function<void(Random&)>& check);

}  // namespace tarn::test
