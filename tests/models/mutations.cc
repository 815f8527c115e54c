#include "models/mutations.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

namespace tarn::test {
namespace {

// The format's numbers for its types.
enum : int8_t { kFloat32, kFloat16, kInt32, kUint8, kInt64, kBool = 6, kInt16, kInt8 = 9 };
enum : int8_t { kUint64 = 12, kResource, kUint32 = 15, kInt4 = 17 };

int8_t any_type(Random& random) {
  return random.pick<int8_t>({kFloat32, kFloat16, kInt32, kUint8, kInt64, kBool, kInt16, kInt8,
                              kInt8, kInt4, kUint32, kUint64, kResource});
}

size_t bytes_of(int8_t type) {
  if (type == kInt64 || type == kUint64) return 8;
  if (type == kFloat32 || type == kInt32 || type == kUint32) return 4;
  return type == kFloat16 || type == kInt16 ? 2 : 1;
}

float awkward_float(Random& random) {
  if (random.one_in(2)) return std::ldexp(random.one_in(2) ? 1.0F : 1.7F, random.between(-45, 45));
  return random.pick<float>(
      {0, -1, FLT_TRUE_MIN, FLT_MIN, 1e-30F, 1e-20F, 1e20F, 1e30F, FLT_MAX, INFINITY, NAN});
}

template <class T>
T& any_of(std::vector<T>& items, Random& random) {
  if (items.empty()) items.emplace_back();
  return items[random.between64(0, items.size() - 1)];
}

template <class T>
void insert_or_erase(std::vector<T>& items, const T& item, Random& random) {
  if (items.empty() || random.one_in(2)) {
    items.insert(items.begin() + random.between64(0, items.size()), item);
  } else {
    items.erase(items.begin() + random.between64(0, items.size() - 1));
  }
}

void change_list(std::vector<int32_t>& list, Random& random) {
  if (random.one_in(3)) return insert_or_erase(list, awkward_number(random), random);
  any_of(list, random) = awkward_number(random);
}

bool has_tensor(const ModelFile& file, int32_t index) {
  return index >= 0 && static_cast<size_t>(index) < file.tensors.size();
}

Bytes* data_of(ModelFile& file, const FileTensor& tensor) {
  const bool has = tensor.buffer < file.buffers.size() && !file.buffers[tensor.buffer].empty();
  return has ? &file.buffers[tensor.buffer] : nullptr;
}

int32_t any_index(const ModelFile& file, Random& random) {
  const auto count = static_cast<int>(file.tensors.size());
  return random.one_in(8) ? random.pick({-1, -2, count}) : random.between(0, count - 1);
}

// Sizes that are equal usually have to stay so.
void replace_size(ModelFile& file, int32_t from, int32_t to) {
  for (FileTensor& tensor : file.tensors) {
    std::replace(tensor.shape.begin(), tensor.shape.end(), from, to);
  }
}

void replace_type(ModelFile& file, int8_t from, int8_t to) {
  for (FileTensor& tensor : file.tensors) {
    if (tensor.type == from) tensor.type = to;
  }
}

// In place of `size`, it gives the tensor about 1 GiB, or as many elements.
int32_t near_the_limit(const FileTensor& tensor, int32_t size, Random& random) {
  double room = 0x1p30 * std::max(size, 1) / random.pick({1, 1, 2, 3, 4, 8, 17});
  for (const int32_t each : tensor.shape) room /= std::max(each, 1);
  return static_cast<int32_t>(room);
}

void change_shape(ModelFile& file, FileTensor& tensor, Random& random) {
  if (random.one_in(5)) return insert_or_erase(tensor.shape, random.between(1, 2), random);
  if (random.one_in(8)) any_of(tensor.shape, random) = 0;
  int32_t& size = any_of(tensor.shape, random);
  const int32_t other = random.pick({random.spread_between(1, 300), awkward_number(random),
                                     near_the_limit(tensor, size, random)});
  if (random.one_in(2)) return replace_size(file, size, other);
  size = other;
}

void change_quantization(FileTensor& tensor, Random& random) {
  if (random.one_in(2)) {
    any_of(tensor.scales, random) = awkward_float(random);
  } else if (!random.one_in(4)) {
    any_of(tensor.zero_points, random) = random.pick({-32768, -128, -1, 0, 1, 127, 255, 32767});
  } else {
    tensor.scales.resize(random.between(0, 2), 0.01F);
    tensor.zero_points.resize(random.between(0, 2));
    tensor.quantized_dimension = random.between(-1, 4);
  }
}

void change_values(Bytes& data, int8_t type, Random& random) {
  const size_t bytes = bytes_of(type);
  if (data.size() < bytes) return;
  const int64_t whole = int64_t{awkward_number(random)} * (random.one_in(8) ? 1LL << 32 : 1);
  const float real = awkward_float(random);
  const bool all = random.one_in(4);
  const size_t first = all ? 0 : random.between64(0, data.size() / bytes - 1) * bytes;
  for (size_t at = first; at + bytes <= (all ? data.size() : first + bytes); at += bytes) {
    std::memcpy(&data[at], type == kFloat32 ? static_cast<const void*>(&real) : &whole, bytes);
  }
}

void change_sparsity(FileSparsity& sparsity, Random& random) {
  FileSparseLevel& level = any_of(sparsity.levels, random);
  FileIndices& indices = random.one_in(2) ? level.starts : level.coordinates;
  const int kind = random.between(0, 9);
  if (kind < 3) {
    change_list(indices.values, random);
  } else if (kind < 5) {
    indices.type = static_cast<int8_t>(random.between(0, 4));
  } else if (kind == 5) {
    change_list(random.one_in(2) ? sparsity.order : sparsity.blocked_axes, random);
  } else if (kind == 6) {
    std::swap(any_of(sparsity.order, random), any_of(sparsity.order, random));
  } else if (kind == 7) {
    level.dense_size = awkward_number(random);
  } else if (kind == 8) {
    level.format = level.format == 0 ? 1 : 0;
  } else {
    insert_or_erase(sparsity.levels, level, random);
  }
}

// From a constant to an input of the model, or back.
void change_role(ModelFile& file, int32_t index, Random& random) {
  FileTensor& tensor = file.tensors[index];
  const auto listed = std::find(file.inputs.begin(), file.inputs.end(), index);
  if (listed == file.inputs.end()) {
    tensor.buffer = 0;
    file.inputs.push_back(index);
    return;
  }
  file.inputs.erase(listed);
  tensor.buffer = file.buffers.size();
  file.buffers.emplace_back(random.between(1, 4), random.between(0, 1));
}

void change_tensor(ModelFile& file, Random& random) {
  FileTensor& tensor = any_of(file.tensors, random);
  if (tensor.sparsity && !random.one_in(4)) return change_sparsity(*tensor.sparsity, random);
  Bytes* const data = data_of(file, tensor);
  const int kind = random.between(0, 9);
  if (kind < 4 && data != nullptr) {
    change_values(*data, tensor.type, random);
  } else if (kind < 5) {
    change_shape(file, tensor, random);
  } else if (kind < 8) {
    change_quantization(tensor, random);
  } else if (kind == 9 && random.one_in(3)) {
    tensor.is_variable = !tensor.is_variable;
  } else if (kind == 9) {
    change_role(file, static_cast<int32_t>(&tensor - file.tensors.data()), random);
  } else if (random.one_in(2)) {
    replace_type(file, tensor.type, any_type(random));
  } else {
    tensor.type = any_type(random);
  }
}

void change_option(FileOption& option, Random& random) {
  if (auto* const list = std::get_if<std::vector<int32_t>>(&option)) {
    change_list(*list, random);
  } else if (auto* const name = std::get_if<std::string>(&option)) {
    *name = random.pick({"", "v0", "v1", "rows"});
  } else if (random.one_in(8)) {
    option = awkward_float(random);
  } else {
    option = random.one_in(2) ? random.between(0, 3) : awkward_number(random);
  }
}

// They are a struct of words or a FlexBuffer map, whose values are aligned and follow its keys.
void change_custom_options(Bytes& options, Random& random) {
  if (random.one_in(16)) return options.resize(random.between64(0, options.size() - 1));
  const size_t width = options.size() < 4 || random.one_in(2) ? 1 : 4;
  const auto count = static_cast<int>(options.size() / width);
  const int32_t whole = awkward_number(random);
  const float real = awkward_float(random);
  std::memcpy(&options[(count - random.spread_between(1, count)) * width],
              width == 4 && random.one_in(4) ? static_cast<const void*>(&real) : &whole, width);
}

// The copy reads another tensor, and its result is one more of the model's.
void repeat_operator(ModelFile& file, FileOperator op, Random& random) {
  const int32_t source = any_of(file.outputs, random);
  if (!op.inputs.empty()) op.inputs[0] = source;
  if (random.one_in(2)) file.outputs.clear();
  for (int32_t& output : op.outputs) {
    if (!has_tensor(file, output) || file.tensors.size() > 200) continue;
    file.tensors.push_back(FileTensor(file.tensors[output]));
    file.outputs.push_back(output = static_cast<int32_t>(file.tensors.size() - 1));
  }
  file.operators.push_back(std::move(op));
}

void change_operator(ModelFile& file, Random& random) {
  constexpr int kLastCode = 160;
  FileOperator& op = any_of(file.operators, random);
  std::vector<int32_t>& indices =
      *random.pick({&op.inputs, &op.inputs, &op.outputs, &file.inputs, &file.outputs});
  const int kind = random.between(0, 9);
  if (kind < 5 && !op.custom_options.empty()) {
    change_custom_options(op.custom_options, random);
  } else if (kind < 5) {
    change_option(any_of(op.options, random), random);
  } else if (kind == 5) {
    any_of(indices, random) = any_index(file, random);
  } else if (kind == 6) {
    insert_or_erase(indices, any_index(file, random), random);
  } else if (kind == 7) {
    any_of(file.codes, random).builtin = random.between(0, kLastCode);
    if (random.one_in(2)) op.options_type = 0;
  } else {
    repeat_operator(file, op, random);
  }
}

void mend(ModelFile& file) {
  constexpr double kMaxDataBytes = 8192;
  for (FileTensor& tensor : file.tensors) {
    const auto axis = static_cast<size_t>(tensor.quantized_dimension);
    const bool quantized = tensor.type == kInt8 || tensor.type == kUint8 || tensor.type == kInt16;
    if (tensor.scales.empty() && quantized) tensor.scales = {0.02F};
    if (tensor.scales.size() > 1 && axis < tensor.shape.size()) {
      tensor.scales.resize(std::clamp(tensor.shape[axis], 1, 500), 0.01F);
    }
    tensor.zero_points.resize(tensor.scales.size());

    if (tensor.sparsity) continue;
    auto bytes = static_cast<double>(bytes_of(tensor.type));
    for (const int32_t size : tensor.shape) bytes *= size;
    Bytes* const data = data_of(file, tensor);
    while (data != nullptr && bytes <= kMaxDataBytes && static_cast<double>(data->size()) < bytes) {
      data->push_back(uint8_t{(*data)[data->size() / 8]});
    }
  }
  for (const FileOperator& op : file.operators) {
    for (const int32_t output : op.outputs) {
      if (has_tensor(file, output)) file.tensors[output].signature = {-1};
    }
  }
}

}  // namespace

int32_t awkward_number(Random& random) {
  if (random.one_in(2)) return random.between(-2, 12);
  if (random.one_in(2)) return (1 << random.between(4, 30)) + random.between(-1, 1);
  return random.pick({0, -128, -32768, 32767, 46341, 65535, 1 << 28, (1 << 30) - 1, 1 << 30,
                      INT32_MAX - 3, INT32_MAX, INT32_MIN});
}

void mutate(ModelFile& file, Random& random) {
  // The changes are to the first subgraph, so now and then another stands in for it.
  FileSubgraph& first = file;
  FileSubgraph& changed =
      file.others.empty() || random.one_in(2) ? first : any_of(file.others, random);
  if (&changed != &first) std::swap(first, changed);
  if (file.tensors.empty()) file.tensors.emplace_back();
  for (int changes = random.spread_between(1, 3); changes > 0; --changes) {
    (random.one_in(3) ? change_operator : change_tensor)(file, random);
  }
  if (!random.one_in(8)) mend(file);
  if (&changed != &first) std::swap(first, changed);
  // It may name any subgraph, such as a loop's body, or one that isn't there.
  if (!file.others.empty() && random.one_in(8)) {
    file.signatures = {{"any", random.between(-1, static_cast<int>(file.others.size()) + 1)}};
  }
}

void graft(ModelFile& front, ModelFile back, Random& random) {
  if (!back.others.empty()) return;
  const int32_t joint = any_of(front.outputs, random);
  const int32_t replaced = back.inputs.empty() ? -1 : back.inputs[0];
  if (!has_tensor(front, joint) || !has_tensor(back, replaced)) return;
  const FileTensor given = front.tensors[joint];
  const FileTensor wanted = back.tensors[replaced];
  replace_type(back, wanted.type, given.type);
  if (!given.shape.empty() && !wanted.shape.empty() && wanted.shape.back() != 1) {
    replace_size(back, wanted.shape.back(), given.shape.back());
  }

  const auto first = static_cast<int32_t>(front.tensors.size());
  const auto renumbered = [&](int32_t index) {
    return index == replaced ? joint : has_tensor(back, index) ? first + index : index;
  };
  for (FileTensor tensor : back.tensors) {
    if (tensor.buffer != 0) tensor.buffer += front.buffers.size();
    front.tensors.push_back(std::move(tensor));
  }
  for (FileOperator& op : back.operators) {
    op.code_index += front.codes.size();
    for (int32_t& index : op.inputs) index = renumbered(index);
    for (int32_t& index : op.outputs) index = renumbered(index);
    front.operators.push_back(op);
  }
  front.buffers.insert(front.buffers.end(), back.buffers.begin(), back.buffers.end());
  front.codes.insert(front.codes.end(), back.codes.begin(), back.codes.end());
  // A joint that is no output can be a line buffer.
  if (!random.one_in(4)) front.outputs.clear();
  for (const int32_t index : back.outputs) front.outputs.push_back(renumbered(index));
  for (const int32_t index : back.inputs) {
    if (index != replaced) front.inputs.push_back(renumbered(index));
  }
  mend(front);
}

}  // namespace tarn::test
