#include "inputs/inputs.h"

#include <fmt/ranges.h>

#include "inputs/converters.h"
#include "inputs/file_format.h"
#include "support/files.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

// Whether a free axis but the batch still has the size that converters store for it.
bool has_placeholders(const TensorInfo& tensor) {
  for (int32_t axis = 1; axis < tensor.shape.rank; ++axis) {
    if ((tensor.free_axes >> axis & 1) != 0 && tensor.shape[axis] == 1) return true;
  }
  return false;
}

Bytes convert(ByteSpan file, const std::string& extension, const Conversion& conversion) {
  const TensorInfo& tensor = conversion.tensor;
  switch (format_of(file, extension, tensor, file.size() == tensor.bytes)) {
    case Format::kArray:
      return from_array(file, conversion);
    case Format::kPicture:
      if (has_placeholders(tensor)) refuse("a picture can't be fitted to {}", describe(tensor));
      return from_picture(file, conversion);
    case Format::kSound:
      return from_sound(file, conversion);
    case Format::kSheet:
      return from_sheet(file, conversion);
    default:
      if (file.size() == tensor.bytes) return bytes_of(file);
      refuse("expected {} bytes for {}, but got {}", tensor.bytes, describe(tensor), file.size());
  }
}

Steps convert_steps(ByteSpan file, const std::string& extension, const Conversion& c) {
  if (c.tensor.bytes == 0) refuse("{} is empty, so it has no steps", describe(c.tensor));
  switch (format_of(file, extension, c.tensor, false)) {
    case Format::kArray:
      return steps_from_array(file, c);
    case Format::kPicture:
      refuse("a picture is one step: give a sequence of them as .npy");
    case Format::kSound:
      return steps_from_sound(file, c);
    case Format::kSheet:
      return steps_from_sheet(file, c);
    default:
      if (file.size() % c.tensor.bytes != 0) {
        refuse("expected a multiple of {} bytes for {}, but got {}", c.tensor.bytes,
               describe(c.tensor), file.size());
      }
      return cut(bytes_of(file), c.tensor.bytes,
                 {c.options.offset.value_or(0), 1, c.options.hop.value_or(1)}, "input", c.notes);
  }
}

// Gives what `convert_file` makes of a file. `done` gets what it took.
template <class Convert>
auto read_with(Convert convert_file, const std::string& path, size_t index, const Survey& survey,
               const InputOptions& options, std::string* done) {
  const TensorInfo& tensor = survey.inputs[index];
  const Bytes file = read_file(path, fmt::format("input {} ({})", index, describe(tensor)));
  try {
    Notes notes;
    auto result = convert_file(span_of(file), extension_of(path),
                               {tensor, survey.calibrations[index], options, notes});
    *done = fmt::format("{}", fmt::join(notes, ", "));
    return result;
  } catch (const Refusal& refusal) {
    refuse("input {} '{}': {}{}", index, printable(path), refusal.what(),
           has_placeholders(tensor)
               ? ". It has free axes (-1 in its signature): give its shape with --input-shape"
               : "");
  }
}

// The same for each of the model's inputs. It lists every file's problem.
template <class Result>
std::vector<Result> read_each(Result (*convert_file)(ByteSpan, const std::string&,
                                                     const Conversion&),
                              const std::vector<std::string>& paths, const Survey& survey,
                              const InputOptions& options) {
  if (paths.size() != survey.inputs.size()) {
    std::vector<std::string> expected;
    expected.reserve(survey.inputs.size());
    for (const TensorInfo& input : survey.inputs) expected.push_back(describe(input));
    refuse("expected {} ({}), but got {}", counted(expected.size(), "input file"),
           fmt::join(expected, "; "), paths.size());
  }
  std::vector<Result> results;
  std::string problems;
  for (size_t i = 0; i < paths.size(); ++i) {
    try {
      std::string done;
      results.push_back(read_with(convert_file, paths[i], i, survey, options, &done));
      if (!done.empty()) fmt::print(stderr, "input {}: {}\n", i, done);
    } catch (const Refusal& refusal) {
      problems += fmt::format("{}{}", problems.empty() ? "" : "\n      ", refusal.what());
    }
  }
  if (!problems.empty()) throw Refusal(problems);
  return results;
}

}  // namespace

Input read_input(const std::string& path, size_t index, const Survey& survey,
                 const InputOptions& options) {
  Input input;
  input.data = read_with(convert, path, index, survey, options, &input.done);
  return input;
}

std::vector<Bytes> read_inputs(const std::vector<std::string>& paths, const Survey& survey,
                               const InputOptions& options) {
  return read_each(convert, paths, survey, options);
}

Sequence read_sequence(const std::vector<std::string>& paths, const Survey& survey,
                       const InputOptions& options) {
  std::vector<Steps> files = read_each(convert_steps, paths, survey, options);
  if (files.empty()) refuse("the model has no input, so nothing says how many steps there are");
  const size_t count = files[0].data.size();
  Sequence sequence{InputSteps(count), {}};
  for (size_t i = 0; i < files.size(); ++i) {
    Steps& file = files[i];
    if (file.data.size() != count) {
      refuse("input 0 has {}, but input {} has {}", counted(count, "step"), i, file.data.size());
    }
    for (size_t step = 0; step < count; ++step) {
      sequence.inputs[step].push_back(std::move(file.data[step]));
      if (file.first_seconds && sequence.seconds.size() == step) {
        sequence.seconds.push_back(*file.first_seconds +
                                   static_cast<double>(step) * file.hop_seconds);
      }
    }
  }
  return sequence;
}

}  // namespace tarn::cli
