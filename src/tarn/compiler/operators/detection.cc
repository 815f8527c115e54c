// TFLite_Detection_PostProcess.
#include "tarn/compiler/operators/checks.h"
#include "tarn/compiler/operators/list.h"
#include "tarn/compiler/operators/named_options.h"
#include "tarn/compiler/operators/whole_tensor_step.h"
#include "tarn/kernels/detection/postprocess.h"

namespace tarn::ops {
namespace {

// Each candidate is compared with all that were kept, so this bounds the time.
constexpr int32_t kMaxDetections = 10000;

Status read_options(Operation& op, DetectionParams& p) {
  constexpr const char* kScales[] = {"y_scale", "x_scale", "h_scale", "w_scale"};
  constexpr int32_t kUsualPerClass = 100;
  NamedOptions options(op);
  p.class_count = options.integer("num_classes", 1, INT32_MAX);
  p.most_boxes = options.integer("max_detections", 1, kMaxDetections);
  p.classes_per_box = options.integer_or("max_classes_per_detection", 1, 1, kMaxDetections);
  if (options.integer_or("use_regular_nms", 0) != 0) {
    p.most_per_class = options.integer_or("detections_per_class", kUsualPerClass, 1);
  }
  p.least_score = options.real("nms_score_threshold");
  p.most_overlap = options.real("nms_iou_threshold");
  bool has_zero = false;
  for (int32_t i = 0; i < 4; ++i) {
    p.scales[i] = options.real(kScales[i]);
    has_zero = has_zero || p.scales[i] == 0;
  }
  TARN_TRY(options.status());
  if (p.most_overlap > 0 && p.most_overlap <= 1 && !has_zero) return {};
  return op.fail(Code::kInvalidModel,
                 "its nms_iou_threshold must be above 0 and at most 1, and no scale may be 0");
}

Status read_inputs(Operation& op, DetectionParams& p) {
  const Shape& encodings = op.inputs[kEncodings].shape;
  const Shape& scores = op.inputs[kScores].shape;
  const Shape& anchors = op.inputs[kAnchors].shape;
  p.box_count = encodings[1];
  const int32_t backgrounds = scores[2] - p.class_count;
  if (encodings != Shape{1, p.box_count, max(encodings[2], int32_t{4})} ||
      scores != Shape{1, p.box_count, scores[2]} || anchors != Shape{p.box_count, 4} ||
      backgrounds < 0 || backgrounds > 1) {
    return op.fail(Code::kInvalidModel,
                   "the encodings %, scores % and anchors % don't suit each other and % classes",
                   encodings, scores, anchors, p.class_count);
  }
  for (int32_t i = 0; i < kDetectionInputCount; ++i) {
    const Tensor& input = op.inputs[i];
    if (input.type != Type::kFloat32 && input.type != Type::kInt8 && input.type != Type::kUint8) {
      return op.fail(Code::kUnsupported, "its inputs must be float32, int8 or uint8, not %",
                     input.type);
    }
    p.inputs[i].per_box = input.shape[input.shape.rank - 1];
    p.inputs[i].type = input.type;
    TARN_TRY(op.read_quantization(input, true, &p.inputs[i].quantization));
  }
  return {};
}

}  // namespace

Status detection_postprocess(Operation& op) {
  DetectionParams p;
  TARN_TRY(require_output_count(op, 4));
  TARN_TRY(read_options(op, p));
  TARN_TRY(read_inputs(op, p));
  // Suppression by class never gives a box several classes, and some files have no room for them.
  const bool is_short = p.most_per_class != 0 && op.output.shape[1] == p.most_boxes;
  p.output_count = is_short ? p.most_boxes : p.most_boxes * p.classes_per_box;

  const Shape boxes{1, p.output_count, 4};
  const Shape list{1, p.output_count};
  const Shape count{1};
  WholeTensorStep step(op);
  for (int32_t i = 0; i < kDetectionInputCount; ++i) step.reads(op.inputs[i]);
  step.writes(Type::kFloat32, boxes);
  step.writes(Type::kFloat32, list);
  step.writes(Type::kFloat32, list);
  step.writes(Type::kFloat32, count);
  step.allow_missing_shapes();
  step.emit(kDetectionKernel, p, p.scratch_bytes());
  return step.finish(p.most_per_class != 0 ? "suppression by class" : "suppression by box");
}

}  // namespace tarn::ops
