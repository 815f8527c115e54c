#include "export/arduino_library.h"

#include "support/text.h"

namespace tarn::cli {

std::vector<OutputFile> as_arduino_library(std::vector<OutputFile> sources, const Fields& fields) {
  const auto filled = [&](const std::string& name) {
    return bytes_of(fill_template("arduino/" + name + ".in", fields));
  };
  for (OutputFile& file : sources) {
    // A library can't choose its own flags, so the sketch's first error should be a clear one.
    if (file.path == fields.at("NAME") + ".h") {
      const Bytes check = filled("standard_check.h");
      file.contents.insert(file.contents.begin(), check.begin(), check.end());
    }
    std::filesystem::path path = "src/" + file.path;
    if (path.extension() == ".cc") path.replace_extension(".cpp");
    file.path = path;
  }
  sources.push_back({"library.properties", filled("library.properties")});
  sources.push_back({"README.md", filled("README.md")});
  sources.push_back({"examples/SelfTest/SelfTest.ino", filled("SelfTest.ino")});
  return sources;
}

}  // namespace tarn::cli
