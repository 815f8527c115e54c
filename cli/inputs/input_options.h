// What the user can say about how files become tensors.
#pragma once

#include "formats/csv.h"
#include "inputs/values.h"

namespace tarn::cli {

enum class Resize : uint8_t { kStretch, kCrop, kPad };
enum class Alpha : uint8_t { kWhite, kBlack, kIgnore };
enum class Meaning : uint8_t { kReal, kStored };

struct InputOptions {
  std::optional<Range> pixel_range;  // The real values of black and white.
  Resize resize = Resize::kStretch;
  Alpha alpha = Alpha::kWhite;

  std::optional<Range> sample_range;  // The real values of a sound's full scale.
  std::optional<uint32_t> sample_rate;

  CsvOptions csv;
  std::optional<Meaning> meaning;  // Of numbers for a quantised input.
  std::optional<size_t> offset;    // The first sample or row to take from a longer file.
  std::optional<size_t> hop;       // From one step of a sequence to the next, in samples or rows.
};

}  // namespace tarn::cli
