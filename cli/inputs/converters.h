// One for each kind of file. Each gives the tensor's bytes, and notes all that it did.
#pragma once

#include "inputs/input_options.h"
#include "inputs/steps.h"

namespace tarn::cli {

struct Conversion {
  TensorInfo tensor;
  // Converters calibrate quantisation to the training data, so it shows that data's range. This is
  // the tensor itself, or what a float input is first quantised to.
  TensorInfo calibrated;
  const InputOptions& options;
  Notes& notes;
};

Bytes from_array(ByteSpan file, const Conversion& conversion);
Bytes from_sheet(ByteSpan file, const Conversion& conversion);
Bytes from_picture(ByteSpan file, const Conversion& conversion);
Bytes from_sound(ByteSpan file, const Conversion& conversion);

// The same for a sequence. The tensor is not empty.
Steps steps_from_array(ByteSpan file, const Conversion& conversion);
Steps steps_from_sheet(ByteSpan file, const Conversion& conversion);
Steps steps_from_sound(ByteSpan file, const Conversion& conversion);

}  // namespace tarn::cli
