#include "tarn/base/text.h"

#include "tarn/base/basics.h"

namespace tarn {

void Text::put(char c) {
  if (length_ + 1 == capacity_) {
    memset(buffer_ + length_ - 3, '.', 3);
    return;
  }
  buffer_[length_++] = c;
  buffer_[length_] = '\0';
}

void Text::put_number(int64_t number) {
  if (number < 0) put('-');
  auto magnitude = static_cast<uint64_t>(number);
  if (number < 0) magnitude = 0 - magnitude;
  char digits[20];
  int32_t count = 0;
  do {
    digits[count++] = static_cast<char>('0' + magnitude % 10);
    magnitude /= 10;
  } while (magnitude != 0);
  while (count > 0) put(digits[--count]);
}

void Text::put_word(const Word& word) {
  // Converters join the names of fused layers. In full, they would crowd out the cause.
  const int32_t longest = length_ > 0 && buffer_[length_ - 1] == '\'' ? 64 : 200;
  switch (word.kind_) {
    case Word::Kind::kText:
      for (int32_t i = 0; i < longest + 3 && word.text_[i] != '\0'; ++i) {
        const auto c = static_cast<uint8_t>(i < longest ? word.text_[i] : '.');
        put(c < ' ' || c == 0x7F ? '?' : static_cast<char>(c));
      }
      break;
    case Word::Kind::kShape:
      put('[');
      for (int32_t axis = 0; axis < word.shape_->rank; ++axis) {
        if (axis > 0) {
          put(',');
          put(' ');
        }
        put_number(word.shape_->dims[axis]);
      }
      put(']');
      break;
    case Word::Kind::kNumber:
      put_number(word.number_);
      break;
  }
}

void Text::add_words(const char* format, const Word* words) {
  for (; *format != '\0'; ++format) {
    if (*format == '%') {
      put_word(*words++);
    } else {
      put(*format);
    }
  }
}

void Text::move_to(char* buffer, size_t capacity) {
  if (!TARN_MESSAGES || capacity <= capacity_) return;
  memmove(buffer, buffer_, length_ + 1);
  buffer_ = buffer;
  capacity_ = capacity;
}

}  // namespace tarn
