// The files of cli/templates, which the build compiles in.
#pragma once

#include <map>

#include "support/common.h"

namespace tarn::cli {

using Fields = std::map<std::string, std::string>;

// Replaces each @KEY@. What it puts in is not searched again.
std::string fill_template(std::string_view name, const Fields& fields);

}  // namespace tarn::cli
