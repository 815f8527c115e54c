// What --json prints.
#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace tarn::cli {

using Json = nlohmann::ordered_json;

// A model's names may be any bytes, and those that aren't UTF-8 are replaced.
inline void print(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', true, Json::error_handler_t::replace));
}

}  // namespace tarn::cli
