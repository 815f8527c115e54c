#include "inputs/inputs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "formats/npy.h"
#include "formats/picture.h"
#include "formats/sound.h"
#include "inputs/converters.h"
#include "support/files.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

bool is_among(const std::string& extension, std::initializer_list<std::string_view> list) {
  return std::find(list.begin(), list.end(), extension) != list.end();
}

bool names_raw(const std::string& extension) { return is_among(extension, {".bin", ".raw"}); }

bool names_table(const std::string& extension) { return is_among(extension, {".csv", ".tsv"}); }

// These have signatures, which decide whatever the name is.
bool names_signed_format(const std::string& extension) {
  return is_among(extension, {".npy", ".png", ".jpg", ".jpeg", ".bmp", ".wav", ".flac", ".ogg",
                              ".oga", ".opus"});
}

// What a file that can't be read looks like. Null if nothing is known.
const char* recognise(ByteSpan file) {
  struct Signature {
    size_t offset;
    std::string_view bytes;
    const char* looks_like;
  };
  constexpr const char* kPicture = "a kind of picture that tarn can't read: save it as PNG or JPEG";
  constexpr const char* kSound = "a kind of sound that tarn can't read: save it as WAV or FLAC";
  constexpr Signature kSignatures[] = {
      {0, "PK\3\4",
       "a zip archive, as .xlsx, .ods and .npz are: save the sheet as CSV, or the array as .npy"},
      {0, "\xD0\xCF\x11\xE0", "an Excel workbook: save the sheet as CSV"},
      {0, "version https://git-lfs", "a Git LFS pointer: fetch the file with git lfs pull"},
      {4, "TFL3", "a .tflite model"},
      {0, "GIF8", kPicture},
      {8, "WEBP", kPicture},
      {4, "ftyphei", kPicture},
      {4, "ftypavif", kPicture},
      {0, "II*", kPicture},
      {0, {"MM\0*", 4}, kPicture},
      {0, "ID3\3", kSound},
      {0, "ID3\4", kSound},
      {0, "\xFF\xFB", kSound},
      {4, "ftypM4A", kSound},
  };
  if (file.empty()) return "empty";
  for (const auto& [offset, bytes, looks_like] : kSignatures) {
    if (offset <= file.size() && starts_with(file.substr(offset), bytes)) return looks_like;
  }
  return nullptr;
}

enum class Format : uint8_t { kRaw, kArray, kPicture, kSound, kSheet };

// Raw data can begin with anything, so its name and size decide before any signature.
Format format_of(ByteSpan file, const std::string& extension, const TensorInfo& tensor,
                 bool has_raw_size) {
  if (names_raw(extension) && has_raw_size) return Format::kRaw;
  if (is_npy(file)) return Format::kArray;
  if (names_raw(extension)) return Format::kRaw;
  if (is_picture(file)) return Format::kPicture;
  if (is_sound(file)) return Format::kSound;
  if (const char* const looks_like = recognise(file)) {
    refuse("expected {}, but the file is {}", describe(tensor), looks_like);
  }
  if (names_table(extension) || (is_text(file) && !names_signed_format(extension)))
    return Format::kSheet;
  refuse(
      "expected {} as .npy, raw .bin, CSV, WAV, FLAC, Ogg, PNG, JPEG or BMP, but the file is none "
      "of these",
      describe(tensor));
}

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
                               {tensor, calibration_of(survey, index), options, notes});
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

bool has_input_extension(const std::string& path) {
  const std::string extension = extension_of(path);
  return names_raw(extension) || names_signed_format(extension) || names_table(extension);
}

Bytes random_elements(const TensorInfo& tensor, size_t count, uint32_t seed) {
  std::vector<double> values(count);
  std::mt19937 random(seed);
  const auto [low, high] = stored_range(tensor.type);
  for (size_t i = 0; i < count && holds_reals(tensor); ++i) {
    const double share = static_cast<double>(random()) * 0x1p-32;
    values[i] =
        tensor.type == Type::kFloat32 ? 2 * share - 1 : low + std::floor(share * (high - low + 1));
  }
  return from_stored_values(tensor.type, values);
}

std::vector<Bytes> random_inputs(const std::vector<TensorInfo>& tensors) {
  std::vector<Bytes> inputs;
  inputs.reserve(tensors.size());
  for (const TensorInfo& tensor : tensors) {
    inputs.push_back(random_elements(tensor, tensor.shape.count(), inputs.size() + 1));
  }
  return inputs;
}

}  // namespace tarn::cli
