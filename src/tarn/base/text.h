// Messages with numbers in them, without printf or a heap.
#pragma once

#include "tarn/base/trimming.h"

namespace tarn {

// One argument of a message.
class Word {
 public:
  constexpr Word() : kind_(Kind::kText), text_("") {}
  constexpr Word(const char* text) : kind_(Kind::kText), text_(text) {}
  constexpr Word(const Shape& shape) : kind_(Kind::kShape), shape_(&shape) {}
  Word(Type type) : Word(name_of(type)) {}
  template <class Integer, class = decltype(Integer{} % 2)>
  constexpr Word(Integer number) : kind_(Kind::kNumber), number_(static_cast<int64_t>(number)) {}

 private:
  friend class Text;
  enum class Kind : uint8_t { kText, kShape, kNumber };

  Kind kind_;
  union {
    const char* text_;
    const Shape* shape_;
    int64_t number_;
  };
};

// Appends to a fixed buffer, which always holds a terminated string. What doesn't fit becomes
// "...".
class Text {
 public:
  // `capacity` is at least 4.
  Text(char* buffer, size_t capacity) : buffer_(buffer), capacity_(capacity) { buffer[0] = '\0'; }

  // Each % in `format` stands for the next argument. Control characters in an argument become '?',
  // since names come from the model.
  template <class... Arguments>
  __attribute__((always_inline)) Text& add(const char* format, const Arguments&... arguments) {
    if constexpr (TARN_MESSAGES) {
      const Word words[] = {Word(arguments)..., Word()};
      add_words(format, words);
    }
    return *this;
  }
  void add_words(const char* format, const Word* words);

  void append(const Text& other) {
    for (const char* c = other.c_str(); TARN_MESSAGES && *c != 0; ++c) put(*c);
  }

  const char* c_str() const { return buffer_; }

  // Carries on in a larger buffer.
  void move_to(char* buffer, size_t capacity);

 private:
  void put(char c);
  void put_number(int64_t number);
  void put_word(const Word& word);

  char* buffer_;
  size_t capacity_;
  size_t length_ = 0;
};

}  // namespace tarn
