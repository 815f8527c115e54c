#include "inputs.h"

#include <algorithm>
#include <filesystem>
#include <random>

#include "files.h"
#include "npy.h"
#include "values.h"

namespace tarn::cli {
namespace {

std::vector<int64_t> without_ones(std::vector<int64_t> dims) {
  dims.erase(std::remove(dims.begin(), dims.end(), 1), dims.end());
  return dims;
}

Bytes from_npy(const Bytes& file, const TensorInfo& tensor) {
  Array array;
  try {
    array = parse_npy(file);
  } catch (const Refusal& refusal) {
    refuse("expected {}, but {}", describe(tensor), refusal.what());
  }
  // A missing batch axis changes nothing, but any other shape would mix the elements up.
  if (array.type != name_of(tensor.type) ||
      without_ones(array.dims) != without_ones(dims_of(tensor.shape))) {
    refuse("expected {}, but got {} {}", describe(tensor), array.type, describe(array.dims));
  }
  return std::move(array.data);
}

bool has_raw_extension(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<uint8_t>(c)));
  return extension == ".bin" || extension == ".raw";
}

Bytes convert(Bytes file, bool raw, const TensorInfo& tensor, std::optional<PixelRange> range) {
  // Raw data can begin with anything, so its name and size decide before any signature.
  if (raw && file.size() == tensor.bytes) return file;
  if (is_npy(file)) return from_npy(file, tensor);
  if (raw) {
    refuse("expected {} bytes for {}, but got {}", tensor.bytes, describe(tensor), file.size());
  }
  if (is_picture(file)) return picture_to_tensor(file, tensor, range);
  refuse("expected {} as .npy, raw .bin, PNG or JPEG, but the file is {}", describe(tensor),
         file.empty() ? "empty" : "none of these");
}

// Plain integers stay 0, since they may be axes or indices.
Bytes random_input(const TensorInfo& tensor, std::mt19937& random) {
  Bytes data(tensor.bytes);
  if (tensor.type != Type::kFloat32 && !is_quantized(tensor.type)) return data;
  const auto [low, high] = is_quantized(tensor.type) ? real_range(tensor) : std::pair{-1.0, 1.0};
  std::uniform_real_distribution<double> value(low, high);
  for (int32_t i = 0; i < tensor.shape.count(); ++i) {
    set_real_value(tensor, data.data(), i, value(random));
  }
  return data;
}

}  // namespace

Bytes read_input(const std::string& path, size_t index, const TensorInfo& tensor,
                 std::optional<PixelRange> pixel_range) {
  Bytes file = read_file(path, fmt::format("input {} ({})", index, describe(tensor)));
  try {
    return convert(std::move(file), has_raw_extension(path), tensor, pixel_range);
  } catch (const Refusal& refusal) {
    refuse("input {} '{}': {}", index, path, refusal.what());
  }
}

std::vector<Bytes> random_inputs(const std::vector<TensorInfo>& tensors) {
  std::mt19937 random(1);
  std::vector<Bytes> inputs;
  inputs.reserve(tensors.size());
  for (const TensorInfo& tensor : tensors) inputs.push_back(random_input(tensor, random));
  return inputs;
}

}  // namespace tarn::cli
