#include "tarn/base/text.h"

#include <gtest/gtest.h>

#include <string>

#include "support/guarded_buffer.h"

namespace tarn::test {
namespace {

template <class... Arguments>
std::string formatted(const char* format, const Arguments&... arguments) {
  char buffer[400];
  return Text(buffer, sizeof buffer).add(format, arguments...).c_str();
}

TEST(Text, StartsEmptyAndAppends) {
  char buffer[16] = "old contents";
  Text text(buffer, sizeof buffer);
  EXPECT_STREQ(text.c_str(), "");
  text.add("one").add(", %", "two");
  EXPECT_STREQ(text.c_str(), "one, two");
}

TEST(Text, WritesNumbersOfEveryWidth) {
  EXPECT_EQ(formatted("% % % %", 0, -7, uint8_t{200}, UINT32_MAX), "0 -7 200 4294967295");
  EXPECT_EQ(formatted("% %", INT64_MIN, INT64_MAX), "-9223372036854775808 9223372036854775807");
}

TEST(Text, WritesShapesAndTypes) {
  EXPECT_EQ(formatted("% %", Type::kInt8, Shape{1, -32, 0}), "int8 [1, -32, 0]");
  EXPECT_EQ(formatted("% %", Type::kFloat32, Shape{}), "float32 []");
}

TEST(Text, HidesControlCharactersOnlyInArguments) {
  EXPECT_EQ(formatted("%\n", "a\nb\x1B[2J\x7F\xC3\xA9"), "a?b?[2J?\xC3\xA9\n");
}

TEST(Text, AppendsAnotherTextAsItIs) {
  char buffers[2][16];
  Text first(buffers[0], sizeof buffers[0]);
  first.add("a: ").append(Text(buffers[1], sizeof buffers[1]).add("%\n", "5%"));
  EXPECT_STREQ(first.c_str(), "a: 5%\n");
}

TEST(Text, DoesNotExpandAnArgument) { EXPECT_EQ(formatted("% %", "100%", 5), "100% 5"); }

TEST(Text, KeepsOneLongNameFromFillingTheMessage) {
  const std::string text = formatted("% is wrong", std::string(1000, 'x').c_str());
  EXPECT_EQ(text.substr(text.size() - 13), "x... is wrong");
}

TEST(Text, EndsInDotsWhenItDoesNotFit) {
  const std::string whole = "tensor 12 is [3, 40]";
  Random random(0);
  for (size_t capacity = 4; capacity <= whole.size() + 2; ++capacity) {
    const GuardedBuffer buffer(capacity, {0, true}, random);
    Text text(reinterpret_cast<char*>(buffer.data()), capacity);
    text.add("tensor % is %", 12, Shape{3, 40});
    EXPECT_EQ(text.c_str(),
              capacity > whole.size() ? whole : whole.substr(0, capacity - 4) + "...");
  }
}

TEST(Text, MovesOnlyToALargerBuffer) {
  char small[4];
  char first[8];
  char large[32];
  Text text(first, sizeof first);
  text.add("abcdef");
  text.move_to(small, sizeof small);
  EXPECT_EQ(text.c_str(), first);
  text.move_to(large, sizeof large);
  text.add(" and more");
  EXPECT_STREQ(large, "abcdef and more");
}

}  // namespace
}  // namespace tarn::test
