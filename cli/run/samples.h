// The input files in a folder, and the classes that its sub-folders name.
#pragma once

#include "run/classes.h"

namespace tarn::cli {

struct Sample {
  std::string path;
  std::string name;             // Its path within the folder, printable.
  std::optional<size_t> truth;  // Its class.
};

struct Samples {
  std::vector<Sample> list;  // In the order of their paths. All have a truth, or none.
  Labels labels;             // The user's, or else the sub-folders' names, or none.
};

bool is_folder(const std::string& path);

// Leaves out `others`, the files that the command itself reads or writes. Says on stderr what else
// it left out, and any order that it had to assume.
Samples find_samples(const std::string& folder, const std::vector<std::string>& others,
                     const Labels& labels, size_t classes);

}  // namespace tarn::cli
