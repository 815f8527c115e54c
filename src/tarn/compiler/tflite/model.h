// The parts of a .tflite file that Tarn reads.
#pragma once

#include "tarn/base/status.h"
#include "tarn/base/text.h"
#include "tarn/compiler/tflite/flatbuffer.h"
#include "tarn/kernels/movement/constants.h"

namespace tarn {

// A tensor as the file describes it, once that has been checked.
struct StoredTensor {
  const char* name = "";
  Type type = Type::kFloat32;
  Packing packing = Packing::kNone;
  uint8_t free_axes = 0;  // A bit for each -1 in its signature. Its shape has a placeholder there.
  bool is_variable = false;  // It keeps its values from one inference to the next.
  bool is_handle = false;    // It names a resource variable, and has no elements.
  Shape shape;
  const uint8_t* data = nullptr;  // Null unless it is a constant.
  Vector<float> scales;
  Vector<int64_t> zero_points;
  int32_t quantized_dimension = 0;

  // It holds only zeros.
  bool has_zero_scale() const { return scales.size == 1 && load<int32_t>(scales.data) == 0; }

  // The first scale and zero point. Without any, stored values stand for themselves.
  Quantization quantization() const {
    // In place of a scale of 0, the least normal float has the same effect, and can be divided by.
    constexpr int32_t kLeastNormal = 1 << 23;
    if (scales.size == 0) return {};
    const auto scale = load<int32_t>(scales.data);
    return {bit_cast<float>(scale == 0 ? kLeastNormal : scale),
            zero_points.size == 0 ? 0 : static_cast<int32_t>(zero_points[0])};
  }

  TensorInfo info() const {
    return {name,
            type,
            shape,
            quantization(),
            static_cast<size_t>(stored_bytes(shape.count(), type, packing)),
            free_axes};
  }
};

// A constant that lists only some of its elements: see kernels/movement/densify.h.
struct SparseTensor : StoredTensor {
  Vector<uint8_t> values;
  Vector<int32_t> order;
  Vector<int32_t> blocked_axes;
  Tables levels;
};

// An empty tensor still has strides, so it is held to the limit as if its zeros were ones.
bool fits_limit(const Shape& shape, Type type);

struct StoredOperator {
  int32_t code = 0;
  const char* custom_name = "";
  Vector<int32_t> inputs;
  Vector<int32_t> outputs;
  // The format has two unions of options. The second's numbers count from kSecondOptions here.
  static constexpr uint8_t kSecondOptions = 200;
  uint8_t options_type = 0;
  Table options;
  Vector<uint8_t> custom_options;

  bool is_custom() const { return code == static_cast<int32_t>(Builtin::kCustom); }
};

// The format's name for a builtin operator. Null for a code that is newer than this list.
const char* builtin_name(int32_t code);

// The Builtin that an operator is to Tarn. TFLM's own CUSTOM operators have one too.
int32_t builtin_code(const StoredOperator& op);

struct Subgraph {
  Tables tensors;
  Tables operators;
  Vector<int32_t> inputs;
  Vector<int32_t> outputs;
};

// An input or output, as a signature names it.
struct SignaturePort {
  const char* name = "";
  int32_t tensor = 0;
};

class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  // If the bytes aren't a model, the message says what they look like.
  Status open(const void* data, size_t bytes);

  // Whether any read so far left the file. What was read is then not to be trusted.
  Status check_bounds() const;

  const uint8_t* data() const { return file_.data; }
  int32_t bytes() const { return static_cast<int32_t>(file_.size); }
  int32_t subgraph_count() const { return subgraphs_.size(); }
  Subgraph subgraph(int32_t index);
  int32_t signature_count();
  const char* signature_name(int32_t index);
  int32_t signature_subgraph(int32_t index);
  // False past the last of the signature's inputs, or outputs.
  bool read_signature_port(int32_t signature, bool is_output, int32_t index, SignaturePort* port);
  // Selects the subgraph that has this signature. Otherwise `why` lists those that there are.
  Code select_signature(const char* name, int32_t* index, Text& why);

  // All that follows is about one subgraph: the first, until another is selected.
  void select(int32_t index) { selected_ = subgraph(index); }
  int32_t tensor_count() const { return selected_.tensors.size(); }
  int32_t operator_count() const { return selected_.operators.size(); }
  Vector<int32_t> inputs() const { return selected_.inputs; }
  Vector<int32_t> outputs() const { return selected_.outputs; }

  // These fill in a newly made struct. On a failure they write the cause to `why`.
  Code read_tensor(int32_t index, StoredTensor* tensor, Text& why);
  Code read_sparse_tensor(int32_t index, SparseTensor* tensor, Text& why);
  Code read_operator(int32_t index, StoredOperator* op, Text& why) const;
  // For a look at an operator out of its turn. The importer reports any fault when it gets there.
  TARN_INLINE bool peek_operator(int32_t index, StoredOperator* op) const {
    char unused[4];
    Text why(unused, sizeof unused);
    return read_operator(index, op, why) == Code::kOk;
  }

  // After read_tensor: also the scales that nothing computes with, such as a bias's. They are
  // unchecked.
  void read_stored_scales(int32_t index, StoredTensor* tensor);

 private:
  Tables signatures();
  bool has_metadata(const char* name);
  Code read_data(const Table& table, StoredTensor* tensor, Text& why);
  Code read_buffer(const Table& table, Vector<uint8_t>* bytes, Text& why);

  File file_;
  Tables operator_codes_;
  Tables buffers_;
  Tables subgraphs_;
  Subgraph selected_;
};

}  // namespace tarn
