#include "inputs/file_format.h"

#include <algorithm>

#include "formats/npy.h"
#include "formats/picture.h"
#include "formats/sound.h"
#include "support/files.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

bool is_among(const std::string& extension, std::initializer_list<std::string_view> list) {
  return std::find(list.begin(), list.end(), extension) != list.end();
}

bool names_raw(const std::string& extension) { return is_among(extension, {".bin", ".raw"}); }

bool names_table(const std::string& extension) { return is_among(extension, {".csv", ".tsv"}); }

// The signature decides which of these a file is, whatever its name.
bool names_format_with_signature(const std::string& extension) {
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

}  // namespace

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
  if (names_table(extension) || (is_text(file) && !names_format_with_signature(extension)))
    return Format::kSheet;
  refuse(
      "expected {} as .npy, raw .bin, CSV, WAV, FLAC, Ogg, PNG, JPEG or BMP, but the file is none "
      "of these",
      describe(tensor));
}

bool has_input_extension(const std::string& path) {
  const std::string extension = extension_of(path);
  return names_raw(extension) || names_format_with_signature(extension) || names_table(extension);
}

}  // namespace tarn::cli
