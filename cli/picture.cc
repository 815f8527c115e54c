#include "picture.h"

#include <stb/stb_image.h>
#if __has_include(<stb/stb_image_resize2.h>)
#include <stb/stb_image_resize2.h>
#else
#include <stb/stb_image_resize.h>
#endif

#include <cmath>
#include <cstring>
#include <memory>

#include "values.h"

namespace tarn::cli {
namespace {

constexpr int64_t kMostPixels = 100'000'000;

struct Size {
  int width = 0;
  int height = 0;
  int channels = 0;
};

Size size_wanted(const TensorInfo& tensor) {
  const Shape& s = tensor.shape;
  const auto is_colours = [](int32_t dim) { return dim == 1 || dim == 3; };
  if (s.count() > 0 && (tensor.type == Type::kFloat32 || is_quantized(tensor.type))) {
    if (s.rank == 4 && s[0] == 1 && is_colours(s[3])) return {s[2], s[1], s[3]};
    if (s.rank == 3 && s[0] == 1) return {s[2], s[1], 1};
    if (s.rank == 3 && is_colours(s[2])) return {s[1], s[0], s[2]};
  }
  refuse("expected {}, but got a picture, which needs an input of [1, height, width, 1 or 3]",
         describe(tensor));
}

// Converters calibrate an input's quantisation to its data, so it gives the range away.
PixelRange range_from(const TensorInfo& tensor) {
  constexpr PixelRange kUsual[] = {{0, 1}, {-1, 1}, {0, 255}, {-128, 127}};
  if (is_quantized(tensor.type)) {
    const auto [low, high] = real_range(tensor);
    for (const PixelRange& usual : kUsual) {
      const double slack = 0.05 * (usual.second - usual.first);
      if (std::abs(low - usual.first) < slack && std::abs(high - usual.second) < slack)
        return usual;
    }
  }
  refuse(
      "the input {} doesn't show what values black and white had in training: give them, such as "
      "--pixel-range 0,1 or --pixel-range 0,255",
      describe(tensor));
}

Bytes resized(const uint8_t* pixels, Size from, Size to) {
  Bytes result(static_cast<size_t>(to.width) * to.height * to.channels);
  if (from.width == to.width && from.height == to.height) {
    std::memcpy(result.data(), pixels, result.size());
    return result;
  }
#if __has_include(<stb/stb_image_resize2.h>)
  const bool done =
      stbir_resize_uint8_linear(pixels, from.width, from.height, 0, result.data(), to.width,
                                to.height, 0, to.channels == 1 ? STBIR_1CHANNEL : STBIR_RGB);
#else
  const bool done = stbir_resize_uint8(pixels, from.width, from.height, 0, result.data(), to.width,
                                       to.height, 0, to.channels) != 0;
#endif
  if (!done) refuse("cannot resize the picture");
  return result;
}

}  // namespace

bool is_picture(const Bytes& file) {
  return file.size() >= 8 && (std::memcmp(file.data(), "\x89PNG\r\n\x1A\n", 8) == 0 ||
                              std::memcmp(file.data(), "\xFF\xD8\xFF", 3) == 0);
}

Bytes picture_to_tensor(const Bytes& file, const TensorInfo& tensor,
                        std::optional<PixelRange> range) {
  const Size wanted = size_wanted(tensor);
  const auto [black, white] = range ? *range : range_from(tensor);
  const int bytes = static_cast<int>(file.size());
  Size size;
  stbi_info_from_memory(file.data(), bytes, &size.width, &size.height, &size.channels);
  if (int64_t{size.width} * size.height > kMostPixels) {
    refuse("the picture is {}x{}, and the limit is {} pixels", size.width, size.height,
           kMostPixels);
  }
  const std::unique_ptr<uint8_t, void (*)(void*)> decoded(
      stbi_load_from_memory(file.data(), bytes, &size.width, &size.height, &size.channels,
                            wanted.channels),
      stbi_image_free);
  if (decoded == nullptr) refuse("the picture is damaged or cut short ({})", stbi_failure_reason());

  const Bytes pixels = resized(decoded.get(), size, wanted);
  Bytes data(tensor.bytes);
  for (size_t i = 0; i < pixels.size(); ++i) {
    set_real_value(tensor, data.data(), i, black + (white - black) * pixels[i] / 255);
  }
  fmt::print(stderr, "picture: {}x{} as {}x{} {}, with pixels from {} to {}\n", size.width,
             size.height, wanted.width, wanted.height, wanted.channels == 1 ? "grey" : "RGB", black,
             white);
  return data;
}

}  // namespace tarn::cli
