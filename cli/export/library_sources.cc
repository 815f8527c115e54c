#include "export/library_sources.h"

#include <algorithm>

#include "support/installation.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;

// Of the hosts' vector back end, the rest of the library includes only this header.
bool is_for_devices(const fs::path& path) {
  if (starts_with(path.string(), "tarn/backends/highway/")) return path.filename() == "backends.h";
  return path.extension() == ".cc" || path.extension() == ".h";
}

std::string with_relative_includes(std::string_view source, const fs::path& folder) {
  std::string result;
  for (const std::string_view line : split_lines(source)) {
    const size_t open = starts_with(line, "#") ? line.find("\"tarn") : std::string_view::npos;
    const size_t close = open == std::string_view::npos ? open : line.find('"', open + 1);
    if (close == std::string_view::npos) {
      (result += line) += '\n';
    } else {
      const fs::path included = line.substr(open + 1, close - open - 1);
      result += fmt::format("{}{}{}\n", line.substr(0, open + 1),
                            included.lexically_relative(folder).string(), line.substr(close));
    }
  }
  return result;
}

}  // namespace

std::vector<OutputFile> library_sources() {
  const fs::path sources = sources_folder();
  std::vector<OutputFile> files{{"tarn/LICENSE", read_file(sources / "LICENSE", "Tarn's licence")}};
  for (const auto& entry : fs::recursive_directory_iterator(sources / "src/tarn")) {
    const fs::path path = entry.path().lexically_relative(sources / "src");
    if (!is_for_devices(path)) continue;
    const Bytes source = read_file(entry.path(), "one of Tarn's sources");
    files.push_back({path, bytes_of(with_relative_includes(span_of(source), path.parent_path()))});
  }
  std::sort(files.begin(), files.end(),
            [](const auto& a, const auto& b) { return a.path < b.path; });
  return files;
}

}  // namespace tarn::cli
