#include "formats/sound.h"
#include "fuzz/conversions.h"

namespace tarn::fuzz {
namespace {

void try_sound(cli::ByteSpan file) {
  cli::Notes notes;
  const cli::Sound sound = cli::parse_sound(file, notes);
  require(sound.frames() > 0 && sound.frames() * sound.channels == sound.samples.size(),
          "a sound has whole frames");

  cli::InputOptions options;
  convert(cli::from_sound, file, {1, sound.frames(), sound.channels}, options);
  options.offset = 1;
  convert(cli::from_sound, file, {sound.channels, 5}, options);
  options.sample_rate = 16000;
  options.sample_range = {-100, 100};
  convert(cli::from_sound, file, {1, 8}, options);
}

}  // namespace
}  // namespace tarn::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tarn::fuzz;
  allow_refusal([&] { try_sound(span_of(data, size)); });
  return 0;
}
