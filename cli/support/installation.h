// Where the command finds Tarn's sources, and where it builds firmware from them.
#pragma once

#include <filesystem>

namespace tarn::cli {

// Holds src/, boards/ and LICENSE: ../share/tarn from the command, or else the checkout that it was
// built from.
std::filesystem::path sources_folder();

struct BuildPlace {
  std::filesystem::path root;      // Where make runs. It has src/ and boards/.
  std::filesystem::path firmware;  // Has a folder for each build.
};

// Beside a command in its build folder, and in the user's cache for an installed one.
BuildPlace build_place();

}  // namespace tarn::cli
