#pragma once

#include "common.h"

namespace tarn::cli {

// `what` says what the file should be, for the message if it can't be read.
Bytes read_file(const std::string& path, const std::string& what);

struct OutputFile {
  std::string path;
  Bytes contents;
};

// Writes beside the targets first, so a failure leaves no partial file and harms no older one.
void write_files(const std::vector<OutputFile>& files);

}  // namespace tarn::cli
