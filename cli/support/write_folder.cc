// A folder that remembers which of its files the command wrote.
#include <map>

#include "support/drafts.h"
#include "support/files.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kListName = ".tarn-files";

// Empty if there is no such file.
std::string fingerprint_at(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error) ? fingerprint(read_file(path, "a file to replace")) : "";
}

// Fingerprints, by path.
std::map<std::string, std::string> read_list(const fs::path& folder) {
  std::map<std::string, std::string> list;
  std::error_code error;
  if (!fs::is_regular_file(folder / kListName, error)) return list;
  const Bytes file = read_file(folder / kListName, "a list of files");
  for (const std::string_view line : split_lines(span_of(file))) {
    const size_t space = line.find(' ');
    const std::string_view path = line.substr(space + 1);
    if (!starts_with(path, "/") && path.find("..") == std::string_view::npos) {
      list.emplace(path, line.substr(0, space));
    }
  }
  return list;
}

}  // namespace

// FNV-1a. It passes over carriage returns, which a checkout on Windows adds.
std::string fingerprint(const Bytes& contents) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const uint8_t byte : contents) {
    if (byte != '\r') hash = (hash ^ byte) * 0x100000001B3;
  }
  return fmt::format("{:016x}", hash);
}

void write_folder(const fs::path& folder, std::vector<OutputFile> files,
                  const std::vector<OutputFile>& others) {
  if (folder.empty()) cannot_write(folder, "it is not the name of a folder");
  std::map<std::string, std::string> older = read_list(folder);
  std::string list;
  Drafts drafts(others);
  for (OutputFile& file : files) {
    const std::string wanted = fingerprint(file.contents);
    const std::string listed = older[file.path];
    older.erase(file.path);
    list += fmt::format("{} {}\n", wanted, file.path);

    file.path = folder / file.path;
    const std::string found = fingerprint_at(file.path);
    if (!found.empty() && found != wanted && found != listed) {
      refuse("'{}' {}, and would be lost: move or delete it, or choose another folder", file.path,
             listed.empty() ? "was not written by tarn" : "has been edited");
    }
    // A file that stays as it is keeps its date, so that a build doesn't compile it again.
    if (found == wanted && read_file(file.path, "a file to replace") == file.contents) continue;
    drafts.make_folder(fs::path(file.path).parent_path());
    drafts.add(file);
  }
  drafts.make_folder(folder);
  drafts.add({folder / kListName, bytes_of(list)});
  drafts.publish();

  for (const auto& [path, listed] : older) {
    std::error_code ignored;
    if (fingerprint_at(folder / path) == listed) fs::remove(folder / path, ignored);
  }
}

}  // namespace tarn::cli
