#include "tarn/compiler/variables.h"

#include "tarn/kernels/sequence/variables.h"

namespace tarn {
namespace {

// Most variables start as one byte throughout, and a compiled program need not carry those.
bool is_one_byte_throughout(const uint8_t* data, int32_t bytes) {
  constexpr int32_t kMaxScannedBytes = 1 << 16;
  return bytes > 0 && bytes <= kMaxScannedBytes && memcmp(data, data + 1, bytes - 1) == 0;
}

}  // namespace

// FNV-1a.
void VariableKey::add(const void* bytes, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    hash_ = (hash_ ^ static_cast<const uint8_t*>(bytes)[i]) * 0x100000001B3;
  }
}

VariableKey::VariableKey(const char* container, const char* name) {
  add(container, strlen(container) + 1);
  add(name, strlen(name) + 1);
}

VariableKey::VariableKey(Owner owner, int32_t subgraph, int32_t index) {
  const int32_t words[] = {static_cast<int32_t>(owner), subgraph, index};
  uint8_t bytes[sizeof words];
  memcpy(bytes, words, sizeof words);
  add(bytes, sizeof bytes);
}

int32_t find_variable(GraphBuilder& graph, VariableKey key) {
  const uint64_t bits = key.bits();
  const Span<Variable> variables = graph.variables();
  for (int32_t index = 0; index < variables.size; ++index) {
    if (memcmp(variables[index].key, &bits, sizeof bits) == 0) return index;
  }
  Variable* const added = graph.add_variable();
  if (added == nullptr) return -1;
  memcpy(added->key, &bits, sizeof bits);
  return variables.size;
}

Code use_variable(GraphBuilder& graph, int32_t index, Tensor* tensor, Text& why) {
  if (index < 0) return Code::kArenaTooSmall;
  Variable& variable = graph.variables()[index];
  if (tensor->packing != Packing::kNone) {
    why.add("the variable '%' has a type that only weights may have", tensor->name);
    return Code::kUnsupported;
  }
  if (variable.initial == Variable::kUnused) {
    variable.type = tensor->type;
    variable.bytes = variable.room_bytes = tensor->bytes();
    const bool has_zero_point = size_of(tensor->type) == 1;
    variable.initial = ~(has_zero_point ? tensor->quantization().zero_point & 0xFF : 0);
  } else if (variable.type != tensor->type || variable.bytes != tensor->bytes()) {
    why.add("'%' is % with shape %, but its variable holds % values of type %", tensor->name,
            tensor->type, tensor->shape, variable.bytes / size_of(variable.type), variable.type);
    return Code::kInvalidModel;
  }
  tensor->source = Source::value(variable.value);
  tensor->data = tensor->values = nullptr;
  return Code::kOk;
}

bool set_initial_contents(GraphBuilder& graph, int32_t index, const Tensor& contents) {
  if (contents.data == nullptr || contents.packing == Packing::kInt4) return false;
  Variable& variable = graph.variables()[index];
  const int32_t bytes = stored_bytes(contents.shape.count(), contents.type, contents.packing);
  const bool is_fill = is_one_byte_throughout(contents.data, bytes) &&
                       (contents.packing == Packing::kNone || contents.data[0] == 0);
  variable.initial = is_fill ? ~contents.data[0] : graph.keep_constant(contents.data, bytes);
  variable.packing = contents.packing;
  return true;
}

void take_snapshot(GraphBuilder& graph, Tensor* tensor) {
  const int32_t count = tensor->shape.count();
  const Operand input(*tensor);
  graph.add_step({&kSnapshotKernel, &count, sizeof count, &input}, tensor);
  tensor->is_variable = false;
}

void append_to(GraphBuilder& graph, const Tensor& variable, const Tensor& value) {
  const AppendParams params{value.shape.count(), variable.shape.count()};
  const Operand inputs[] = {Operand(value), Operand(variable)};
  graph.add_step_without_output({&kAppendKernel, &params, sizeof params, inputs});
}

void add_control(GraphBuilder& graph, Control control, const Tensor* condition) {
  Operand input;
  if (condition != nullptr) {
    // A jump can only test a value.
    Tensor value = *condition;
    if (value.data != nullptr) take_snapshot(graph, &value);
    input = Operand(value);
  }
  graph.add_step_without_output({&kControlKernel, &control, sizeof control, &input});
}

}  // namespace tarn
