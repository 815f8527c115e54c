// Output files that are written in full under other names, and then renamed.
#pragma once

#include <csignal>

#include "support/files.h"

namespace tarn::cli {

[[noreturn]] void cannot_write(const std::filesystem::path& path, const std::string& cause);

// Drafts that are never published get removed, with the folders made for them. An interrupt waits
// until that is done.
class Drafts {
 public:
  // Devices and pipes among the files are written at once.
  explicit Drafts(const std::vector<OutputFile>& files);
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;
  ~Drafts();

  void make_folder(const std::filesystem::path& folder);
  void add(const OutputFile& file);
  void publish();

 private:
  Drafts();

  sigset_t held_before_;
  // Each with its target.
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> drafts_;
  std::vector<std::filesystem::path> made_;
};

}  // namespace tarn::cli
