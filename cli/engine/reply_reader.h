// Takes the firmware's reply apart.
#pragma once

#include <cstring>

#include "support/common.h"

namespace tarn::cli {

class ReplyReader {
 public:
  explicit ReplyReader(Bytes bytes) : bytes_(std::move(bytes)) {}

  Bytes take(size_t count) {
    if (count > bytes_.size() - at_) refuse("the firmware's reply is cut short");
    at_ += count;
    return {bytes_.data() + at_ - count, bytes_.data() + at_};
  }

  template <class T>
  T take() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  // Up to a zero byte.
  std::string take_text() {
    std::string text;
    while (const char c = take<char>()) text += c;
    return text;
  }

 private:
  Bytes bytes_;
  size_t at_ = 0;
};

}  // namespace tarn::cli
