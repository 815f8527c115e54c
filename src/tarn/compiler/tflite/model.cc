#include "tarn/compiler/tflite/model.h"

#include "tarn/base/model_limits.h"
#include "tarn/compiler/tflite/wrong_files.h"
#include "tarn/kernels/core/axis.h"
#include "tarn/kernels/core/clamp_range.h"

namespace tarn {
namespace {

// Field numbers, from the format's schema.
struct ModelField {
  enum : int32_t {
    kVersion = 0,
    kOperatorCodes = 1,
    kSubgraphs = 2,
    kBuffers = 4,
    kMetadata = 6,
    kSignatures = 7
  };
};
struct SignatureField {
  enum : int32_t { kInputs = 0, kOutputs = 1, kName = 2, kSubgraph = 4 };
};
struct SignaturePortField {
  enum : int32_t { kName, kTensor };
};
struct GraphField {
  enum : int32_t { kTensors, kInputs, kOutputs, kOperators };
};
struct TensorField {
  enum : int32_t {
    kShape,
    kType,
    kBuffer,
    kName,
    kQuantization,
    kVariable,
    kSparsity,
    kSignature,
    kExternalBuffer = 10
  };
};
struct QuantizationField {
  enum : int32_t { kScale = 2, kZeroPoint = 3, kDetails = 5, kDimension = 6 };
};
struct BufferField {
  enum : int32_t { kData, kOffset };
};
struct OperatorField {
  enum : int32_t {
    kCodeIndex,
    kInputs,
    kOutputs,
    kOptionsType,
    kOptions,
    kCustomOptions,
    kLargeCustomOptions = 9,
    kSecondOptionsType = 11,
    kSecondOptions
  };
};
struct CodeField {
  enum : int32_t { kSmallCode = 0, kCustomName = 1, kCode = 3 };
};

constexpr uint32_t kIdentifier = 'T' | 'F' << 8 | 'L' << 16 | '3' << 24;

constexpr Status kOutOfBounds{
    Code::kInvalidModel,
    "the model is cut short or damaged: it points to data past the end of the file"};

Code read_type(int32_t stored, StoredTensor* tensor, Text& why) {
  enum : int32_t { kFloat16 = 1, kComplex64 = 8, kResource = 13, kInt4 = 17 };
  constexpr const char* kNames[] = {
      "float32",  "float16",  "int32",     "uint8",         "int64",      "string",
      "bool",     "int16",    "complex64", "int8",          "float64",    "complex128",
      "uint64",   "resource", "variant",   "uint32",        "uint16",     "int4",
      "bfloat16", "int2",     "uint4",     "float8_e4m3fn", "float8_e5m2"};
  constexpr int32_t kKnown = sizeof kNames / sizeof *kNames;
  constexpr int8_t kStored[] = {0, 9, 3, 7, 2, 4, 6, 15, 12};  // In the order of Type.
  constexpr size_t kKept = sizeof kStored - (kHasUnsignedWords ? 0 : 2);
  for (size_t i = 0; i < kKept; ++i) {
    if (kStored[i] == stored) {
      tensor->type = static_cast<Type>(i);
      return Code::kOk;
    }
  }
  if (kHasPacking && (stored == kFloat16 || stored == kInt4)) {
    tensor->type = stored == kInt4 ? Type::kInt8 : Type::kFloat32;
    tensor->packing = stored == kInt4 ? Packing::kInt4 : Packing::kFloat16;
    return Code::kOk;
  }
  if (kHasComplex && stored == kComplex64) {
    tensor->type = Type::kComplex64;
    return Code::kOk;
  }
  if (kHasState && stored == kResource) {
    tensor->is_handle = true;
    return Code::kOk;
  }
  if (stored >= 0 && stored < kKnown) {
    why.add("has the type %, which is not supported", kNames[stored]);
  } else {
    why.add("has the unknown type number %", stored);
  }
  return Code::kUnsupported;
}

TARN_INLINE Code read_shape(const Table& table, StoredTensor* tensor, Text& why) {
  const auto dims = table.vector<int32_t>(TensorField::kShape);
  if (dims.size > kMaxRank) {
    why.add("has rank %, and the limit is %", dims.size, kMaxRank);
    return Code::kUnsupported;
  }
  Shape& shape = tensor->shape;
  bool negative = false;
  for (shape.rank = 0; shape.rank < dims.size; ++shape.rank) {
    shape.dims[shape.rank] = dims[shape.rank];
    negative = negative || dims[shape.rank] < 0;
  }
  if (negative) {
    why.add("has a negative dimension in its shape %", shape);
    return Code::kInvalidModel;
  }
  if (!fits_limit(shape, tensor->type)) {
    why.add("is too large: its shape is %, and the limit is 1 GiB", shape);
    return Code::kUnsupported;
  }
  const auto signature = table.vector<int32_t>(TensorField::kSignature);
  for (int32_t axis = 0; axis < min(signature.size, kMaxRank); ++axis) {
    if (signature[axis] == -1) tensor->free_axes |= 1 << axis;
  }
  return Code::kOk;
}

Code read_kind(const Table& table, StoredTensor* tensor, Text& why) {
  if (table.has(TensorField::kVariable) && table.scalar<uint8_t>(TensorField::kVariable) != 0) {
    tensor->is_variable = true;
    if (!kHasState) {
      why.add("is a variable: add Builtin::kReadVariable to TARN_OPERATORS");
      return Code::kUnsupported;
    }
  }
  // Without messages, it is refused for having no data.
  if (TARN_MESSAGES && table.has(TensorField::kExternalBuffer) &&
      table.scalar<uint32_t>(TensorField::kExternalBuffer) != 0) {
    why.add("has its values in another file: convert the model with its weights inside it");
    return Code::kUnsupported;
  }
  if (!table.has(TensorField::kSparsity)) return Code::kOk;
  why.add("is sparse, and only DENSIFY may read such: convert without EXPERIMENTAL_SPARSITY");
  return Code::kUnsupported;
}

// Converters give the scale 0 to a tensor, or a channel of weights, that has nothing but zeros.
// Whether a computed tensor is such a one is for the operator that writes it to say.
TARN_NOINLINE bool scales_only_zeros(const StoredTensor& tensor, int32_t channel) {
  const int32_t channels = tensor.scales.size;
  if (tensor.quantization().zero_point != 0) return false;
  if (tensor.data == nullptr) return channels == 1;
  const int32_t bytes = stored_bytes(tensor.shape.count(), tensor.type, tensor.packing);
  int32_t run = bytes;
  if (channels > 1) {
    const int32_t axis = tensor.quantized_dimension;
    if (axis < 0 || axis >= tensor.shape.rank || tensor.shape[axis] != channels ||
        tensor.packing != Packing::kNone) {
      return false;
    }
    run = stride_of(tensor.shape, axis) * size_of(tensor.type);
  }
  for (int32_t start = 0; start < bytes; start += channels * run) {
    for (int32_t i = 0; i < run; ++i) {
      if (tensor.data[start + channel * run + i] != 0) return false;
    }
  }
  return true;
}

TARN_INLINE void read_scales(const Table& quantization, StoredTensor* tensor) {
  tensor->scales = quantization.vector<float>(QuantizationField::kScale);
  tensor->zero_points = quantization.vector<int64_t>(QuantizationField::kZeroPoint);
  tensor->quantized_dimension = quantization.scalar<int32_t>(QuantizationField::kDimension);
}

Code read_quantization(const Table& tensor_table, StoredTensor* tensor, Text& why) {
  // Converters leave scales on biases and floats too. Nothing uses those.
  const bool computed_int32 = tensor->type == Type::kInt32 && tensor->data == nullptr;
  if (!is_quantized(tensor->type) && !computed_int32) return Code::kOk;
  const Table table = tensor_table.table(TensorField::kQuantization);
  read_scales(table, tensor);
  if (computed_int32) {
    // Only QUANTIZE gives these a meaning, so odd ones are dropped and not refused.
    if (tensor->scales.size != 1 || !is_valid_scale(tensor->scales[0])) tensor->scales = {};
    return Code::kOk;
  }
  if (table.has(QuantizationField::kDetails)) {
    why.add("is quantised in blocks or by a custom scheme, which is not supported");
    return Code::kUnsupported;
  }
  const int32_t zero_points = tensor->zero_points.size;
  if (zero_points > 1 && zero_points != tensor->scales.size) {
    why.add("has % scales, but % zero points", tensor->scales.size, zero_points);
    return Code::kInvalidModel;
  }
  for (int32_t i = 0; i < tensor->scales.size; ++i) {
    const float scale = tensor->scales[i];
    if (!is_valid_scale(scale) &&
        (bit_cast<int32_t>(scale) != 0 || !scales_only_zeros(*tensor, i))) {
      why.add("has a quantisation scale that is zero, negative or not finite");
      return Code::kInvalidModel;
    }
  }
  const ClampRange range = clamp_range_of(tensor->type);
  for (int32_t i = 0; i < tensor->zero_points.size; ++i) {
    const int64_t zero_point = tensor->zero_points[i];
    if (zero_point < range.low || zero_point > range.high) {
      why.add("has the zero point %, which is outside %", zero_point, tensor->type);
      return Code::kInvalidModel;
    }
  }
  return Code::kOk;
}

}  // namespace

bool fits_limit(const Shape& shape, Type type) {
  int32_t count = shape.count();
  if (count == 0) {
    count = 1;
    for (int32_t axis = 0; axis < shape.rank; ++axis) count *= max(shape[axis], int32_t{1});
  }
  return count >= 0 && count <= kMaxBytes / size_of(type);
}

Status Model::open(const void* data, size_t bytes) {
  const auto* start = static_cast<const uint8_t*>(data);
  if (data == nullptr && bytes > 0) return {Code::kInvalidArgument, "the model pointer is null"};
  if (bytes < 8 || load<uint32_t>(start + 4) != kIdentifier) {
    return {Code::kInvalidModel, TARN_MESSAGES ? describe_wrong_file(start, bytes) : ""};
  }
  if (bytes > static_cast<size_t>(kMaxBytes)) {
    return {Code::kUnsupported, "the model is too large: the limit is 1 GiB"};
  }
  file_ = {start, static_cast<uint32_t>(bytes)};
  const Table root(&file_, 0);
  const auto version = root.scalar<uint32_t>(ModelField::kVersion);
  operator_codes_ = {&file_, root, ModelField::kOperatorCodes};
  buffers_ = {&file_, root, ModelField::kBuffers};
  subgraphs_ = {&file_, root, ModelField::kSubgraphs};
  TARN_TRY(check_bounds());
  if (version != 3) return {Code::kUnsupported, "the model's schema version is not 3"};
  if (subgraph_count() == 0) return {Code::kInvalidModel, "the model has no subgraph"};
  select(0);
  return check_bounds();
}

Subgraph Model::subgraph(int32_t index) {
  const Table graph = subgraphs_[index];
  return {{&file_, graph, GraphField::kTensors},
          {&file_, graph, GraphField::kOperators},
          graph.vector<int32_t>(GraphField::kInputs),
          graph.vector<int32_t>(GraphField::kOutputs)};
}

Tables Model::signatures() { return {&file_, Table(&file_, 0), ModelField::kSignatures}; }

int32_t Model::signature_count() { return min(signatures().size(), kMaxSubgraphs); }

const char* Model::signature_name(int32_t index) {
  return signatures()[index].string(SignatureField::kName);
}

int32_t Model::signature_subgraph(int32_t index) {
  return signatures()[index].scalar<int32_t>(SignatureField::kSubgraph);
}

bool Model::read_signature_port(int32_t signature, bool is_output, int32_t index,
                                SignaturePort* port) {
  const Tables ports(&file_, signatures()[signature],
                     is_output ? SignatureField::kOutputs : SignatureField::kInputs);
  if (!ports.has(index)) return false;
  *port = {ports[index].string(SignaturePortField::kName),
           ports[index].scalar<int32_t>(SignaturePortField::kTensor)};
  return true;
}

Code Model::select_signature(const char* name, int32_t* index, Text& why) {
  const int32_t count = signature_count();
  for (int32_t i = 0; i < count; ++i) {
    if (strcmp(signature_name(i), name) != 0) continue;
    *index = signature_subgraph(i);
    if (subgraphs_.has(*index)) {
      select(*index);
      return Code::kOk;
    }
    why.add("the signature '%' names subgraph %, but the model has %", name, *index,
            subgraph_count());
    return Code::kInvalidModel;
  }
  why.add("the model has no signature '%': it has %", name, count == 0 ? "none" : "");
  for (int32_t i = 0; i < count; ++i) {
    why.add(i == 0 ? "'%'" : ", '%'", signature_name(i));
  }
  return Code::kInvalidArgument;
}

Status Model::check_bounds() const { return file_.damaged ? kOutOfBounds : Status{}; }

TARN_INLINE Code Model::read_buffer(const Table& table, Vector<uint8_t>* bytes, Text& why) {
  const auto index = table.scalar<uint32_t>(TensorField::kBuffer);
  if (index == 0 && buffers_.size() == 0) return Code::kOk;
  if (!buffers_.has(index)) {
    why.add("names buffer %, but the model has %", index, buffers_.size());
    return Code::kInvalidModel;
  }
  const Table buffer = buffers_[static_cast<int32_t>(index)];
  *bytes = buffer.vector<uint8_t>(BufferField::kData);
  if (bytes->size == 0) *bytes = buffer.bytes_after_tables(BufferField::kOffset);
  return Code::kOk;
}

bool Model::has_metadata(const char* name) {
  enum : int32_t { kName };
  // Each faulty tensor asks, so a file can't make the list as long as it likes.
  constexpr int32_t kMaxEntries = 64;
  const Tables entries(&file_, Table(&file_, 0), ModelField::kMetadata);
  for (int32_t i = 0; i < min(entries.size(), kMaxEntries); ++i) {
    if (strcmp(entries[i].string(kName), name) == 0) return true;
  }
  return false;
}

Code Model::read_data(const Table& table, StoredTensor* tensor, Text& why) {
  Vector<uint8_t> bytes;
  const Code code = read_buffer(table, &bytes, why);
  if (bytes.size == 0) return code;
  const int32_t needed = stored_bytes(tensor->shape.count(), tensor->type, tensor->packing);
  if (TARN_MESSAGES && bytes.size < needed && has_metadata("COMPRESSION_METADATA")) {
    why.add(
        "is compressed in TFLM's older way, by COMPRESSION_METADATA: use the model from before, "
        "or compress it with DECODE operators");
    return Code::kUnsupported;
  }
  if (bytes.size < needed) {
    why.add("needs % bytes for its shape %, but its buffer has %", needed, tensor->shape,
            bytes.size);
    return Code::kInvalidModel;
  }
  tensor->data = bytes.data;
  return Code::kOk;
}

Code Model::read_tensor(int32_t index, StoredTensor* tensor, Text& why) {
  if (!selected_.tensors.has(index)) {
    why.add("tensor index % is out of range: the model has % tensors", index, tensor_count());
    return Code::kInvalidModel;
  }
  const Table table = selected_.tensors[index];
  tensor->name = table.string(TensorField::kName);

  char cause_buffer[160];
  Text cause(cause_buffer, sizeof cause_buffer);
  Code code = read_kind(table, tensor, cause);
  if (code == Code::kOk) code = read_type(table.scalar<int8_t>(TensorField::kType), tensor, cause);
  if (code == Code::kOk) code = read_shape(table, tensor, cause);
  // As in TFLM, whatever a variable's buffer holds is ignored.
  const bool may_have_data = !kHasState || !(tensor->is_variable || tensor->is_handle);
  if (code == Code::kOk && may_have_data) code = read_data(table, tensor, cause);
  if (code == Code::kOk) code = read_quantization(table, tensor, cause);
  if (code != Code::kOk) why.add("tensor % '%' %", index, tensor->name, cause.c_str());
  return code;
}

void Model::read_stored_scales(int32_t index, StoredTensor* tensor) {
  read_scales(selected_.tensors[index].table(TensorField::kQuantization), tensor);
}

Code Model::read_sparse_tensor(int32_t index, SparseTensor* tensor, Text& why) {
  enum : int32_t { kOrder, kBlockedAxes, kLevels };
  if (!selected_.tensors.has(index) || !selected_.tensors[index].has(TensorField::kSparsity)) {
    why.add("its input, tensor %, is no sparse constant", index);
    return Code::kInvalidModel;
  }
  const Table table = selected_.tensors[index];
  const Table sparsity = table.table(TensorField::kSparsity);
  tensor->name = table.string(TensorField::kName);
  tensor->order = sparsity.vector<int32_t>(kOrder);
  tensor->blocked_axes = sparsity.vector<int32_t>(kBlockedAxes);
  tensor->levels = {&file_, sparsity, kLevels};

  char cause_buffer[160];
  Text cause(cause_buffer, sizeof cause_buffer);
  Code code = read_type(table.scalar<int8_t>(TensorField::kType), tensor, cause);
  if (code == Code::kOk) code = read_shape(table, tensor, cause);
  if (code == Code::kOk) code = read_buffer(table, &tensor->values, cause);
  if (code != Code::kOk) why.add("tensor % '%' %", index, tensor->name, cause.c_str());
  return code;
}

Code Model::read_operator(int32_t index, StoredOperator* op, Text& why) const {
  const Table table = selected_.operators[index];
  op->inputs = table.vector<int32_t>(OperatorField::kInputs);
  op->outputs = table.vector<int32_t>(OperatorField::kOutputs);
  op->options_type = table.scalar<uint8_t>(OperatorField::kOptionsType);
  op->options = table.table(OperatorField::kOptions);
  if (has_operator(Builtin::kStablehloReduceWindow, Builtin::kStablehloComposite) &&
      op->options_type == 0 && table.has(OperatorField::kSecondOptions)) {
    const int32_t type =
        StoredOperator::kSecondOptions + table.scalar<uint8_t>(OperatorField::kSecondOptionsType);
    op->options_type = static_cast<uint8_t>(min<int32_t>(type, UINT8_MAX));
    op->options = table.table(OperatorField::kSecondOptions);
  }
  const auto code_index = table.scalar<uint32_t>(OperatorField::kCodeIndex);
  if (!operator_codes_.has(code_index)) {
    why.add("its opcode index is %, but the model has % operator codes", code_index,
            operator_codes_.size());
    return Code::kInvalidModel;
  }
  // Old files have only the one-byte code, and new ones hold it at 127 for larger codes.
  const Table code = operator_codes_[static_cast<int32_t>(code_index)];
  op->code = max<int32_t>(code.scalar<int8_t>(CodeField::kSmallCode),
                          code.scalar<int32_t>(CodeField::kCode));
  if (op->is_custom()) {
    op->custom_name = code.string(CodeField::kCustomName);
    op->custom_options = table.vector<uint8_t>(OperatorField::kCustomOptions);
    if (kHasState && op->custom_options.size == 0) {
      op->custom_options = table.bytes_after_tables(OperatorField::kLargeCustomOptions);
    }
  }
  return Code::kOk;
}

}  // namespace tarn
