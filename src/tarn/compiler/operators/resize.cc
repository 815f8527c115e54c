#include "tarn/kernels/movement/resize.h"

#include "tarn/compiler/operators/layout.h"

namespace tarn::ops {
namespace {

// The option half_pixel_centers follows align_corners in both tables.
Status resize(Operation& op, const Kernel& kernel, int32_t align_corners_field) {
  const Tensor& input = op.inputs[0];
  const Shape& in = input.shape;
  Shape size;
  TARN_TRY(op.require_output_type(input.type));
  TARN_TRY(read_output_dims(op, op.inputs[1], "size", {1, 3}, &size));
  if (in.rank != 4 || size.rank != 2 || min(min(in[1], in[2]), min(size[0], size[1])) == 0) {
    return op.fail(Code::kInvalidModel, "the shape % can't be resized to %", in, size);
  }
  TARN_TRY(op.set_output_shape({in[0], size[0], size[1], in[3]}));
  if (max(size[0], size[1]) > kMaxBytes / 2) {
    return op.fail(Code::kUnsupported, "the size % is too large", size);
  }
  op.emit<ResizeParams>(kernel) = {in[0],
                                   {in[1], size[0]},
                                   {in[2], size[1]},
                                   in[3],
                                   input.type,
                                   op.options.scalar<uint8_t>(align_corners_field) != 0,
                                   op.options.scalar<uint8_t>(align_corners_field + 1) != 0};
  return {};
}

}  // namespace

Status resize_bilinear(Operation& op) {
  enum : int32_t { kAlignCorners = 2, kHalfPixelCenters };
  const Type type = op.inputs[0].type;
  if (!has_type(type) || (type != Type::kFloat32 && !is_quantized(type))) {
    return op.fail(Code::kUnsupported, "the type % is not supported", type);
  }
  if (op.options.scalar<uint8_t>(kAlignCorners) != 0 &&
      op.options.scalar<uint8_t>(kHalfPixelCenters) != 0) {
    return op.fail(Code::kInvalidModel, "align_corners and half_pixel_centers can't both be set");
  }
  op.chooser.use_generic_code();
  op.chooser.set_method("bilinear");
  return resize(op, kBilinearKernel, kAlignCorners);
}

Status resize_nearest(Operation& op) {
  enum : int32_t { kAlignCorners };
  op.chooser.set_method("nearest");
  return resize(op, kNearestKernel, kAlignCorners);
}

}  // namespace tarn::ops
