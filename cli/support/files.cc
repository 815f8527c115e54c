#include "support/files.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "support/text.h"

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

Bytes read_file(const std::string& path, const std::string& what) {
  constexpr size_t kChunk = 1 << 16;
  const auto check_size = [&](uintmax_t bytes) {
    if (bytes <= kMaxBytes + kChunk) return;
    refuse("expected {} in '{}', but the file is too large: the limit is 1 GiB", what, path);
  };
  std::error_code unknown;
  if (const uintmax_t bytes = fs::file_size(path, unknown); !unknown) check_size(bytes);

  const std::unique_ptr<std::FILE, Closer> file(std::fopen(path.c_str(), "rb"));
  Bytes contents;
  for (size_t got = kChunk; file != nullptr && got == kChunk;) {
    check_size(contents.size());
    contents.resize(contents.size() + kChunk);
    got = std::fread(contents.data() + contents.size() - kChunk, 1, kChunk, file.get());
    contents.resize(contents.size() - kChunk + got);
  }
  if (file == nullptr || std::ferror(file.get()) != 0) {
    refuse("expected {}, but cannot read '{}': {}", what, path, std::strerror(errno));
  }
  return contents;
}

std::string extension_of(const std::string& path) {
  return lower_case(fs::path(path).extension().string());
}

}  // namespace tarn::cli
