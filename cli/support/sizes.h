// Sizes in bytes, as a data sheet or a linker script writes them.
#pragma once

#include "support/common.h"

namespace tarn::cli {

// Such as 262144, 0x40000, 256K, 256 KiB or 1.5MB. K, M and G are powers of 1024. Empty for any
// other text, and past 2^63.
std::optional<uint64_t> parse_size(std::string_view text);

// The shortest text that parse_size reads as exactly this: "256K", "1M" or "9351".
std::string format_size(uint64_t bytes);

}  // namespace tarn::cli
