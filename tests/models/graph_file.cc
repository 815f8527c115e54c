#include "models/graph_file.h"

#include <algorithm>
#include <set>

#include "tarn/base/builtin.h"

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
  kIfOptions = 92,
  kWhileOptions = 93,
  kCallOnceOptions = 103,
  kHandleOptions = 111,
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
    case ref::Op::kUpdateSlice:
    case ref::Op::kResizeNearest:
    case ref::Op::kReshape:
    case ref::Op::kQuantize:
    case ref::Op::kDequantize:
      return with(kNoOptions, {});
    default:
      return with(kReducerOptions, {keep_dims});
  }
}

// Every subgraph starts with a copy of all the graph's tensors, so an index means the same in each.
class FileWriter {
 public:
  explicit FileWriter(const ref::Graph& graph) : graph_(graph) {
    file_.buffers.emplace_back();  // Buffer 0 stands for no data.
    for (size_t index = 0; index < graph.tensors.size(); ++index) {
      const bool is_constant = graph.is_constant(static_cast<int>(index));
      add_tensor(blank_, graph.tensors[index], is_constant);
    }
  }

  ModelFile write() {
    FileSubgraph main = blank_;
    main.inputs = graph_.inputs;
    main.outputs = graph_.outputs;
    if (!graph_.variables.empty()) add_initial_values(main);
    add_nodes(main, graph_.nodes);
    static_cast<FileSubgraph&>(file_) = main;
    return file_;
  }

 private:
  using Indices = std::vector<int32_t>;

  int32_t add_tensor(FileSubgraph& to, const ref::Tensor& tensor, bool is_constant = false) {
    to.tensors.push_back(file_tensor_of(tensor, to.tensors.size()));
    if (is_constant) {
      to.tensors.back().buffer = file_.buffers.size();
      file_.buffers.push_back(encode(tensor));
    }
    return static_cast<int32_t>(to.tensors.size()) - 1;
  }

  int32_t add_scalar(FileSubgraph& to, ref::Type type, std::optional<int64_t> value = {}) {
    ref::Tensor tensor({type}, {});
    tensor.integers = {value.value_or(0)};
    return add_tensor(to, tensor, value.has_value());
  }

  void add_operator(FileSubgraph& to, Builtin code, Indices inputs, Indices outputs,
                    OptionsType type = kNoOptions, std::vector<FileOption> options = {}) {
    to.operators.push_back({static_cast<uint32_t>(file_.codes.size()), std::move(inputs),
                            std::move(outputs), type, std::move(options)});
    file_.codes.push_back({static_cast<int32_t>(code)});
  }

  int32_t add_subgraph(FileSubgraph subgraph) {
    file_.others.push_back(std::move(subgraph));
    return static_cast<int32_t>(file_.others.size());
  }

  int32_t add_handle(FileSubgraph& to, int variable) {
    constexpr int8_t kResource = 13;
    const int32_t handle = add_scalar(to, ref::Type::kInt32);
    to.tensors.back().type = kResource;
    add_operator(to, Builtin::kVarHandle, {}, {handle}, kHandleOptions,
                 {std::string(), "v" + std::to_string(variable)});
    return handle;
  }

  void add_initial_values(FileSubgraph& main) {
    FileSubgraph setting;
    for (size_t i = 0; i < graph_.variables.size(); ++i) {
      const int32_t handle = add_handle(setting, static_cast<int>(i));
      add_operator(setting, Builtin::kAssignVariable,
                   {handle, add_tensor(setting, graph_.variables[i], true)}, {});
    }
    add_operator(main, Builtin::kCallOnce, {}, {}, kCallOnceOptions, {add_subgraph(setting)});
  }

  // The computed tensors that a node's bodies take from outside.
  std::set<int32_t> captured_by(const ref::Node& owner) const {
    std::set<int32_t> read;
    std::set<int32_t> made{ref::kAbsent};
    for (const ref::Body& body : owner.bodies) {
      read.insert(body.result);
      made.insert(body.parameter);
      for (const ref::Node& node : body.nodes) {
        read.insert(node.inputs.begin(), node.inputs.end());
        read.merge(captured_by(node));
        made.insert(node.output);
      }
    }
    std::set<int32_t> captured;
    for (const int32_t index : read) {
      if (made.count(index) == 0 && !graph_.is_constant(index)) captured.insert(index);
    }
    return captured;
  }

  static Indices joined(Indices first, const std::set<int32_t>& rest) {
    first.insert(first.end(), rest.begin(), rest.end());
    return first;
  }

  void add_branch(FileSubgraph& to, const ref::Node& node) {
    const std::set<int32_t> captured = captured_by(node);
    std::vector<FileOption> subgraphs;
    for (const ref::Body& body : node.bodies) {
      FileSubgraph branch = blank_;
      branch.inputs = joined({}, captured);
      branch.outputs = {body.result};
      add_nodes(branch, body.nodes);
      subgraphs.emplace_back(add_subgraph(branch));
    }
    add_operator(to, Builtin::kIf, joined(node.inputs, captured), {node.output}, kIfOptions,
                 subgraphs);
  }

  void add_loop(FileSubgraph& to, const ref::Node& node) {
    const ref::Body& body = node.bodies[0];
    const std::set<int32_t> captured = captured_by(node);
    FileSubgraph test = blank_;
    const int32_t count = add_scalar(test, ref::Type::kInt32);
    test.inputs = joined({count, body.parameter}, captured);
    FileSubgraph turn = test;
    test.outputs = {add_scalar(test, ref::Type::kBool)};
    add_operator(test, Builtin::kGreater, {count, add_scalar(test, ref::Type::kInt32, 0)},
                 test.outputs);
    const int32_t left = add_scalar(turn, ref::Type::kInt32);
    add_operator(turn, Builtin::kSub, {count, add_scalar(turn, ref::Type::kInt32, 1)}, {left});
    turn.outputs = joined({left, body.result}, captured);
    // The two come before any subgraphs that the body calls.
    const int32_t test_index = add_subgraph(test);
    const int32_t turn_index = add_subgraph({});
    add_nodes(turn, body.nodes);
    file_.others[turn_index - 1] = turn;

    Indices outputs{add_scalar(to, ref::Type::kInt32), node.output};
    for (const int32_t index : captured) outputs.push_back(add_tensor(to, graph_.tensors[index]));
    add_operator(to, Builtin::kWhile, joined(node.inputs, captured), outputs, kWhileOptions,
                 {test_index, turn_index});
  }

  void add_nodes(FileSubgraph& to, const std::vector<ref::Node>& nodes) {
    for (const ref::Node& node : nodes) {
      if (node.op == ref::Op::kIf) {
        add_branch(to, node);
      } else if (node.op == ref::Op::kWhile) {
        add_loop(to, node);
      } else if (node.op == ref::Op::kRead) {
        add_operator(to, Builtin::kReadVariable, {add_handle(to, node.variable)}, {node.output});
      } else if (node.op == ref::Op::kAssign) {
        add_operator(to, Builtin::kAssignVariable, {add_handle(to, node.variable), node.inputs[0]},
                     {});
      } else {
        to.operators.push_back(file_operator_of(graph_, node, file_.codes.size()));
        file_.codes.push_back({static_cast<int32_t>(node.op)});
      }
    }
  }

  const ref::Graph& graph_;
  FileSubgraph blank_;
  ModelFile file_;
};

}  // namespace

int8_t file_type_of(ref::Type type) {
  constexpr int8_t kNumbers[] = {0, 9, 3, 7, 2, 4, 6};
  return kNumbers[static_cast<int>(type)];
}

ModelFile file_of(const ref::Graph& graph) { return FileWriter(graph).write(); }

void leave_shapes_open(ModelFile& file) {
  for (const FileOperator& op : file.operators) {
    FileTensor& tensor = file.tensors[op.outputs[0]];
    tensor.signature.assign(tensor.shape.size(), -1);
    std::fill(tensor.shape.begin(), tensor.shape.end(), 1);
  }
}

}  // namespace tarn::test
