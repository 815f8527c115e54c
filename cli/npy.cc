#include "npy.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string_view>

namespace tarn::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// The header is a Python dictionary. Gives what follows the key's colon.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  const size_t start =
      colon == std::string_view::npos ? colon : header.find_first_not_of(' ', colon + 1);
  if (start == std::string_view::npos) refuse("the .npy header is damaged: it has no '{}'", key);
  return header.substr(start);
}

std::vector<int64_t> parse_dims(std::string_view tuple) {
  const size_t end = tuple.find(')');
  if (tuple[0] != '(' || end == std::string_view::npos)
    refuse("the .npy header's shape is damaged");
  std::vector<int64_t> dims;
  for (size_t at = 1; (at = tuple.find_first_not_of(", L", at)) < end;) {
    int64_t dim = -1;
    const auto parsed = std::from_chars(tuple.data() + at, tuple.data() + end, dim);
    if (parsed.ec != std::errc{} || dim < 0) refuse("the .npy header's shape is damaged");
    dims.push_back(dim);
    at = parsed.ptr - tuple.data();
  }
  return dims;
}

struct Element {
  std::string name;
  size_t bytes = 0;
  bool big_endian = false;
};

// From a quoted description such as '<f4'.
Element parse_element(std::string_view text) {
  Element element;
  const size_t kind =
      text.size() < 5 ? std::string_view::npos : std::string_view("fiub").find(text[2]);
  if (kind != std::string_view::npos) {
    std::from_chars(text.data() + 3, text.data() + text.size(), element.bytes);
  }
  if (element.bytes == 0 || element.bytes > 16) {
    refuse("the .npy file holds {}, which are not plain numbers",
           printable(std::string(text.substr(0, text.find(',')))));
  }
  constexpr const char* kKinds[] = {"float", "int", "uint"};
  element.name = kind == 3 ? "bool" : fmt::format("{}{}", kKinds[kind], 8 * element.bytes);
  element.big_endian = text[1] == '>';
  return element;
}

Bytes from_fortran_order(const Bytes& data, const std::vector<int64_t>& dims,
                         size_t element_bytes) {
  Bytes result(data.size());
  for (size_t from = 0; from < data.size() / element_bytes; ++from) {
    size_t to = 0;
    size_t rest = from;
    for (const int64_t dim : dims) {
      to = to * dim + rest % dim;
      rest /= dim;
    }
    std::memcpy(&result[to * element_bytes], &data[from * element_bytes], element_bytes);
  }
  return result;
}

}  // namespace

bool is_npy(const Bytes& file) {
  return file.size() >= kMagic.size() &&
         std::memcmp(file.data(), kMagic.data(), kMagic.size()) == 0;
}

Array parse_npy(const Bytes& file) {
  if (file.size() < 12) refuse("the .npy file is cut short in its header");
  const size_t length_bytes = file[6] == 1 ? 2 : 4;
  uint32_t header_bytes = 0;
  std::memcpy(&header_bytes, &file[8], length_bytes);
  const size_t start = 8 + length_bytes + size_t{header_bytes};
  if (start > file.size()) refuse("the .npy file is cut short in its header");
  const std::string_view header(reinterpret_cast<const char*>(file.data()) + 8 + length_bytes,
                                header_bytes);

  const Element element = parse_element(value_of(header, "descr"));
  Array array{element.name, parse_dims(value_of(header, "shape")), {}};
  size_t bytes = element.bytes;
  for (const int64_t dim : array.dims) {
    if (__builtin_mul_overflow(bytes, static_cast<size_t>(dim), &bytes)) bytes = SIZE_MAX;
  }
  if (bytes > file.size() - start) {
    refuse("the .npy file is cut short: it has {} bytes for {} {}", file.size() - start, array.type,
           describe(array.dims));
  }
  array.data.assign(file.data() + start, file.data() + start + bytes);
  for (size_t at = 0; at < bytes && element.big_endian; at += element.bytes) {
    std::reverse(&array.data[at], &array.data[at] + element.bytes);
  }
  if (value_of(header, "fortran_order")[0] == 'T') {
    array.data = from_fortran_order(array.data, array.dims, element.bytes);
  }
  return array;
}

Bytes format_npy(const OutputTensor& tensor) {
  constexpr const char* kDescriptions[] = {"<f4", "|i1", "|u1", "<i2", "<i4", "<i8", "|b1"};
  constexpr size_t kPreambleBytes = 10;
  constexpr size_t kAlignment = 64;
  std::string dims;
  for (const int64_t dim : dims_of(tensor.shape)) dims += fmt::format("{}, ", dim);
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}",
                                   kDescriptions[static_cast<int>(tensor.type)], dims);
  header.append(kAlignment - 1 - (kPreambleBytes + header.size()) % kAlignment, ' ') += '\n';

  Bytes file(kMagic.begin(), kMagic.end());
  file.insert(file.end(), {1, 0, static_cast<uint8_t>(header.size()),
                           static_cast<uint8_t>(header.size() >> 8)});
  file.insert(file.end(), header.begin(), header.end());
  const auto* data = static_cast<const uint8_t*>(tensor.data);
  file.insert(file.end(), data, data + tensor.bytes);
  return file;
}

}  // namespace tarn::cli
