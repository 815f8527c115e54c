#include "export/code.h"

namespace tarn::cli {

std::string format_elements(const Bytes& bytes) {
  constexpr size_t kPerLine = 16;
  constexpr const char* kDigits = "0123456789abcdef";
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i) {
    text += i == 0 ? "    0x" : i % kPerLine == 0 ? "\n    0x" : " 0x";
    text += {kDigits[bytes[i] >> 4], kDigits[bytes[i] & 15], ','};
  }
  return bytes.empty() ? "    0" : text;
}

std::string format_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    // Question marks could make a trigraph.
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<uint8_t>(c));
  }
  return literal + '"';
}

}  // namespace tarn::cli
