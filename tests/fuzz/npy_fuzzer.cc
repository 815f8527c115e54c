#include "formats/npy.h"
#include "fuzz/conversions.h"

namespace tarn::fuzz {
namespace {

void try_array(cli::ByteSpan file) {
  const cli::Array array = cli::parse_npy(file);
  size_t count = 1;
  for (const int64_t dim : array.dims) count *= dim;
  require(array.values().size() == count, "an array has the elements of its shape");

  cli::InputOptions options;
  convert(cli::from_array, file, {2, 3}, options);
  convert(cli::from_array, file, {1, count}, options);
  options.meaning = cli::Meaning::kStored;
  convert(cli::from_array, file, {1, count}, options);
  options.meaning = cli::Meaning::kReal;
  options.pixel_range = {-1, 1};
  convert(cli::from_array, file, {1, count}, options);
}

}  // namespace
}  // namespace tarn::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tarn::fuzz;
  allow_refusal([&] { try_array(span_of(data, size)); });
  return 0;
}
