// Reads a file back into a ModelFile, leaving out whatever that has no field for.
#include "models/model_file.h"
#include "tarn/compiler/tflite/flatbuffer.h"

namespace tarn::test {
namespace {

// Tables can share their vectors, so a small file could otherwise unfold into gigabytes.
constexpr int32_t kMaxSubgraphs = 12;
constexpr int32_t kMaxTables = 200;
constexpr int32_t kMaxLevels = 10;
constexpr int32_t kMaxElements = 1 << 14;

template <class T>
std::vector<T> list_of(const Table& table, int32_t field) {
  const Vector<T> stored = table.vector<T>(field);
  std::vector<T> list(std::min(stored.size, kMaxElements));
  for (size_t i = 0; i < list.size(); ++i) list[i] = stored[static_cast<int32_t>(i)];
  return list;
}

template <class Stored>
std::vector<int32_t> int32s_of(const Table& table, int32_t field) {
  const std::vector<Stored> list = list_of<Stored>(table, field);
  return {list.begin(), list.end()};
}

template <class Read>
auto each(const Tables& tables, Read read, int32_t max_count = kMaxTables) {
  std::vector<decltype(read(Table{}))> items(std::min(tables.size(), max_count));
  for (size_t i = 0; i < items.size(); ++i) items[i] = read(tables[static_cast<int32_t>(i)]);
  return items;
}

Bytes buffer_of(const Table& table) { return list_of<uint8_t>(table, 0); }

FileOperatorCode code_of(const Table& table) {
  return {std::max<int32_t>(table.scalar<int8_t>(0), table.scalar<int32_t>(3)), table.string(1)};
}

FileSignature signature_of(const Table& table) {
  return {table.string(2), table.scalar<int32_t>(4)};
}

// A union is a field for its type, and then one for its table.
FileIndices indices_of(const Table& level, int32_t type_field) {
  const auto type = level.scalar<int8_t>(type_field);
  const Table table = level.table(type_field + 1);
  if (type == FileIndices::kUint8) return {type, int32s_of<uint8_t>(table, 0)};
  if (type == FileIndices::kUint16) return {type, int32s_of<uint16_t>(table, 0)};
  return {type, list_of<int32_t>(table, 0)};
}

FileSparseLevel level_of(const Table& table) {
  return {table.scalar<int8_t>(0), table.scalar<int32_t>(1), indices_of(table, 2),
          indices_of(table, 4)};
}

std::optional<FileSparsity> sparsity_of(File* file, const Table& table) {
  if (!table.present()) return {};
  return FileSparsity{list_of<int32_t>(table, 0), list_of<int32_t>(table, 1),
                      each({file, table, 2}, level_of, kMaxLevels)};
}

FileTensor tensor_of(File* file, const Table& table) {
  const Table quantization = table.table(4);
  return {"",
          table.scalar<int8_t>(1),
          list_of<int32_t>(table, 0),
          list_of<int32_t>(table, 7),
          table.scalar<uint32_t>(2),
          list_of<float>(quantization, 2),
          list_of<int64_t>(quantization, 3),
          quantization.scalar<int32_t>(6),
          table.scalar<uint8_t>(5) != 0,
          sparsity_of(file, table.table(6))};
}

// Every number is taken as a word, whatever its type. A reader of a byte sees the word's first.
FileOperator operator_of(const Table& table) {
  constexpr int32_t kMaxOptions = 8;
  constexpr uint8_t kReshapeOptions = 17;
  constexpr uint8_t kSqueezeOptions = 30;
  constexpr uint8_t kHandleOptions = 111;
  constexpr uint8_t kReduceWindowOptions = kSecondOptions + 13;
  FileOperator op{
      table.scalar<uint32_t>(0), list_of<int32_t>(table, 1),           list_of<int32_t>(table, 2),
      table.scalar<uint8_t>(3),  std::vector<FileOption>(kMaxOptions), list_of<uint8_t>(table, 5)};
  const bool is_second = op.options_type == 0 && table.has(12);
  if (is_second) op.options_type = kSecondOptions + table.scalar<uint8_t>(11);
  const Table options = table.table(is_second ? 12 : 4);
  if (op.options_type == kReshapeOptions || op.options_type == kSqueezeOptions) {
    op.options = {list_of<int32_t>(options, 0)};
    return op;
  }
  if (op.options_type == kHandleOptions) {
    op.options = {std::string(options.string(0)), std::string(options.string(1))};
    return op;
  }
  for (int32_t field = 0; field < kMaxOptions; ++field) {
    if (options.has(field)) op.options[field] = options.scalar<int32_t>(field);
  }
  if (op.options_type == kReduceWindowOptions) {
    for (int32_t field = 0; field < 5; ++field)
      op.options[field] = int32s_of<int64_t>(options, field);
  }
  return op;
}

}  // namespace

std::optional<ModelFile> parse(const uint8_t* data, size_t size) {
  if (size < 8) return {};
  File bytes{data, static_cast<uint32_t>(size)};
  const Table root(&bytes, 0);
  const Tables graphs(&bytes, root, 2);
  if (graphs.size() == 0) return {};
  const auto tensor = [&](const Table& table) { return tensor_of(&bytes, table); };
  const auto subgraph_of = [&](const Table& graph) {
    return FileSubgraph{each({&bytes, graph, 0}, tensor), each({&bytes, graph, 3}, operator_of),
                        list_of<int32_t>(graph, 1), list_of<int32_t>(graph, 2)};
  };
  ModelFile file;
  static_cast<FileSubgraph&>(file) = subgraph_of(graphs[0]);
  file.codes = each({&bytes, root, 1}, code_of);
  file.buffers = each({&bytes, root, 4}, buffer_of);
  file.signatures = each({&bytes, root, 7}, signature_of, kMaxSubgraphs);
  for (int32_t i = 1; i < std::min(graphs.size(), kMaxSubgraphs); ++i) {
    file.others.push_back(subgraph_of(graphs[i]));
  }
  return file;
}

}  // namespace tarn::test
