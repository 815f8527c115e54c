#include <algorithm>
#include <cmath>

#include "formats/csv.h"
#include "formats/labels.h"
#include "fuzz/conversions.h"

namespace tarn::fuzz {
namespace {

void try_sheet(cli::ByteSpan file, cli::InputOptions options) {
  const cli::Sheet sheet = cli::parse_csv(file, options.csv);
  require(sheet.rows() > 0 && sheet.columns > 0, "a sheet has numbers");
  require(sheet.values.size() == sheet.rows() * sheet.columns, "a sheet's rows are whole");
  require(std::all_of(sheet.values.begin(), sheet.values.end(),
                      [](double value) { return std::isfinite(value); }),
          "a sheet's numbers are finite");

  convert(cli::from_sheet, file, {sheet.rows(), sheet.columns}, options);
  if (file.size() % 2 == 0) options.offset = 1;
  convert(cli::from_sheet, file, {2, 3}, options);
}

cli::InputOptions options_for(size_t choice) {
  cli::InputOptions options;
  options.csv.decimal_mark = "\0\0\0.,"[choice % 5];
  if (choice % 3 == 1) options.csv.columns = {"2", "x"};
  return options;
}

}  // namespace
}  // namespace tarn::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tarn::fuzz;
  allow_refusal([&] { try_sheet(span_of(data, size), options_for(size)); });
  // A file of labels shares the syntax.
  allow_refusal([&] { tarn::cli::parse_labels(span_of(data, size)); });
  return 0;
}
