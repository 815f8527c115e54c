// Reads a file back into a ModelFile, leaving out whatever that has no field for.
#include "models/model_file.h"
#include "tarn/compiler/tflite/flatbuffer.h"

namespace tarn::test {
namespace {

// Tables can share their vectors, so a small file could otherwise unfold into gigabytes.
constexpr int32_t kMaxSubgraphs = 12;
constexpr int32_t kMaxTables = 200;
constexpr int32_t kMaxElements = 1 << 14;

template <class T>
std::vector<T> list_of(const Table& table, int32_t field) {
  const Vector<T> stored = table.vector<T>(field);
  std::vector<T> list(std::min(stored.size, kMaxElements));
  for (size_t i = 0; i < list.size(); ++i) list[i] = stored[static_cast<int32_t>(i)];
  return list;
}

template <class Item>
std::vector<Item> each(const Tables& tables, Item (*read)(const Table&)) {
  std::vector<Item> items(std::min(tables.size(), kMaxTables));
  for (size_t i = 0; i < items.size(); ++i) items[i] = read(tables[static_cast<int32_t>(i)]);
  return items;
}

Bytes buffer_of(const Table& table) { return list_of<uint8_t>(table, 0); }

FileOperatorCode code_of(const Table& table) {
  return {std::max<int32_t>(table.scalar<int8_t>(0), table.scalar<int32_t>(3)), table.string(1)};
}

FileTensor tensor_of(const Table& table) {
  const Table quantization = table.table(4);
  return {"",
          table.scalar<int8_t>(1),
          list_of<int32_t>(table, 0),
          list_of<int32_t>(table, 7),
          table.scalar<uint32_t>(2),
          list_of<float>(quantization, 2),
          list_of<int64_t>(quantization, 3),
          quantization.scalar<int32_t>(6),
          table.scalar<uint8_t>(5) != 0};
}

// Every number is taken as a word, whatever its type. A reader of a byte sees the word's first.
FileOperator operator_of(const Table& table) {
  constexpr int32_t kMaxOptions = 7;
  constexpr uint8_t kReshapeOptions = 17;
  constexpr uint8_t kSqueezeOptions = 30;
  constexpr uint8_t kHandleOptions = 111;
  FileOperator op{
      table.scalar<uint32_t>(0), list_of<int32_t>(table, 1),           list_of<int32_t>(table, 2),
      table.scalar<uint8_t>(3),  std::vector<FileOption>(kMaxOptions), list_of<uint8_t>(table, 5)};
  const Table options = table.table(4);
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
  return op;
}

}  // namespace

std::optional<ModelFile> parse(const uint8_t* data, size_t size) {
  if (size < 8) return {};
  File bytes{data, static_cast<uint32_t>(size)};
  const Table root(&bytes, 0);
  const Tables graphs(&bytes, root, 2);
  if (graphs.size() == 0) return {};
  const auto subgraph_of = [&](const Table& graph) {
    return FileSubgraph{each({&bytes, graph, 0}, tensor_of), each({&bytes, graph, 3}, operator_of),
                        list_of<int32_t>(graph, 1), list_of<int32_t>(graph, 2)};
  };
  ModelFile file;
  static_cast<FileSubgraph&>(file) = subgraph_of(graphs[0]);
  file.codes = each({&bytes, root, 1}, code_of);
  file.buffers = each({&bytes, root, 4}, buffer_of);
  for (int32_t i = 1; i < std::min(graphs.size(), kMaxSubgraphs); ++i) {
    file.others.push_back(subgraph_of(graphs[i]));
  }
  return file;
}

}  // namespace tarn::test
