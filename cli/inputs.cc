#include "inputs.h"

#include <algorithm>
#include <filesystem>

#include "files.h"
#include "npy.h"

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

}  // namespace tarn::cli
