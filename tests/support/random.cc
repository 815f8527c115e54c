#include "support/random.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <string>

#include "support/trace.h"

namespace tarn::test {
namespace {

int64_t number_in_environment(const char* name, int64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr && *text != '\0' ? std::stoll(text) : otherwise;
}

}  // namespace

// The SplitMix64 generator. Neighbouring seeds give unrelated streams.
uint64_t Random::bits() {
  state_ += 0x9E3779B97F4A7C15;
  uint64_t mixed = state_;
  mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
  mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
  return mixed ^ mixed >> 31;
}

int64_t Random::between64(int64_t low, int64_t high) {
  const auto choices = static_cast<unsigned __int128>(__int128{high} - low + 1);
  return static_cast<int64_t>(low + static_cast<__int128>(bits() * choices >> 64));
}

int Random::spread_between(int low, int high) {
  return std::clamp(static_cast<int>(spread_real(low, high + 1.0)), low, high);
}

double Random::real(double low, double high) {
  return low + (high - low) * 0x1p-53 * static_cast<double>(bits() >> 11);
}

double Random::spread_real(double low, double high) {
  return std::exp(real(std::log(low), std::log(high)));
}

void Random::fill(uint8_t* data, size_t bytes) {
  size_t done = 0;
  for (; done + sizeof(uint64_t) <= bytes; done += sizeof(uint64_t)) {
    const uint64_t word = bits();
    std::memcpy(data + done, &word, sizeof word);
  }
  for (; done < bytes; ++done) data[done] = static_cast<uint8_t>(bits());
}

void for_each_seed(int count, const std::function<void(Random&)>& check) {
  const int64_t only = number_in_environment("TARN_TEST_SEED", -1);
  const int64_t scale = std::max<int64_t>(number_in_environment("TARN_TEST_SCALE", 1), 1);
  const int64_t end = only >= 0 ? only + 1 : count * scale;
  for (int64_t seed = std::max<int64_t>(only, 0); seed < end; ++seed) {
    const Trace trace("TARN_TEST_SEED=" + std::to_string(seed));
    Random random(seed);
    check(random);
    if (::testing::Test::HasFailure()) return;
  }
}

}  // namespace tarn::test
