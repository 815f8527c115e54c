#include "models/graph_file.h"

#include <algorithm>

namespace tarn::test {
namespace {

FileTensor file_tensor_of(const ref::Tensor& tensor, size_t index) {
  FileTensor stored;
  stored.name = "t" + std::to_string(index);
  stored.type = file_type_of(tensor.type);
  stored.shape = tensor.shape;
  if (!tensor.channel_scales.empty()) {
    stored.scales = tensor.channel_scales;
    stored.quantized_dimension = tensor.channel_axis;
  } else if (ref::facts_of(tensor.type).quantized) {
    stored.scales = {tensor.quantization.scale};
  }
  stored.zero_points.assign(stored.scales.size(), tensor.quantization.zero_point);
  return stored;
}

// Members of the format's union of options tables.
enum OptionsType : uint8_t {
  kNoOptions = 0,
  kConvolutionOptions = 1,
  kDepthwiseOptions = 2,
  kPoolOptions = 5,
  kFullyConnectedOptions = 8,
  kSoftmaxOptions = 9,
  kConcatenationOptions = 10,
  kAddOptions = 11,
  kMultiplyOptions = 21,
  kReducerOptions = 27,
  kArgMaxOptions = 40,
  kArgMinOptions = 57,
  kLeakyReluOptions = 75,
};

FileOperator file_operator_of(const ref::Graph& graph, const ref::Node& node, uint32_t code_index) {
  const auto with = [&](OptionsType type, std::vector<FileOption> options) {
    return FileOperator{code_index, node.inputs, {node.output}, type, std::move(options)};
  };
  const ref::Window& w = node.window;
  const ref::Tensor& output = graph.tensors[node.output];
  const auto padding = static_cast<int8_t>(w.same ? 0 : 1);
  const auto activation = static_cast<int8_t>(node.activation);
  const auto keep_dims = static_cast<int8_t>(node.keep_dims);
  switch (node.op) {
    case ref::Op::kConvolution:
      return with(kConvolutionOptions,
                  {padding, w.stride_x, w.stride_y, activation, w.dilation_x, w.dilation_y});
    case ref::Op::kDepthwise: {
      const int multiplier = output.shape[3] / graph.tensors[node.inputs[0]].shape[3];
      return with(kDepthwiseOptions, {padding, w.stride_x, w.stride_y, multiplier, activation,
                                      w.dilation_x, w.dilation_y});
    }
    case ref::Op::kAveragePool:
    case ref::Op::kMaxPool:
    case ref::Op::kL2Pool:
      return with(kPoolOptions, {padding, w.stride_x, w.stride_y, w.width, w.height, activation});
    case ref::Op::kFullyConnected:
      return with(kFullyConnectedOptions, {activation, /*weights_format=*/int8_t{0}, keep_dims});
    case ref::Op::kAdd:
      return with(kAddOptions, {activation});
    case ref::Op::kMultiply:
      return with(kMultiplyOptions, {activation});
    case ref::Op::kSoftmax:
      return with(kSoftmaxOptions, {node.coefficient});
    case ref::Op::kLeakyRelu:
      return with(kLeakyReluOptions, {node.coefficient});
    case ref::Op::kArgMax:
      return with(kArgMaxOptions, {file_type_of(output.type)});
    case ref::Op::kArgMin:
      return with(kArgMinOptions, {file_type_of(output.type)});
    case ref::Op::kConcatenation:
      return with(kConcatenationOptions, {node.axis});
    case ref::Op::kPad:
    case ref::Op::kMirrorPad:
    case ref::Op::kTranspose:
    case ref::Op::kStridedSlice:
    case ref::Op::kTile:
    case ref::Op::kResizeNearest:
    case ref::Op::kReshape:
    case ref::Op::kQuantize:
    case ref::Op::kDequantize:
      return with(kNoOptions, {});
    default:
      return with(kReducerOptions, {keep_dims});
  }
}

}  // namespace

int8_t file_type_of(ref::Type type) {
  constexpr int8_t kNumbers[] = {0, 9, 3, 7, 2, 4, 6};
  return kNumbers[static_cast<int>(type)];
}

ModelFile file_of(const ref::Graph& graph) {
  ModelFile file;
  file.inputs = graph.inputs;
  file.outputs = graph.outputs;
  file.buffers.emplace_back();  // Buffer 0 stands for no data.
  for (size_t index = 0; index < graph.tensors.size(); ++index) {
    file.tensors.push_back(file_tensor_of(graph.tensors[index], index));
    if (!graph.is_constant(static_cast<int>(index))) continue;
    file.tensors.back().buffer = file.buffers.size();
    file.buffers.push_back(encode(graph.tensors[index]));
  }
  for (const ref::Node& node : graph.nodes) {
    file.operators.push_back(file_operator_of(graph, node, file.codes.size()));
    file.codes.push_back({static_cast<int32_t>(node.op)});
  }
  return file;
}

void leave_shapes_open(ModelFile& file) {
  for (const FileOperator& op : file.operators) {
    FileTensor& tensor = file.tensors[op.outputs[0]];
    tensor.signature.assign(tensor.shape.size(), -1);
    std::fill(tensor.shape.begin(), tensor.shape.end(), 1);
  }
}

}  // namespace tarn::test
