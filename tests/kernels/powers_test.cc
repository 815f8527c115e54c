// tarn::power and tarn::sign, on every back end.
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "tarn/reduction.h"

namespace tarn::test {
namespace {

TEST(Powers, AreTheCLibrarysAtEveryLength) {
  for (size_t index = 0; const Backend* backend = backend_at(index); ++index) {
    for (const float exponent : {0.5F, 2.0F, 3.0F, 1.0F / 3, -1.5F}) {
      for (const size_t count : {0, 1, 7, 64, 1001}) {
        std::vector<float> input(count);
        for (size_t i = 0; i < count; ++i) input[i] = 0.37F * static_cast<float>(i + 1);
        std::vector<float> output(count + 1, -1);
        ASSERT_TRUE(power(input.data(), count, exponent, output.data(), backend).ok());
        for (size_t i = 0; i < count; ++i) {
          ASSERT_NEAR(output[i] / std::pow(input[i], exponent), 1, 2e-6);
        }
        EXPECT_EQ(output.back(), -1);
      }
    }
  }
}

TEST(Powers, ASignIsZeroForZerosAndNan) {
  const float input[] = {-3, -0.0F, 0, 1e-30F, NAN, INFINITY};
  for (size_t index = 0; const Backend* backend = backend_at(index); ++index) {
    std::vector<float> output(6);
    ASSERT_TRUE(sign(input, 6, output.data(), backend).ok());
    EXPECT_EQ(output, (std::vector<float>{-1, 0, 0, 1, 0, 1}));
  }
}

TEST(Powers, BadBuffersAreRefused) {
  float values[4] = {2, 2, 2, 2};
  EXPECT_EQ(power(values, 3, 3, values + 1).code(), Code::kInvalidArgument);
  EXPECT_EQ(power(nullptr, 1, 3, values).code(), Code::kInvalidArgument);
  EXPECT_EQ(sign(values, SIZE_MAX, values + 2).code(), Code::kInvalidArgument);
  EXPECT_EQ(values[2], 2);
}

}  // namespace
}  // namespace tarn::test
