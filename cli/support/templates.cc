#include "support/templates.h"

namespace tarn::cli {

std::string fill_template(std::string_view name, const Fields& fields) {
  const std::map<std::string_view, std::string_view> templates{
#include "templates.inc"
  };
  std::string_view rest = templates.at(name);
  std::string result;
  for (size_t at; (at = rest.find('@')) != std::string_view::npos;) {
    const size_t end = rest.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", at + 1);
    if (end == std::string_view::npos || end == at + 1 || rest[end] != '@') {
      result += rest.substr(0, at + 1);
      rest.remove_prefix(at + 1);
    } else {
      result += rest.substr(0, at);
      result += fields.at(std::string(rest.substr(at + 1, end - at - 1)));
      rest.remove_prefix(end + 1);
    }
  }
  return result += rest;
}

}  // namespace tarn::cli
