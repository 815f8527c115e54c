// Reads a FlexBuffer that is a map from names to numbers, words and lists of integers, as the
// options of custom operators are. It works in place, at any alignment, and checks every offset.
#pragma once

#include "tarn/compiler/tflite/flatbuffer.h"

namespace tarn {

class FlexMap {
 public:
  struct Number {
    enum class Kind : uint8_t { kAbsent, kInteger, kFloat, kOther };

    Kind kind = Kind::kAbsent;
    int64_t integer = 0;  // A bool is one too.
    float real = 0;       // Of either kind.
  };

  // No bytes at all are an empty map.
  explicit FlexMap(Vector<uint8_t> bytes);

  bool is_damaged() const { return is_damaged_; }
  Number find(const char* name);
  bool has_word(const char* name, const char* word);
  // False unless the value is a list of just `count` integers. They are held to the range of int32.
  bool find_integers(const char* name, int32_t count, int32_t* values);

 private:
  uint64_t read(int64_t position, int32_t width);
  // Where the backward offset at `position` points.
  int64_t follow(int64_t position, int32_t width);
  bool is_text_at(int64_t position, const char* text);
  // Where the value of this name is, with its type's byte. -1 if there is none.
  int64_t locate(const char* name, uint32_t* type);
  Number number_at(int64_t position, int32_t width, uint32_t type);

  Vector<uint8_t> bytes_;
  int64_t values_ = 0;
  int64_t keys_ = 0;
  int32_t count_ = 0;
  int32_t value_width_ = 1;
  int32_t key_width_ = 1;
  bool is_damaged_ = false;
};

}  // namespace tarn
