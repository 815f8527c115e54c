// A program is the same bytes wherever it is made only if its records have no implicit padding.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "tarn/kernels/list.h"
#include "tarn/runtime/program.h"

namespace tarn::test {
namespace {

#if __has_builtin(__builtin_clear_padding)

template <class T>
int64_t padding_in() {
  alignas(T) std::array<uint8_t, sizeof(T)> bytes{};
  bytes.fill(0xFF);
  __builtin_clear_padding(reinterpret_cast<T*>(bytes.data()));
  return std::count_if(bytes.begin(), bytes.end(), [](uint8_t byte) { return byte != 0xFF; });
}

TEST(ProgramRecords, HaveNoImplicitPadding) {
  ASSERT_EQ((padding_in<Span<int>>()), sizeof(void*) - 4) << "the check must be able to fail";
#define TARN_EXPECT_NO_PADDING(kernel, header, Params) EXPECT_EQ(padding_in<Params>(), 0);
  TARN_EACH_KERNEL(TARN_EXPECT_NO_PADDING)
  EXPECT_EQ(padding_in<Program>(), 0);
  EXPECT_EQ(padding_in<Port>(), 0);
  EXPECT_EQ(padding_in<Value>(), 0);
  EXPECT_EQ(padding_in<Variable>(), 0);
  EXPECT_EQ(padding_in<Step>(), 0);
  EXPECT_EQ(padding_in<Stage>(), 0);
  EXPECT_EQ(padding_in<Tiling>(), 0);
  EXPECT_EQ(padding_in<Split>(), 0);
}

#else

TEST(ProgramRecords, HaveNoImplicitPadding) { GTEST_SKIP() << "only GCC can find padding"; }

#endif

}  // namespace
}  // namespace tarn::test
