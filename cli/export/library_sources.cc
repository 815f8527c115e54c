#include "export/library_sources.h"

#include <algorithm>

#include "support/installation.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;

bool is_exported(const fs::path& path) {
  // An export has its own self-test, and would only take longer to compile with the self-check.
  if (starts_with(path.string(), "tarn/check/") || path == "tarn/self_check.h") return false;
  // Its tarn_config.h names its operators.
  if (path == "tarn/api/named_operators.cc" || path == "tarn/operators.h") return false;
  // Of the hosts' vector back end, the rest of the library includes only this header.
  if (starts_with(path.string(), "tarn/backends/highway/")) return path.filename() == "backends.h";
  return path.extension() == ".cc" || path.extension() == ".h";
}

Bytes read_source(const std::string& path) {
  const char* const folder = starts_with(path, "tarn_workers/") ? "integrations/workers" : "src";
  return read_file(sources_folder() / folder / path, "one of Tarn's sources");
}

// The file of Tarn's that a preprocessor line names, as a view into the line. Empty if none.
std::string_view included_by(std::string_view line) {
  const size_t open = starts_with(line, "#") ? line.find("\"tarn") : std::string_view::npos;
  const size_t close = open == std::string_view::npos ? open : line.find('"', open + 1);
  return close == std::string_view::npos ? "" : line.substr(open + 1, close - open - 1);
}

std::string guard_for(std::string path) {
  for (char& c : path) c = std::isalnum(c) != 0 ? static_cast<char>(std::toupper(c)) : '_';
  return path + "_";
}

std::string adapt_source(std::string_view source, const fs::path& path) {
  std::string result;
  std::string ending;
  for (const std::string_view line : split_lines(source)) {
    const std::string_view included = included_by(line);
    if (line == "#pragma once") {
      result += fmt::format("#ifndef {0}\n#define {0}\n", guard_for(path));
      ending = "\n#endif\n";
    } else if (included.empty()) {
      (result += line) += '\n';
    } else {
      const size_t begin = included.data() - line.data();
      result += fmt::format("{}{}{}\n", line.substr(0, begin),
                            fs::path(included).lexically_relative(path.parent_path()).string(),
                            line.substr(begin + included.size()));
    }
  }
  return result + ending;
}

OutputFile copy_source(const std::string& path) {
  return {path, bytes_of(adapt_source(span_of(read_source(path)), path))};
}

}  // namespace

SourcePaths whole_library() {
  const fs::path sources = sources_folder() / "src";
  SourcePaths paths;
  for (const auto& entry : fs::recursive_directory_iterator(sources / "tarn")) {
    const fs::path path = entry.path().lexically_relative(sources);
    if (is_exported(path)) paths.insert(path);
  }
  return paths;
}

SourcePaths sources_needed_by(const SourcePaths& roots) {
  const SourcePaths library = whole_library();
  SourcePaths needed;
  for (std::vector<std::string> waiting(roots.begin(), roots.end()); !waiting.empty();) {
    const std::string path = std::move(waiting.back());
    waiting.pop_back();
    if (library.count(path) == 0 || !needed.insert(path).second) continue;
    waiting.push_back(fs::path(path).replace_extension(".cc"));
    const Bytes source = read_source(path);
    for (const std::string_view line : split_lines(span_of(source))) {
      waiting.emplace_back(included_by(line));
    }
  }
  return needed;
}

std::vector<OutputFile> copy_sources(const SourcePaths& paths) {
  std::vector<OutputFile> files{
      {"tarn/LICENSE", read_file(sources_folder() / "LICENSE", "Tarn's licence")}};
  for (const std::string& path : paths) files.push_back(copy_source(path));
  return files;
}

std::vector<OutputFile> copy_worker_hooks() {
  return {copy_source("tarn_workers/freertos.h"), copy_source("tarn_workers/pico.h"),
          copy_source("tarn_workers/thread_pool.h")};
}

void refuse_highway(const std::string& backend) {
  throw UsageError(fmt::format(
      "the {} back end needs Highway, so it can't be exported: link the library instead", backend));
}

}  // namespace tarn::cli
