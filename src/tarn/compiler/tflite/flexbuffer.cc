#include "tarn/compiler/tflite/flexbuffer.h"

namespace tarn {
namespace {

// A type's byte has one of these, above two bits for the log2 of a width.
enum : uint32_t { kInt = 1, kUint = 2, kFloat = 3, kMap = 9, kBool = 26 };

// No operator has nearly as many options, and each lookup goes through them all.
constexpr uint64_t kMaxEntries = 256;

bool is_width(uint64_t bytes) { return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8; }

}  // namespace

// The buffer ends with the root's offset, its type and the offset's width. A map's values are
// preceded by the offset of its keys, their width and its size, and followed by their types.
FlexMap::FlexMap(Vector<uint8_t> bytes) : bytes_(bytes) {
  if (bytes.size == 0) return;
  const auto root_width = static_cast<int32_t>(read(bytes.size - 1, 1));
  const uint64_t type = read(bytes.size - 2, 1);
  is_damaged_ = is_damaged_ || !is_width(root_width) || type >> 2 != kMap;
  if (is_damaged_) return;
  const int32_t width = value_width_ = 1 << (type & 3);
  values_ = follow(bytes.size - 2 - root_width, root_width);
  keys_ = follow(values_ - 3 * int64_t{width}, width);
  const uint64_t key_width = read(values_ - 2 * int64_t{width}, width);
  const uint64_t count = read(values_ - width, width);
  is_damaged_ = is_damaged_ || !is_width(key_width) || count > kMaxEntries;
  if (is_damaged_) return;
  key_width_ = static_cast<int32_t>(key_width);
  count_ = static_cast<int32_t>(count);
}

uint64_t FlexMap::read(int64_t position, int32_t width) {
  uint64_t value = 0;
  if (position < 0 || position > bytes_.size - width) {
    is_damaged_ = true;
  } else {
    memcpy(&value, bytes_.data + position, width);
  }
  return value;
}

int64_t FlexMap::follow(int64_t position, int32_t width) {
  return position - static_cast<int64_t>(min<uint64_t>(read(position, width), INT32_MAX));
}

bool FlexMap::has_name(int32_t index, const char* name) {
  const int64_t key = follow(keys_ + int64_t{index} * key_width_, key_width_);
  for (int32_t i = 0; read(key + i, 1) == static_cast<uint8_t>(name[i]); ++i) {
    if (name[i] == '\0') return true;
  }
  return false;
}

FlexMap::Number FlexMap::find(const char* name) {
  using Kind = Number::Kind;
  int32_t index = 0;
  while (index < count_ && !has_name(index, name)) ++index;
  if (index == count_) return {};
  const uint64_t type = read(values_ + int64_t{count_} * value_width_ + index, 1) >> 2;
  const uint64_t bits = read(values_ + int64_t{index} * value_width_, value_width_);
  if (type == kFloat && value_width_ >= 4) {
    return {Kind::kFloat, 0,
            value_width_ == 4 ? bit_cast<float>(static_cast<uint32_t>(bits))
                              : static_cast<float>(bit_cast<double>(bits))};
  }
  if (type != kInt && type != kUint && type != kBool) return {Kind::kOther};
  const int32_t unused_bits = 64 - 8 * value_width_;
  const int64_t value = type == kInt ? static_cast<int64_t>(bits << unused_bits) >> unused_bits
                                     : static_cast<int64_t>(min<uint64_t>(bits, INT64_MAX));
  return {Kind::kInteger, value, static_cast<float>(value)};
}

}  // namespace tarn
