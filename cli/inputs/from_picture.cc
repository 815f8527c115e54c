// Pictures as inputs.
#if __has_include(<stb/stb_image_resize2.h>)
#include <stb/stb_image_resize2.h>
#else
#include <stb/stb_image_resize.h>
#endif

#include <algorithm>
#include <cmath>

#include "formats/picture.h"
#include "inputs/converters.h"

namespace tarn::cli {
namespace {

struct Layout {
  int width = 0;
  int height = 0;
  int channels = 0;
  bool planar = false;  // Channels come first.
};

Layout layout_for(const TensorInfo& tensor, const Picture& picture) {
  const Shape& s = tensor.shape;
  const auto is_colours = [](int32_t dim) { return dim == 1 || dim == 3; };
  if (s.count() > 0 && holds_reals(tensor)) {
    if (s.rank == 4 && s[0] == 1 && is_colours(s[3])) return {s[2], s[1], s[3]};
    if (s.rank == 4 && s[0] == 1 && is_colours(s[1])) return {s[3], s[2], s[1], true};
    if (s.rank == 3 && s[0] == 1) return {s[2], s[1], 1};
    if (s.rank == 3 && is_colours(s[2])) return {s[1], s[0], s[2]};
    // A flat input doesn't show its width, so the picture must have the right size already.
    const int pixels = picture.width * picture.height;
    if (without_ones(dims_of(s)).size() == 1 && s.count() % pixels == 0 &&
        is_colours(s.count() / pixels)) {
      return {picture.width, picture.height, s.count() / pixels};
    }
  }
  refuse(
      "expected {}, but got a picture of {}x{}, which needs an input of "
      "[1, height, width, 1 or 3], or a flat one of its own size",
      describe(tensor), picture.width, picture.height);
}

Range pixel_range(const Conversion& c) {
  if (c.options.pixel_range) return *c.options.pixel_range;
  constexpr Range kUsual[] = {{0, 1}, {-1, 1}, {0, 255}, {-128, 127}};
  auto [low, high] = real_range(c.calibrated);
  // int16 is always symmetric, so its lower end shows nothing, and only 255 is unmistakable.
  if (c.calibrated.type == Type::kInt16) low = high > 200 ? 0 : NAN;
  for (const Range& usual : kUsual) {
    const double slack = 0.05 * (usual.second - usual.first);
    if (std::abs(low - usual.first) < slack && std::abs(high - usual.second) < slack) return usual;
  }
  refuse(
      "the input {} doesn't show what values black and white had in training: give them, such as "
      "--pixel-range 0,1 or --pixel-range 0,255",
      describe(c.tensor));
}

// From RGBA to grey or RGB.
Picture flattened(const Picture& from, int channels, const Conversion& c) {
  const int background = c.options.alpha == Alpha::kWhite ? 255 : 0;
  Picture to = blank_picture(from.width, from.height, channels);
  bool transparent = false;
  for (size_t i = 0; i < from.pixels.size() / 4; ++i) {
    const uint8_t* const pixel = &from.pixels[4 * i];
    transparent |= pixel[3] != 255;
    const int alpha = c.options.alpha == Alpha::kIgnore ? 255 : pixel[3];
    const int grey = (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000;
    for (int channel = 0; channel < channels; ++channel) {
      const int value = channels == 1 ? grey : pixel[channel];
      to.pixels[i * channels + channel] = (value * alpha + background * (255 - alpha) + 127) / 255;
    }
  }
  constexpr const char* kDone[] = {"laid over white", "laid over black", "its alpha ignored"};
  if (transparent) c.notes.emplace_back(kDone[static_cast<int>(c.options.alpha)]);
  return to;
}

// Part of a picture.
struct Window {
  uint8_t* pixels;
  int width;
  int height;
  int stride;
};

// The largest window in the middle of the picture that has these proportions.
Window middle_of(Picture& picture, int64_t width, int64_t height) {
  const auto fitted = [](int64_t other_side, int64_t over, int64_t under, int64_t most) {
    return static_cast<int>(std::clamp<int64_t>((other_side * over + under / 2) / under, 1, most));
  };
  const int w = fitted(picture.height, width, height, picture.width);
  const int h = fitted(picture.width, height, width, picture.height);
  return {picture.at((picture.width - w) / 2, (picture.height - h) / 2), w, h,
          picture.width * picture.channels};
}

void resize(const Window& from, const Window& to, int channels) {
  if (from.width == to.width && from.height == to.height) {
    for (int64_t y = 0; y < to.height; ++y) {
      std::copy_n(from.pixels + y * from.stride, to.width * channels, to.pixels + y * to.stride);
    }
    return;
  }
#if __has_include(<stb/stb_image_resize2.h>)
  const bool done = stbir_resize_uint8_linear(from.pixels, from.width, from.height, from.stride,
                                              to.pixels, to.width, to.height, to.stride,
                                              channels == 1 ? STBIR_1CHANNEL : STBIR_RGB);
#else
  const bool done = stbir_resize_uint8(from.pixels, from.width, from.height, from.stride, to.pixels,
                                       to.width, to.height, to.stride, channels) != 0;
#endif
  if (!done) refuse("cannot resize the picture");
}

Picture resized(Picture from, const Layout& layout, const Conversion& c) {
  if (from.width == layout.width && from.height == layout.height) return from;
  Picture to = blank_picture(layout.width, layout.height, layout.channels);
  const Picture& kept = c.options.resize == Resize::kCrop ? to : from;
  const Picture& filled = c.options.resize == Resize::kPad ? from : to;
  resize(middle_of(from, kept.width, kept.height), middle_of(to, filled.width, filled.height),
         layout.channels);
  constexpr const char* kDone[] = {"stretched", "cropped and scaled",
                                   "scaled and padded with black"};
  c.notes.push_back(
      fmt::format("{} to {}x{}", kDone[static_cast<int>(c.options.resize)], to.width, to.height));
  return to;
}

}  // namespace

Bytes from_picture(ByteSpan file, const Conversion& c) {
  Picture picture = parse_picture(file, c.notes);
  c.notes.insert(c.notes.begin(), fmt::format("a picture of {}x{}", picture.width, picture.height));
  const Layout layout = layout_for(c.tensor, picture);
  const auto [black, white] = pixel_range(c);
  picture = resized(flattened(picture, layout.channels, c), layout, c);
  c.notes.push_back(
      fmt::format("as {} from {} to {}", layout.channels == 1 ? "grey" : "RGB", black, white));

  std::vector<double> values(picture.pixels.size());
  const size_t pixels = values.size() / layout.channels;
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t place = layout.planar ? i % layout.channels * pixels + i / layout.channels : i;
    values[place] = black + (white - black) * picture.pixels[i] / 255;
  }
  return from_real_values(c.tensor, values, c.notes);
}

}  // namespace tarn::cli
