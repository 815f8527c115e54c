#include "support/drafts.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;

// Sets errno on a failure.
bool write_to(const fs::path& path, const char* mode, const Bytes& contents) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return false;
  const bool written =
      contents.empty() || std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  return std::fclose(file) == 0 && written;
}

// Through any symbolic link.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : target;
}

// Devices and pipes can't be replaced by renaming, and have nothing to lose.
bool is_replaceable(const fs::path& path) {
  std::error_code error;
  return !fs::exists(path, error) || fs::is_regular_file(path, error);
}

}  // namespace

void cannot_write(const fs::path& path, const std::string& cause) {
  refuse("cannot write '{}': {}", path.string(), cause);
}

Drafts::Drafts() {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, signal);
  sigprocmask(SIG_BLOCK, &held, &held_before_);
}

Drafts::Drafts(const std::vector<OutputFile>& files) : Drafts() {
  for (const OutputFile& file : files) {
    if (is_replaceable(file.path)) add(file);
  }
  // A pipe may block for ever, so it is written while an interrupt works.
  for (const OutputFile& file : files) {
    if (is_replaceable(file.path)) continue;
    sigset_t held;
    sigprocmask(SIG_SETMASK, &held_before_, &held);
    if (!write_to(file.path, "wb", file.contents)) cannot_write(file.path, std::strerror(errno));
    sigprocmask(SIG_SETMASK, &held, nullptr);
  }
}

Drafts::~Drafts() {
  std::error_code ignored;
  for (const auto& [draft, target] : drafts_) fs::remove(draft, ignored);
  for (auto folder = made_.rbegin(); folder != made_.rend(); ++folder) rmdir(folder->c_str());
  sigprocmask(SIG_SETMASK, &held_before_, nullptr);
}

void Drafts::make_folder(const fs::path& folder) {
  std::error_code error;
  if (folder.empty() || fs::is_directory(folder, error)) return;
  make_folder(folder.parent_path());
  if (fs::create_directory(folder, error)) made_.push_back(folder);
  if (error)
    cannot_write(folder, error == std::errc::file_exists ? "it is not a folder" : error.message());
}

void Drafts::add(const OutputFile& file) {
  const fs::path target = resolved(file.path);
  struct stat older {};
  const bool replaces = stat(target.c_str(), &older) == 0;
  if (replaces && !S_ISREG(older.st_mode)) cannot_write(file.path, "it is not a plain file");
  if (replaces && access(target.c_str(), W_OK) != 0) cannot_write(file.path, std::strerror(errno));
  if (!replaces && errno != ENOENT) cannot_write(file.path, std::strerror(errno));
  if (!target.has_filename()) cannot_write(file.path, "it is not the name of a file");

  const fs::path draft =
      target.parent_path() / fmt::format(".tarn-{}-{}.partial", getpid(), drafts_.size());
  drafts_.emplace_back(draft, target);
  if (!write_to(draft, "wbx", file.contents)) cannot_write(file.path, std::strerror(errno));
  if (replaces) chmod(draft.c_str(), older.st_mode & 0777);
}

void Drafts::publish() {
  for (const auto& [draft, target] : drafts_) {
    std::error_code error;
    fs::rename(draft, target, error);
    if (error) cannot_write(target, error.message());
  }
  made_.clear();
}

void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& read) {
  std::map<fs::path, const char*> taken;
  for (const std::string& path : read) {
    if (!path.empty())
      taken.emplace(resolved(path), "would replace a file that this command reads");
  }
  for (const std::string& path : outputs) {
    const auto [entry, is_new] = taken.emplace(resolved(path), "is given twice");
    if (!is_new && is_replaceable(path)) {
      throw UsageError(fmt::format("the output '{}' {}", path, entry->second));
    }
  }
}

void write_files(const std::vector<OutputFile>& files) {
  Drafts drafts(files);
  drafts.publish();
}

}  // namespace tarn::cli
