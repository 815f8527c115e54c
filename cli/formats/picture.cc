#include "formats/picture.h"

#include <stb/stb_image.h>

#include <cstdlib>
#include <cstring>
#include <memory>

#include "formats/fields.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr int64_t kMaxPixels = 100'000'000;

constexpr ByteSpan kPngSignature = "\x89PNG\r\n\x1A\n";

bool is_jpeg(ByteSpan file) { return starts_with(file, "\xFF\xD8\xFF"); }

// Text can begin with BM too, but not go on with the size of a header.
bool is_bmp(ByteSpan file) {
  const uint32_t header_bytes = field_at(file, 14, 4);
  return starts_with(file, "BM") && header_bytes >= 12 && header_bytes <= 124;
}

// EXIF's number, from 1 for upright to 8.
uint32_t orientation_in(ByteSpan exif) {
  constexpr uint32_t kOrientationTag = 0x112;
  const ByteOrder order = starts_with(exif, "II") ? ByteOrder::kLittle : ByteOrder::kBig;
  const uint64_t directory = field_at(exif, 4, 4, order);
  for (uint32_t i = 0; i < field_at(exif, directory, 2, order); ++i) {
    const uint64_t entry = directory + 2 + 12 * i;
    if (field_at(exif, entry, 2, order) == kOrientationTag)
      return field_at(exif, entry + 8, 2, order);
  }
  return 1;
}

// Gives the orientation. The decoder would fill a missing end with grey, so this checks for one.
uint32_t examine_jpeg(ByteSpan file) {
  constexpr ByteSpan kExif("Exif\0\0", 6);
  uint32_t orientation = 1;
  size_t at = 2;
  while (at + 4 <= file.size() && file[at] == '\xFF' && file[at + 1] != '\xDA') {
    if (file[at + 1] == '\xFF') {
      ++at;
      continue;
    }
    const size_t bytes = field_at(file, at + 2, 2, ByteOrder::kBig);
    const ByteSpan segment = file.substr(at + 4, bytes - 2);
    if (file[at + 1] == '\xE1' && starts_with(segment, kExif)) {
      orientation = orientation_in(segment.substr(kExif.size()));
    }
    at += 2 + bytes;
  }
  if (file.find("\xFF\xD9", at) == ByteSpan::npos) refuse("the JPEG picture is cut short");
  return orientation;
}

uint32_t orientation_of_png(ByteSpan file) {
  // A chunk is its length, its name, its data and a checksum.
  for (uint64_t at = kPngSignature.size(); at + 8 <= file.size();) {
    const uint64_t bytes = field_at(file, at, 4, ByteOrder::kBig);
    if (file.substr(at + 4, 4) == "eXIf") return orientation_in(file.substr(at + 8, bytes));
    at += 12 + bytes;
  }
  return 1;
}

// The decoder would fill a missing end with black.
void examine_bmp(ByteSpan file, const Picture& picture) {
  const bool is_oldest = field_at(file, 14, 4) == 12;
  const uint32_t compression = is_oldest ? 0 : field_at(file, 30, 4);
  if (compression != 0 && compression != 3) refuse("the BMP picture is compressed: save it as PNG");
  const uint64_t row_bits = uint64_t{field_at(file, is_oldest ? 24 : 28, 2)} * picture.width;
  const uint64_t bytes = field_at(file, 10, 4) + (row_bits + 31) / 32 * 4 * picture.height;
  if (bytes > file.size() + 3) refuse("the BMP picture is cut short");  // It may lack padding.
}

Picture turned_upright(const Picture& from, uint32_t orientation) {
  const bool transposed = orientation >= 5;
  const bool mirrors_x = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool mirrors_y =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Picture to = transposed ? blank_picture(from.height, from.width, from.channels)
                          : blank_picture(from.width, from.height, from.channels);
  for (int y = 0; y < from.height; ++y) {
    for (int x = 0; x < from.width; ++x) {
      std::memcpy(transposed ? to.at(y, x) : to.at(x, y),
                  from.at(mirrors_x ? from.width - 1 - x : x, mirrors_y ? from.height - 1 - y : y),
                  from.channels);
    }
  }
  return to;
}

}  // namespace

Picture blank_picture(int width, int height, int channels) {
  return {width, height, channels, Bytes(size_t{1} * width * height * channels)};
}

bool is_picture(ByteSpan file) {
  return starts_with(file, kPngSignature) || is_jpeg(file) || is_bmp(file);
}

Picture parse_picture(ByteSpan file, Notes& notes) {
  const auto* const data = reinterpret_cast<const uint8_t*>(file.data());
  const int bytes = static_cast<int>(file.size());
  Picture picture;
  stbi_info_from_memory(data, bytes, &picture.width, &picture.height, &picture.channels);
  const int64_t height = std::abs(int64_t{picture.height});  // A BMP's is negative if top-down.
  if (picture.width < 0 || height > kMaxPixels || picture.width * height > kMaxPixels) {
    refuse("the picture is {}x{}, and the limit is {} pixels", picture.width, height, kMaxPixels);
  }
  picture.height = static_cast<int>(height);
  const uint32_t orientation = is_jpeg(file)  ? examine_jpeg(file)
                               : is_bmp(file) ? 1
                                              : orientation_of_png(file);
  if (is_bmp(file)) examine_bmp(file, picture);

  // Asking for RGBA is the one way to get a PNG's transparent colour from every version of stb.
  picture.channels = 4;
  int stored_channels = 0;
  const std::unique_ptr<uint8_t, void (*)(void*)> decoded(
      stbi_load_from_memory(data, bytes, &picture.width, &picture.height, &stored_channels,
                            picture.channels),
      stbi_image_free);
  if (decoded == nullptr) {
    const char* const reason = stbi_failure_reason();
    if (reason != nullptr && std::strcmp(reason, "outofmem") == 0) {
      refuse("there is not enough memory for a picture of {}x{}", picture.width, picture.height);
    }
    refuse("the picture is damaged or cut short ({})", reason == nullptr ? "no cause" : reason);
  }
  if (picture.width == 0 || picture.height == 0) refuse("the picture has no pixels");
  picture.pixels.assign(
      decoded.get(), decoded.get() + size_t{1} * picture.width * picture.height * picture.channels);
  if (stbi_is_16_bit_from_memory(data, bytes) != 0) notes.emplace_back("cut to 8 bits");
  if (orientation < 2 || orientation > 8) return picture;
  notes.emplace_back("turned upright by its EXIF tag");
  return turned_upright(picture, orientation);
}

}  // namespace tarn::cli
