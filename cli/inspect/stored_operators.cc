#include "inspect/stored_operators.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "engine/survey.h"
#include "tarn/base/builtin.h"
#include "tarn/base/model_limits.h"
#include "tarn/compiler/tflite/flexbuffer.h"
#include "tarn/compiler/tflite/model.h"

namespace tarn::cli {
namespace {

using Numbers = std::vector<int64_t>;

std::optional<TensorInfo> read_operand(Model& model, Vector<int32_t> operands, int32_t place) {
  char unused[4];
  Text why(unused, sizeof unused);
  StoredTensor tensor;
  if (place >= operands.size || model.read_tensor(operands[place], &tensor, why) != Code::kOk) {
    return {};
  }
  return tensor.info();
}

Numbers numbers_of(Vector<int64_t> stored) {
  Numbers numbers(std::min(stored.size, kMaxRank));
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = stored[static_cast<int32_t>(i)];
  return numbers;
}

// The numbers are the places of fields in the format's options tables, or in MediaPipe's structs.
std::optional<StoredWindow> read_window(Model& model, const StoredOperator& op) {
  const auto fields = [&](std::initializer_list<int32_t> places) {
    Numbers numbers;
    for (const int32_t place : places) {
      const bool is_in_struct = (place + 1) * kBytes<int32_t> <= op.custom_options.size;
      numbers.push_back(op.is_custom() && is_in_struct
                            ? load<int32_t>(op.custom_options.data, place)
                            : op.options.scalar<int32_t>(place, 1));
    }
    return numbers;
  };
  const auto filter = [&](int32_t first_axis, int32_t end_axis) {
    const Shape shape = read_operand(model, op.inputs, 1).value_or(TensorInfo{}).shape;
    return shape.rank < end_axis ? Numbers{}
                                 : Numbers(shape.dims + first_axis, shape.dims + end_axis);
  };
  const auto named = [&](const char* name) {
    int32_t values[5];
    return FlexMap(op.custom_options).find_integers(name, 5, values) ? Numbers(values, values + 5)
                                                                     : Numbers{};
  };
  const int32_t code = builtin_code(op);
  switch (static_cast<Builtin>(code <= INT16_MAX ? code : -1)) {
    case Builtin::kConv2d:
      return {{filter(1, 3), fields({2, 1}), fields({5, 4})}};
    case Builtin::kDepthwiseConv2d:
      return {{filter(1, 3), fields({2, 1}), fields({6, 5})}};
    case Builtin::kTransposeConv:
    case Builtin::kConvolution2dTransposeBias:
      return {{filter(1, 3), fields({2, 1})}};
    case Builtin::kConv3d:
      return {{filter(0, 3), fields({1, 3, 2}), fields({5, 7, 6})}};
    case Builtin::kAveragePool2d:
    case Builtin::kMaxPool2d:
    case Builtin::kL2Pool2d:
    case Builtin::kMaxPoolingWithArgmax2d:
    case Builtin::kMaxUnpooling2d:
      return {{fields({4, 3}), fields({2, 1})}};
    case Builtin::kAvgPool3d:
    case Builtin::kMaxPool3d:
      return {{named("ksize"), named("strides")}};
    case Builtin::kStablehloReduceWindow:
      return {{numbers_of(op.options.vector<int64_t>(0)), numbers_of(op.options.vector<int64_t>(1)),
               numbers_of(op.options.vector<int64_t>(3))}};
    default:
      return {};
  }
}

ListedOperator read_operator(Model& model, int32_t index) {
  StoredOperator op;
  if (!model.peek_operator(index, &op)) return {"(damaged)", "", "", {}};
  const auto first = [&](Vector<int32_t> operands) {
    const std::optional<TensorInfo> tensor = read_operand(model, operands, 0);
    return tensor ? describe(*tensor) : "";
  };
  const char* const name = op.is_custom() ? op.custom_name : builtin_name(op.code);
  return {name != nullptr ? name : fmt::format("builtin code {}", op.code), first(op.inputs),
          first(op.outputs), read_window(model, op)};
}

}  // namespace

std::string StoredWindow::describe() const {
  std::string text = fmt::format("{}", fmt::join(size, "x"));
  const auto add = [&](const char* name, const Numbers& numbers) {
    if (!without_ones(numbers).empty())
      text += fmt::format(", {} {}", name, fmt::join(numbers, "x"));
  };
  add("stride", stride);
  add("dilation", dilation);
  return text;
}

std::vector<ListedOperator> list_stored_operators(const Bytes& file, const Settings& settings) {
  Model model;
  if (!model.open(file.data(), file.size()).ok()) return {};
  std::vector<ListedOperator> operators;
  const auto add_subgraph = [&](int32_t subgraph) {
    model.select(subgraph);
    for (int32_t i = 0; i < model.operator_count() && operators.size() < kMaxSteps; ++i) {
      operators.push_back(read_operator(model, i));
    }
  };
  const int32_t main_subgraph = select_main_subgraph(model, settings);
  add_subgraph(main_subgraph);
  for (int32_t subgraph = 0; subgraph < model.subgraph_count(); ++subgraph) {
    if (subgraph != main_subgraph) add_subgraph(subgraph);
  }
  return operators;
}

}  // namespace tarn::cli
