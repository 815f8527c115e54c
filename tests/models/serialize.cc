// Writes a ModelFile with the flatbuffers library, which Tarn's reader doesn't use.
#include <flatbuffers/flatbuffers.h>

#include <algorithm>

#include "models/model_file.h"

namespace tarn::test {
namespace {

using Offset = flatbuffers::Offset<void>;

// A null offset leaves the field out.
using Field = std::variant<int8_t, int32_t, float, Offset>;
const Offset kOmitted;

class Writer {
 public:
  Bytes write(const ModelFile& file) {
    const Offset buffers = tables(file.buffers);
    const Offset codes = tables(file.codes);
    const Offset signatures = file.signatures.empty() ? kOmitted : tables(file.signatures);
    std::vector<Offset> subgraphs;
    if (file.has_subgraph) subgraphs.push_back(table_of(file));
    for (const FileSubgraph& other : file.others) subgraphs.push_back(table_of(other));
    builder_.Finish(table({static_cast<int32_t>(file.version), codes, vector(subgraphs),
                           /*description=*/kOmitted, buffers, /*metadata_buffer=*/kOmitted,
                           /*metadata=*/kOmitted, signatures}),
                    "TFL3");
    return {builder_.GetBufferPointer(), builder_.GetBufferPointer() + builder_.GetSize()};
  }

 private:
  // Zeros are left out, as the converter does. The only fields here with another default are the
  // dilations.
  Offset table(const std::vector<Field>& fields, bool keep_zeros = false) {
    builder_.ForceDefaults(keep_zeros);
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (size_t index = 0; index < fields.size(); ++index) {
      const flatbuffers::voffset_t slot = flatbuffers::FieldIndexToOffset(index);
      std::visit([&](auto value) { add(slot, value); }, fields[index]);
    }
    return {builder_.EndTable(start)};
  }

  void add(flatbuffers::voffset_t slot, Offset value) { builder_.AddOffset(slot, value); }
  template <class Number>
  void add(flatbuffers::voffset_t slot, Number value) {
    builder_.AddElement<Number>(slot, value, 0);
  }

  template <class T>
  Offset vector(const std::vector<T>& values) {
    return builder_.CreateVector(values).Union();
  }

  template <class Stored>
  Offset vector_as(const std::vector<int32_t>& values) {
    return vector(std::vector<Stored>(values.begin(), values.end()));
  }

  template <class T>
  Offset tables(const std::vector<T>& items) {
    std::vector<Offset> offsets;
    offsets.reserve(items.size());
    for (const T& item : items) offsets.push_back(table_of(item));
    return vector(offsets);
  }

  template <class Number>
  Field field_of(Number value) {
    return value;
  }
  static Field field_of(std::monostate /*absent*/) { return kOmitted; }
  Field field_of(const std::vector<int32_t>& values) { return vector(values); }
  Field field_of(const std::string& value) { return text(value); }

  Offset text(const std::string& value) {
    return value.empty() ? kOmitted : builder_.CreateString(value).Union();
  }

  Offset table_of(const FileSubgraph& graph) {
    return table({tables(graph.tensors), vector(graph.inputs), vector(graph.outputs),
                  tables(graph.operators)});
  }

  Offset table_of(const FileSignature& signature) {
    return table({/*inputs=*/kOmitted, /*outputs=*/kOmitted, text(signature.name),
                  /*tag=*/kOmitted, signature.subgraph});
  }

  Offset table_of(const Bytes& buffer) {
    return table({buffer.empty() ? kOmitted : vector(buffer)});
  }

  Offset table_of(const FileOperatorCode& code) {
    const auto old_code = static_cast<int8_t>(std::min(code.builtin, 127));
    return table({old_code, text(code.custom_name), /*version=*/1, code.builtin});
  }

  Offset table_of(const FileIndices& indices) {
    if (indices.type == FileIndices::kUint8) return table({vector_as<uint8_t>(indices.values)});
    if (indices.type == FileIndices::kUint16) return table({vector_as<uint16_t>(indices.values)});
    return indices.type == 0 ? kOmitted : table({vector(indices.values)});
  }

  Offset table_of(const FileSparseLevel& level) {
    return table({level.format, level.dense_size, level.starts.type, table_of(level.starts),
                  level.coordinates.type, table_of(level.coordinates)});
  }

  Offset table_of(const FileSparsity& sparsity) {
    return table({vector(sparsity.order), vector(sparsity.blocked_axes), tables(sparsity.levels)});
  }

  Offset table_of(const FileTensor& tensor) {
    const Offset quantization =
        tensor.scales.empty() ? kOmitted
                              : table({/*min=*/kOmitted, /*max=*/kOmitted, vector(tensor.scales),
                                       vector(tensor.zero_points), /*details_type=*/kOmitted,
                                       /*details=*/kOmitted, tensor.quantized_dimension});
    return table({vector(tensor.shape), tensor.type, static_cast<int32_t>(tensor.buffer),
                  text(tensor.name), quantization, static_cast<int8_t>(tensor.is_variable),
                  tensor.sparsity ? table_of(*tensor.sparsity) : kOmitted,
                  tensor.signature.empty() ? kOmitted : vector(tensor.signature)});
  }

  Offset table_of(const FileOperator& op) {
    const bool is_second = op.options_type >= kSecondOptions;
    std::vector<Field> fields;
    fields.reserve(op.options.size());
    for (const FileOption& option : op.options) {
      const auto* const list = std::get_if<std::vector<int32_t>>(&option);
      fields.push_back(
          is_second && list != nullptr
              ? vector_as<int64_t>(*list)
              : std::visit([this](const auto& value) { return this->field_of(value); }, option));
    }
    const bool has_zero_word = std::count(op.options.begin(), op.options.end(), FileOption(0)) > 0;
    const Offset options = op.options_type == 0 ? kOmitted : table(fields, has_zero_word);
    std::vector<Field> all{static_cast<int32_t>(op.code_index), vector(op.inputs),
                           vector(op.outputs)};
    all.resize(13, kOmitted);
    all[is_second ? 11 : 3] =
        static_cast<int8_t>(op.options_type - (is_second ? kSecondOptions : 0));
    all[is_second ? 12 : 4] = options;
    if (!op.custom_options.empty()) all[5] = vector(op.custom_options);
    return table(all);
  }

  flatbuffers::FlatBufferBuilder builder_;
};

}  // namespace

Bytes serialize(const ModelFile& file) { return Writer().write(file); }

}  // namespace tarn::test
