// Arrays and tables as inputs.
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/npy.h"
#include "inputs/converters.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

// `unclear` describes the values if they could be stored elements as well as real numbers.
Bytes from_values(const std::vector<double>& values, const std::string& unclear,
                  const Conversion& c) {
  if (!is_rescaled(c.tensor)) return from_real_values(c.tensor, values, c.notes);
  if (c.options.meaning == Meaning::kStored) return from_stored_values(c.tensor.type, values);
  if (!c.options.meaning && !unclear.empty()) {
    const auto [low, high] = real_range(c.tensor);
    refuse(
        "{} could be real numbers to quantise for {}, whose range is {:.4g} to {:.4g}, or its "
        "stored elements: give --values real or --values stored",
        unclear, describe(c.tensor), low, high);
  }
  c.notes.push_back(fmt::format("quantised with scale {:g} and zero point {}",
                                c.tensor.quantization.scale, c.tensor.quantization.zero_point));
  return from_real_values(c.tensor, values, c.notes);
}

// A missing batch axis or a flat list changes nothing, but any other shape would mix elements up.
void check_shape(const Array& array, const TensorInfo& tensor) {
  const std::vector<int64_t> got = without_ones(array.dims);
  const std::vector<int64_t> wanted = without_ones(dims_of(tensor.shape));
  if (got == wanted || got == std::vector<int64_t>{tensor.shape.count()}) return;
  const char* advice = "";
  if (std::is_permutation(got.begin(), got.end(), wanted.begin(), wanted.end())) {
    advice = ": transpose it, since its axes are in another order";
  } else if (!got.empty() && std::equal(got.begin() + 1, got.end(), wanted.begin(), wanted.end())) {
    advice = ": to run a batch, save one file for each sample, and give their folder";
  }
  refuse("expected {}, but got {} {}{}", describe(tensor), array.type, describe(array.dims),
         advice);
}

// Whether rows of this length keep the tensor's axes apart.
bool suits_rows_of(size_t columns, const TensorInfo& tensor) {
  const std::vector<int64_t> dims = without_ones(dims_of(tensor.shape));
  if (dims.size() <= 1) return tensor.shape.count() % columns == 0;
  size_t length = 1;
  for (auto dim = dims.rbegin(); dim != dims.rend(); ++dim) {
    length *= *dim;
    if (length == columns) return true;
  }
  return false;
}

// As pandas heads columns that have no names.
bool begins_with_column_numbers(const Sheet& sheet) {
  for (size_t i = 0; i < sheet.columns; ++i) {
    if (sheet.values[i] != static_cast<double>(i)) return false;
  }
  return sheet.columns > 1 && sheet.names.empty();
}

std::string describe_rows(const Sheet& sheet, size_t first, size_t rows) {
  constexpr size_t kMaxNames = 12;
  std::string text =
      fmt::format("{} of {}", counted(rows, "row"), counted(sheet.columns, "number"));
  if (!sheet.names.empty() && sheet.names.size() <= kMaxNames) {
    text += fmt::format(" ({})", fmt::join(sheet.names, ", "));
  }
  text += rows == 1 ? fmt::format(" on line {}", sheet.lines[first])
                    : fmt::format(" on lines {} to {}", sheet.lines[first],
                                  sheet.lines[first + rows - 1]);
  if (!sheet.left_out.empty())
    text += fmt::format(", without {}", fmt::join(sheet.left_out, " or "));
  return text;
}

std::string advice_for(const Sheet& sheet, const Conversion& c) {
  const auto count = static_cast<size_t>(c.tensor.shape.count());
  if (sheet.may_be_one_column && sheet.rows() >= count) {
    return ": if those are decimal commas, give --decimal-mark comma";
  }
  if (sheet.values.size() == count && !c.options.offset) {
    return ": a row must hold the input's last axis, so transpose the table";
  }
  if (sheet.columns == 0 || sheet.values.size() <= count) return "";
  if (!suits_rows_of(sheet.columns, c.tensor) || (!c.options.offset && count % sheet.rows() == 0 &&
                                                  sheet.columns > 1 && sheet.columns != count)) {
    return ": choose among the columns with --columns";
  }
  return fmt::format(": choose the first row with --offset, from 0 to {}",
                     sheet.rows() - count / sheet.columns);
}

// The first of the rows that fill the tensor.
size_t first_row(const Sheet& sheet, const Conversion& c) {
  const auto count = static_cast<size_t>(c.tensor.shape.count());
  const bool suits = count != 0 && suits_rows_of(sheet.columns, c.tensor);
  if (c.options.offset) {
    if (suits && *c.options.offset + count / sheet.columns <= sheet.rows())
      return *c.options.offset;
  } else if (suits || sheet.columns == 1) {
    if (sheet.values.size() == count) return 0;
    if (sheet.values.size() == count + sheet.columns && begins_with_column_numbers(sheet)) return 1;
  }
  refuse("expected {} for {}, but got {}{}", counted(count, "number"), describe(c.tensor),
         describe_rows(sheet, 0, sheet.rows()), advice_for(sheet, c));
}

Bytes elements_of(Array array, const Conversion& c) {
  if (c.options.pixel_range && array.type == "uint8" && holds_reals(c.tensor)) {
    const auto [black, white] = *c.options.pixel_range;
    std::vector<double> values = array.values();
    for (double& value : values) value = black + (white - black) * value / 255;
    c.notes.push_back(fmt::format("uint8 as pixels from {} to {}", black, white));
    return from_real_values(c.tensor, values, c.notes);
  }
  if (array.type == name_of(c.tensor.type) &&
      (c.options.meaning != Meaning::kReal || !is_rescaled(c.tensor))) {
    return std::move(array.data);
  }
  c.notes.push_back(fmt::format("{} as {}", array.type, name_of(c.tensor.type)));
  return from_values(array.values(), array.kind == 'f' ? "" : array.type + " values", c);
}

Bytes elements_of(const Sheet& sheet, size_t first, size_t rows, const Conversion& c) {
  const auto begin = sheet.values.begin() + first * sheet.columns;
  const std::vector<double> values(begin, begin + rows * sheet.columns);
  c.notes.push_back(describe_rows(sheet, first, rows));

  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const auto [low, high] = stored_range(c.tensor.type);
  const bool unclear = sheet.whole_numbers && *least >= low && *most <= high;
  return from_values(values,
                     unclear ? fmt::format("whole numbers from {} to {}", *least, *most) : "", c);
}

Steps cut_rows(const Bytes& elements, size_t columns, const Conversion& c) {
  const size_t rows = c.tensor.shape.count() / columns;
  return cut(elements, columns * size_of(c.tensor.type),
             {c.options.offset.value_or(0), rows, c.options.hop.value_or(rows)}, "row", c.notes);
}

}  // namespace

Bytes from_array(ByteSpan file, const Conversion& c) {
  Array array = parse_npy(file);
  check_shape(array, c.tensor);
  return elements_of(std::move(array), c);
}

Bytes from_sheet(ByteSpan file, const Conversion& c) {
  const Sheet sheet = parse_csv(file, c.options.csv);
  const size_t first = first_row(sheet, c);
  return elements_of(sheet, first, c.tensor.shape.count() / sheet.columns, c);
}

// Its first axis is time. What follows is a whole input, or the input's last axes.
Steps steps_from_array(ByteSpan file, const Conversion& c) {
  Array array = parse_npy(file);
  const std::vector<int64_t> wanted = without_ones(dims_of(c.tensor.shape));
  const std::vector<int64_t> row =
      array.dims.empty() ? array.dims : without_ones({array.dims.begin() + 1, array.dims.end()});
  const bool suits = row.empty() ? wanted.size() <= 1
                                 : row.size() <= wanted.size() &&
                                       std::equal(row.rbegin(), row.rend(), wanted.rbegin());
  if (array.dims.empty() || !suits) {
    refuse("expected an axis of steps and then {}, but got {} {}", describe(c.tensor), array.type,
           describe(array.dims));
  }
  size_t columns = 1;
  for (const int64_t dim : row) columns *= dim;
  return cut_rows(elements_of(std::move(array), c), columns, c);
}

Steps steps_from_sheet(ByteSpan file, const Conversion& c) {
  const Sheet sheet = parse_csv(file, c.options.csv);
  if (!suits_rows_of(sheet.columns, c.tensor) && sheet.columns != 1) {
    refuse(
        "expected rows that hold the last axes of {}, but got {}: choose among the columns with "
        "--columns",
        describe(c.tensor), describe_rows(sheet, 0, sheet.rows()));
  }
  const size_t first = sheet.rows() > 1 && begins_with_column_numbers(sheet) ? 1 : 0;
  return cut_rows(elements_of(sheet, first, sheet.rows() - first, c), sheet.columns, c);
}

}  // namespace tarn::cli
