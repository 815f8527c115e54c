// Apart from random.cc, since the fuzzers link that without GoogleTest.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "support/random.h"
#include "support/trace.h"

namespace tarn::test {
namespace {

int64_t number_in_environment(const char* name, int64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr && *text != '\0' ? std::stoll(text) : otherwise;
}

}  // namespace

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
