#include "support/random.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tarn::test {
namespace {

// The top 64 bits of a * b. A 32-bit build has no wider type.
uint64_t high_half(uint64_t a, uint64_t b) {
  const uint64_t first = (a >> 32) * (b & UINT32_MAX) + ((a & UINT32_MAX) * (b & UINT32_MAX) >> 32);
  const uint64_t second = (a & UINT32_MAX) * (b >> 32) + (first & UINT32_MAX);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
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
  const uint64_t choices = static_cast<uint64_t>(high) - low + 1;  // 0 for all of int64.
  return static_cast<int64_t>(low +
                              (choices == 0 && low < high ? bits() : high_half(bits(), choices)));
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

}  // namespace tarn::test
