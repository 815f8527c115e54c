#include "formats/npy.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "formats/fields.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxAxes = 64;  // NumPy's own limit.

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
    if (dims.size() > kMaxAxes) refuse("the .npy file has more than {} axes", kMaxAxes);
    at = parsed.ptr - tuple.data();
  }
  return dims;
}

// From a quoted description such as '<f4'.
Array array_of(std::string_view text) {
  Array array;
  const size_t kind =
      text.size() < 5 ? std::string_view::npos : std::string_view("fiub").find(text[2]);
  size_t& bytes = array.element_bytes;
  if (kind != std::string_view::npos) {
    array.kind = text[2];
    std::from_chars(text.data() + 3, text.data() + text.size(), bytes);
  }
  if (kind == std::string_view::npos ||
      (bytes != 2 && bytes != 4 && bytes != 8 && (bytes != 1 || array.kind == 'f'))) {
    refuse("the .npy file holds {}, which are not plain numbers of up to 64 bits",
           printable(text.substr(0, std::min<size_t>(text.find(','), 40))));
  }
  if (array.kind == 'b' && bytes != 1) refuse("the .npy header's type is damaged");
  constexpr const char* kKinds[] = {"float", "int", "uint"};
  array.type = array.kind == 'b' ? "bool" : fmt::format("{}{}", kKinds[kind], 8 * bytes);
  return array;
}

double from_half(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : NAN;
  return bits >> 15 != 0 ? -size : size;
}

template <class T>
double read_as(const uint8_t* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

double value_at(const uint8_t* element, char kind, size_t bytes) {
  if (kind == 'f' && bytes == 4) return read_as<float>(element);
  if (kind == 'f' && bytes == 8) return read_as<double>(element);
  uint64_t bits = 0;
  std::memcpy(&bits, element, bytes);
  if (kind == 'f') return from_half(bits);
  if (kind != 'i') return static_cast<double>(bits);
  const uint64_t sign = uint64_t{1} << (8 * bytes - 1);
  return static_cast<double>(static_cast<int64_t>((bits ^ sign) - sign));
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

std::vector<double> Array::values() const {
  std::vector<double> result(data.size() / element_bytes);
  for (size_t i = 0; i < result.size(); ++i) {
    result[i] = value_at(&data[i * element_bytes], kind, element_bytes);
  }
  return result;
}

bool is_npy(ByteSpan file) { return starts_with(file, kMagic); }

Array parse_npy(ByteSpan file) {
  if (file.size() < 12) refuse("the .npy file is cut short in its header");
  const size_t length_bytes = file[6] == 1 ? 2 : 4;
  const uint32_t header_bytes = field_at(file, 8, length_bytes);
  file.remove_prefix(8 + length_bytes);
  if (header_bytes > file.size()) refuse("the .npy file is cut short in its header");
  const std::string_view header = file.substr(0, header_bytes);
  file.remove_prefix(header_bytes);

  const std::string_view description = value_of(header, "descr");
  Array array = array_of(description);
  array.dims = parse_dims(value_of(header, "shape"));
  uint64_t bytes = array.element_bytes;
  for (const int64_t dim : array.dims) {
    if (__builtin_mul_overflow(bytes, static_cast<uint64_t>(dim), &bytes)) bytes = UINT64_MAX;
  }
  if (bytes > file.size()) {
    refuse("the .npy file is cut short: it has {} bytes for {} {}", file.size(), array.type,
           describe(array.dims));
  }
  array.data = bytes_of(file.substr(0, bytes));
  for (size_t at = 0; at < bytes && description[1] == '>'; at += array.element_bytes) {
    std::reverse(&array.data[at], &array.data[at] + array.element_bytes);
  }
  if (value_of(header, "fortran_order")[0] == 'T') {
    array.data = from_fortran_order(array.data, array.dims, array.element_bytes);
  }
  return array;
}

Bytes format_npy(const TensorInfo& tensor, const Bytes& data) {
  constexpr const char* kDescriptions[] = {"<f4", "|i1", "|u1", "<i2", "<i4",
                                           "<i8", "|b1", "<u4", "<u8"};
  constexpr size_t kPreambleBytes = 10;
  constexpr size_t kAlignment = 64;
  std::string dims;
  for (const int64_t dim : dims_of(tensor.shape)) dims += fmt::format("{}, ", dim);
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}",
                                   kDescriptions[static_cast<int>(tensor.type)], dims);
  header.append(kAlignment - 1 - (kPreambleBytes + header.size()) % kAlignment, ' ') += '\n';

  const std::string version = {1, 0};
  Bytes file = bytes_of(std::string(kMagic) + version + little_endian(header.size(), 2) + header);
  file.insert(file.end(), data.begin(), data.end());
  return file;
}

}  // namespace tarn::cli
