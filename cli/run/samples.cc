#include "run/samples.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "inputs/file_format.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;

// Those of hidden files, and of what a Mac adds to a zip archive.
bool is_hidden(const std::string& name) { return starts_with(name, ".") || name == "__MACOSX"; }

class Walk {
 public:
  Walk(const fs::path& folder, const std::vector<std::string>& others)
      : folder_(folder), others_(others) {
    visit({});
    std::sort(found.begin(), found.end());
    std::sort(skipped.begin(), skipped.end());
  }

  std::vector<fs::path> found;
  std::vector<fs::path> skipped;

 private:
  void visit(const fs::path& within) {
    std::error_code error;
    const fs::path real = fs::canonical(folder_ / within, error);
    if (std::find(ancestors_.begin(), ancestors_.end(), real) != ancestors_.end())
      return;  // A link back.
    ancestors_.push_back(real);
    for (const auto& entry : fs::directory_iterator(folder_ / within, error)) {
      const fs::path path = within / entry.path().filename();
      std::error_code ignored;
      const auto is_this = [&](const std::string& other) {
        return fs::equivalent(other, entry, ignored);
      };
      if (is_hidden(path.filename()) || std::any_of(others_.begin(), others_.end(), is_this))
        continue;
      if (entry.is_directory(ignored)) {
        visit(path);
      } else {
        (has_input_extension(path) && !entry.is_other(ignored) ? found : skipped).push_back(path);
      }
    }
    if (error)
      refuse("cannot read the folder '{}': {}", (folder_ / within).string(), error.message());
    ancestors_.pop_back();
  }

  const fs::path& folder_;
  const std::vector<std::string>& others_;
  std::vector<fs::path> ancestors_;
};

std::string describe_some(const std::vector<fs::path>& paths) {
  const std::string first = fmt::format("'{}'", printable(paths[0].string()));
  return paths.size() == 1 ? first : fmt::format("{} and {} more", first, paths.size() - 1);
}

// Folder names seldom keep a label's spaces and capitals.
std::string loosely(std::string_view name) {
  std::string text = lower_case(name);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '_' || c == '-'; }, ' ');
  return text;
}

std::optional<size_t> find_label(const std::string& name, const Labels& labels) {
  for (const bool exact : {true, false}) {
    const auto matches = [&](const std::string& label) {
      return exact ? label == printable(name) : loosely(label) == loosely(printable(name));
    };
    const auto count = std::count_if(labels.begin(), labels.end(), matches);
    if (count > 1)
      refuse("the sub-folder '{}' matches {} labels: name it by its index", printable(name), count);
    if (count == 1) return std::find_if(labels.begin(), labels.end(), matches) - labels.begin();
  }
  return {};
}

// Fills in each sub-folder's class: by the labels, or else by number, or else by name order. False
// if they don't seem to be classes.
bool assign_classes(std::map<std::string, size_t>& folders, Labels& labels, size_t classes) {
  const auto assign = [&](auto class_of) {
    std::vector<fs::path> unknown;
    for (auto& [name, index] : folders) {
      index = class_of(name).value_or(SIZE_MAX);
      if (index >= (labels.empty() ? classes : labels.size())) unknown.emplace_back(name);
    }
    return unknown;
  };
  const std::vector<fs::path> unlabelled =
      assign([&](const auto& name) { return find_label(name, labels); });
  if (unlabelled.empty()) return true;
  if (unlabelled.size() != folders.size()) {
    refuse("no label matches the sub-folder {}", describe_some(unlabelled));
  }
  if (assign([](const auto& name) { return parse_index(name); }).empty()) return true;
  const bool numbered =
      std::all_of(folders.begin(), folders.end(), [](const auto& f) { return is_digits(f.first); });
  if (!labels.empty() || numbered || folders.size() != classes) {
    fmt::print(stderr,
               "no accuracy, since the sub-folders ({}) name no classes: each must match a line of "
               "--labels, or be a class's index, from 0\n",
               describe_some(unlabelled));
    return false;
  }
  for (auto& [name, index] : folders) {
    index = labels.size();
    labels.push_back(printable(name));
  }
  fmt::print(stderr, "without --labels, the classes are taken in name order, as Keras does: {}{}\n",
             fmt::join(labels.begin(), labels.begin() + std::min<size_t>(classes, 10), ", "),
             classes > 10 ? ", ..." : "");
  return true;
}

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

Samples find_samples(const std::string& folder, const std::vector<std::string>& others,
                     const Labels& labels, size_t classes) {
  const fs::path top = folder;
  Walk walk(top, others);
  if (!walk.skipped.empty()) {
    fmt::print(stderr, "left out, for not being named as inputs: {}\n",
               describe_some(walk.skipped));
  }
  if (walk.found.empty()) {
    refuse(
        "the folder '{}' has no .npy, .bin, .raw, .csv, .tsv, .wav, .flac, .ogg, .png, .jpg or "
        ".bmp file",
        folder);
  }

  std::map<std::string, size_t> folders;
  std::vector<fs::path> loose;
  for (const fs::path& path : walk.found) {
    if (!path.has_parent_path()) loose.push_back(path);
    if (path.has_parent_path()) folders[*path.begin()];
  }
  Samples samples{{}, labels};
  const bool has_truth =
      classes != 0 && !folders.empty() && assign_classes(folders, samples.labels, classes);
  if (has_truth && !loose.empty()) {
    fmt::print(stderr, "left out, for being in no class's sub-folder: {}\n", describe_some(loose));
  }
  for (const fs::path& path : walk.found) {
    if (has_truth && !path.has_parent_path()) continue;
    samples.list.push_back({top / path, printable(path.string()), {}});
    if (has_truth) samples.list.back().truth = folders[*path.begin()];
  }
  return samples;
}

}  // namespace tarn::cli
