// The last layer of an SSD detector: it decodes boxes against their anchors, and keeps the best of
// those that overlap (non-maximum suppression). Candidates wait in a heap, so only those that are
// looked at are ever sorted or decoded.
#pragma once

#include "tarn/kernels/core/whole_tensors.h"

namespace tarn {

// The inputs, and then the outputs: boxes, classes, scores, and their number, all float.
enum DetectionInput : int32_t { kEncodings, kScores, kAnchors, kDetectionInputCount };

struct DetectionParams {
  struct Numbers {
    Quantization quantization;
    int32_t per_box = 0;
    Type type = Type::kFloat32;  // Or int8 or uint8.
    uint8_t unused[3] = {};
  };
  Numbers inputs[kDetectionInputCount];
  int32_t box_count = 0;
  int32_t class_count = 0;  // Each box may have one more score before theirs, the background's.
  int32_t most_boxes = 0;
  // If set, each class has its own suppression, and keeps at most this many boxes.
  int32_t most_per_class = 0;
  // Otherwise boxes compete with their best score, and each that is kept gives this many classes.
  int32_t classes_per_box = 1;
  int32_t output_count = 0;  // Those past the last detection are zeros.
  float least_score = 0;
  float most_overlap = 0;  // Intersection over union.
  float scales[4] = {};    // The encodings' y, x, height and width are divided by these.

  int64_t scratch_bytes() const;
};

extern const Kernel kDetectionKernel;

}  // namespace tarn
