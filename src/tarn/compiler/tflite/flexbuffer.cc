#include "tarn/compiler/tflite/flexbuffer.h"

namespace tarn {
namespace {

// A type's byte has one of these, above two bits for the log2 of a width.
enum : uint32_t {
  kInt = 1,
  kUint = 2,
  kFloat = 3,
  kString = 5,
  kMap = 9,
  kVector = 10,
  kIntVector = 11,
  kUintVector = 12,
  kBool = 26
};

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

bool FlexMap::is_text_at(int64_t position, const char* text) {
  for (int32_t i = 0; read(position + i, 1) == static_cast<uint8_t>(text[i]); ++i) {
    if (text[i] == '\0') return true;
  }
  return false;
}

int64_t FlexMap::locate(const char* name, uint32_t* type) {
  for (int32_t index = 0; index < count_; ++index) {
    if (!is_text_at(follow(keys_ + int64_t{index} * key_width_, key_width_), name)) continue;
    *type = static_cast<uint32_t>(read(values_ + int64_t{count_} * value_width_ + index, 1));
    return values_ + int64_t{index} * value_width_;
  }
  return -1;
}

FlexMap::Number FlexMap::find(const char* name) {
  uint32_t type = 0;
  const int64_t position = locate(name, &type);
  return position < 0 ? Number{} : number_at(position, value_width_, type >> 2);
}

bool FlexMap::has_word(const char* name, const char* word) {
  uint32_t type = 0;
  const int64_t position = locate(name, &type);
  return type >> 2 == kString && is_text_at(follow(position, value_width_), word);
}

// A list is preceded by its size. Unless its type says theirs, its values are followed by that.
bool FlexMap::find_integers(const char* name, int32_t count, int32_t* values) {
  uint32_t type = 0;
  const int64_t position = locate(name, &type);
  const uint32_t kind = type >> 2;
  if (kind < kVector || kind > kUintVector) return false;
  const int32_t width = 1 << (type & 3);
  const int64_t first = follow(position, value_width_);
  if (read(first - width, width) != static_cast<uint64_t>(count)) return false;
  for (int32_t i = 0; i < count; ++i) {
    const auto own = kind == kVector
                         ? static_cast<uint32_t>(read(first + int64_t{count} * width + i, 1) >> 2)
                         : kind - kIntVector + kInt;
    const Number number = number_at(first + int64_t{i} * width, width, own);
    if (number.kind != Number::Kind::kInteger) return false;
    values[i] = static_cast<int32_t>(clamp<int64_t>(number.integer, INT32_MIN, INT32_MAX));
  }
  return true;
}

FlexMap::Number FlexMap::number_at(int64_t position, int32_t width, uint32_t type) {
  using Kind = Number::Kind;
  const uint64_t bits = read(position, width);
  if (type == kFloat && width >= 4) {
    return {Kind::kFloat, 0,
            width == 4 ? bit_cast<float>(static_cast<uint32_t>(bits))
                       : static_cast<float>(bit_cast<double>(bits))};
  }
  if (type != kInt && type != kUint && type != kBool) return {Kind::kOther};
  const int32_t unused_bits = 64 - 8 * width;
  const int64_t value = type == kInt ? static_cast<int64_t>(bits << unused_bits) >> unused_bits
                                     : static_cast<int64_t>(min<uint64_t>(bits, INT64_MAX));
  return {Kind::kInteger, value, static_cast<float>(value)};
}

}  // namespace tarn
