// A .tflite file as plain fields, which a test may set to anything before writing it.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "support/guarded_buffer.h"

namespace tarn::test {

struct FileIndices {
  enum : int8_t { kInt32 = 1, kUint16, kUint8 };
  int8_t type = 0;  // What the values are stored as.
  std::vector<int32_t> values;
};

struct FileSparseLevel {
  int8_t format = 0;  // 0: dense.
  int32_t dense_size = 0;
  FileIndices starts;
  FileIndices coordinates;
};

struct FileSparsity {
  std::vector<int32_t> order;
  std::vector<int32_t> blocked_axes;
  std::vector<FileSparseLevel> levels;
};

struct FileTensor {
  std::string name;
  int8_t type = 0;
  std::vector<int32_t> shape;
  std::vector<int32_t> signature;
  uint32_t buffer = 0;
  std::vector<float> scales;
  std::vector<int64_t> zero_points;
  int32_t quantized_dimension = 0;
  bool is_variable = false;
  std::optional<FileSparsity> sparsity = {};
};

// A monostate is left out of its table.
using FileOption =
    std::variant<std::monostate, int8_t, int32_t, float, std::vector<int32_t>, std::string>;

// The format has two unions of options. The second's types count from this, and its lists are
// stored as int64.
constexpr uint8_t kSecondOptions = 200;

struct FileOperator {
  uint32_t code_index = 0;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
  uint8_t options_type = 0;         // 0: it has none.
  std::vector<FileOption> options;  // The table's fields, in order.
  Bytes custom_options = {};
};

struct FileOperatorCode {
  int32_t builtin = 0;
  std::string custom_name = {};
};

struct FileSubgraph {
  std::vector<FileTensor> tensors;
  std::vector<FileOperator> operators;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
};

struct FileSignature {
  std::string name;
  int32_t subgraph = 0;
};

// It is its own first subgraph.
struct ModelFile : FileSubgraph {
  uint32_t version = 3;
  bool has_subgraph = true;
  std::vector<FileOperatorCode> codes;
  std::vector<Bytes> buffers;
  std::vector<FileSubgraph> others;
  std::vector<FileSignature> signatures;
};

Bytes serialize(const ModelFile& file);

// As much as can be read of any bytes. Empty if they have no subgraph.
std::optional<ModelFile> parse(const uint8_t* data, size_t size);

}  // namespace tarn::test
