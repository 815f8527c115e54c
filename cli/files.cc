#include "files.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

// Sets errno on a failure.
bool write_to(const fs::path& path, const Bytes& contents) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return false;
  const bool written =
      contents.empty() || std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  return std::fclose(file) == 0 && written;
}

// Files that wait to be renamed. Those that never are get removed.
class Drafts {
 public:
  Drafts() = default;
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;
  ~Drafts() {
    std::error_code ignored;
    for (const auto& [draft, target] : drafts_) fs::remove(draft, ignored);
  }

  void add(const OutputFile& file) {
    std::error_code error;
    fs::path target = fs::weakly_canonical(file.path, error);  // Through any symbolic link.
    if (error) target = file.path;
    fs::path draft = file.path;
    // Devices and pipes can't be replaced by renaming, and have nothing to lose.
    if (!fs::exists(file.path, error) || fs::is_regular_file(file.path, error)) {
      draft = fmt::format("{}.{}.{}.partial", target.string(), getpid(), drafts_.size());
      drafts_.emplace_back(draft, target);
    }
    if (!write_to(draft, file.contents)) {
      refuse("cannot write the output '{}': {}", file.path, std::strerror(errno));
    }
  }

  void publish() {
    for (const auto& [draft, target] : drafts_) {
      std::error_code error;
      fs::rename(draft, target, error);
      if (error) refuse("cannot write the output '{}': {}", target.string(), error.message());
    }
  }

 private:
  std::vector<std::pair<fs::path, fs::path>> drafts_;
};

}  // namespace

Bytes read_file(const std::string& path, const std::string& what) {
  constexpr size_t kChunk = 1 << 16;
  const std::unique_ptr<std::FILE, Closer> file(std::fopen(path.c_str(), "rb"));
  Bytes contents;
  for (size_t got = kChunk; file != nullptr && got == kChunk;) {
    if (contents.size() > kMaxBytes + kChunk) {
      refuse("expected {} in '{}', but the file is too large: the limit is 1 GiB", what, path);
    }
    contents.resize(contents.size() + kChunk);
    got = std::fread(contents.data() + contents.size() - kChunk, 1, kChunk, file.get());
    contents.resize(contents.size() - kChunk + got);
  }
  if (file == nullptr || std::ferror(file.get()) != 0) {
    refuse("expected {}, but cannot read '{}': {}", what, path, std::strerror(errno));
  }
  return contents;
}

void write_files(const std::vector<OutputFile>& files) {
  Drafts drafts;
  for (const OutputFile& file : files) drafts.add(file);
  drafts.publish();
}

}  // namespace tarn::cli
