// Tells what kind of input a file is.
#pragma once

#include "support/common.h"

namespace tarn::cli {

enum class Format : uint8_t { kRaw, kArray, kPicture, kSound, kSheet };

// `has_raw_size` says that the file is just as large as the tensor. Refuses any other kind of file,
// and names it if it can.
Format format_of(ByteSpan file, const std::string& extension, const TensorInfo& tensor,
                 bool has_raw_size);

// Whether a file of this name in a folder is meant as an input.
bool has_input_extension(const std::string& path);

}  // namespace tarn::cli
