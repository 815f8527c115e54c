// One random call of a tuned micro-kernel and of the portable one, and the memory that they work
// on. A trial chooses a shape, reserves its buffers, and touches them only if `start` agrees.
#pragma once

#include "tarn/backends/backend_table.h"
#include "tarn/base/text.h"
#include "tarn/check/random.h"

namespace tarn::check {

// The values that an integer lane of up to 32 bits holds. Wider lanes give int32's.
ClampRange range_of(Lane lane);

void store_integer(uint8_t* to, Lane lane, int64_t value);

// From the start of the first pixel to the end of the last.
int32_t span_of(const Block& block, int32_t row_step, int32_t pixel_step, int32_t pixel_bytes);

// What one trial may use.
struct Bounds {
  Memory memory;  // Aligned to kTrialAlignment.
  int32_t guard_bytes;
  int32_t instructions;  // By a rough estimate, for a plain 32-bit core.
};

constexpr int32_t kTrialAlignment = 64;

// A trial that doesn't fit its bounds is attempted again, with ever smaller shapes.
constexpr int32_t kAttempts = 48;

class Trial : public Random {
 public:
  // `number` counts one micro-kernel's trials. `notes` may be null.
  Trial(const Bounds& bounds, uint32_t seed, int32_t number, int32_t attempt, Text* notes);

  // ---- Choosing the call ----

  // Goes through 0 to count - 1 from trial to trial, so that even a few trials miss no case.
  // Layouts take turns of 5, and counts with no common factor meet in every combination.
  int32_t turn(int32_t count) const { return number_ % count; }

  // Whether blocks are dense and their lanes fill vectors, as the fastest paths need.
  bool suits_vectors() const { return lane_multiple_ > 1; }

  // As one_in, for a case that may leave the fastest path. The first few trials that suit vectors
  // best take no such case, so that even a short run is sure to try that path.
  bool seldom(int32_t n) { return !is_plain() && one_in(n); }

  // From `least` to `most`, and nearer to `least` with each attempt.
  int32_t size(int32_t least, int32_t most);
  // The same, rounded up to whole vectors if the trial suits them.
  int32_t lanes(int32_t least, int32_t most) { return round_up(size(least, most), lane_multiple_); }
  // Elements to leave unused between rows or pixels.
  int32_t gap() { return !suits_vectors() && one_in(3) ? between(1, 9) : 0; }

  // A block's counts and strides. It has no pointers yet.
  Block block(int32_t most_lanes, Lane in, Lane out);
  int32_t zero_point(Lane lane);
  ClampRange limits(Lane lane, int32_t zero_point);

  // ---- Reserving its memory, between guard bytes ----

  // Will be random bytes: at an odd address or a multiple of 16, as the trial's layout has it.
  uint8_t* bytes(int32_t count);
  // The same, at a multiple of kTrialAlignment.
  uint8_t* aligned_bytes(int32_t count);
  // Will be random elements. Floats are small multiples of a quarter, so that their sums are exact
  // in any order.
  uint8_t* elements(Lane lane, int32_t byte_count, bool aligned = false);
  // Gives `block` an output of such elements.
  void add_output(Block& block, Lane lane, bool aligned = false);

  // ---- Making it ----

  // Fills what was reserved. False if that is too much, or if it would take too long to work out
  // each output from this many terms.
  [[nodiscard]] bool start(Lane element, int32_t terms);

  void fill(uint8_t* data, Lane lane, int32_t byte_count);
  void sprinkle_nans(uint8_t* data, int32_t byte_count);

  // Returns a copy of the output as it is now, for the portable micro-kernel to write.
  uint8_t* copy_output();
  // Compares the two, with their gaps and guards. Floats may differ in their last bits.
  bool outputs_agree();

  // Describes the call, if there are notes. Inlined, it would deepen the stack under the
  // micro-kernels.
  template <class... Arguments>
  TARN_NOINLINE void note(const char* format, const Arguments&... arguments) {
    if (notes_ != nullptr) notes_->add(" ").add(format, arguments...);
  }

 private:
  static constexpr int32_t kMaxFills = 4;
  struct Fill {
    uint8_t* data;
    int32_t bytes;
    Lane lane;
  };

  bool is_plain() const;
  uint8_t* reserve(int32_t count, int32_t alignment, int32_t offset);
  void forgive_float_rounding();

  const Bounds& bounds_;
  Text* notes_;
  int32_t number_;
  int32_t halvings_;
  int32_t lane_multiple_;
  int32_t odd_addresses_in_4_;
  size_t used_bytes_ = 0;
  Fill fills_[kMaxFills] = {};
  int32_t fill_count_ = 0;
  Block output_{};
  Lane output_lane_ = Lane::kI8;
  int32_t output_bytes_ = 0;
  uint8_t* expected_ = nullptr;
};

}  // namespace tarn::check
