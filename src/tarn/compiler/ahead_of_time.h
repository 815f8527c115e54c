// What a host adds to the compiler to compile ahead of time.
//
// A model that loads on the device uses its file as the constant space. One that is compiled ahead
// of time leaves the file behind, so the host collects just the constants that an inference reads.
// It also fills the tables, which become constants too, and notes which micro-kernels were chosen.
#pragma once

#include "tarn/backends/backend_table.h"

namespace tarn {

// A way for an operator to trade flash for time.
struct FlashRequest {
  enum class Use : uint8_t { kPackedWeights, kWinograd, kTable };

  int32_t operator_index;
  Use use;
  int64_t bytes;   // That it adds, which may be none.
  int64_t cycles;  // That it saves in each inference, roughly.
};

class AheadOfTime : public SelectionObserver {
 public:
  // The start of the constant space. The model lies in it too, past the room for kept constants, so
  // what is only needed to fill tables has an offset as well.
  const uint8_t* constants = nullptr;
  // Choose the kernels that TARN_SMALL_CODE would.
  bool small_code = false;
  // Expand compressed weights now. That costs flash, and saves the RAM to expand them in.
  bool expands_weights = false;
  // Leave the steps as they were imported. Tests compare results with the passes and without.
  bool skips_passes = false;

  // The compiler may try several plans, and calls this before each.
  virtual void forget_constants() = 0;

  // An inference reads these bytes of the model. Returns the offset that they will have then.
  virtual int32_t keep(const uint8_t* data, int32_t bytes) = 0;

  // Room that counts as part of the model, for a constant that the compiler works out. Null if
  // there is too little, in which case the host will compile again with more.
  virtual uint8_t* room_for_constant(int32_t bytes) = 0;

  // The same request always gets the same answer, within one compilation.
  virtual bool grants(const FlashRequest& request) = 0;

 protected:
  ~AheadOfTime() = default;
};

}  // namespace tarn
