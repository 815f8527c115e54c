#include "formats/wav.h"

#include <algorithm>

#include "formats/fields.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

// libsndfile takes a sample's width from its bits, and not from the room that it has in a frame, so
// it misreads 20 bits in 4 bytes. It also insists on every byte of an extensible format's GUID.
std::string plain_format(ByteSpan chunk) {
  constexpr uint32_t kExtensible = 0xFFFE;
  constexpr uint32_t kKnown[] = {1, 2, 3, 6, 7, 17};  // PCM, floats, A-law, mu-law and two ADPCMs.
  if (chunk.size() < 16) refuse("the WAV file is cut short in its header");
  const bool is_extensible = field_at(chunk, 0, 2) == kExtensible;
  const uint32_t encoding = field_at(chunk, is_extensible ? 24 : 0, 2);
  if (std::count(std::begin(kKnown), std::end(kKnown), encoding) == 0) {
    refuse("the WAV file is compressed (format {}): save it as PCM", encoding);
  }
  const uint32_t channels = field_at(chunk, 2, 2);
  check_sound_format(channels, field_at(chunk, 4, 4));

  std::string format(chunk.substr(0, chunk.size() / 2 * 2));
  format.replace(0, 2, little_endian(encoding, 2));
  if (encoding != 1 && encoding != 3) return format;
  const uint32_t frame_bytes = field_at(chunk, 12, 2);
  const uint32_t bits = 8 * (frame_bytes / channels);
  if (frame_bytes % channels != 0 || bits == 0 || bits > 64 || bits < field_at(chunk, 14, 2)) {
    refuse("the WAV header is damaged: it has {} of {} bits in a frame of {}",
           counted(channels, "channel"), field_at(chunk, 14, 2), counted(frame_bytes, "byte"));
  }
  return format.substr(0, 14) + little_endian(bits, 2);
}

// A program that writes to a pipe can't go back to fill in the size, and leaves a mark instead.
bool is_unknown_size(uint32_t bytes) { return bytes == 0 || bytes >= 0x7FFF0000; }

// The samples among `rest`, which is all that follows the header of a data chunk of `bytes`.
ByteSpan samples_in(ByteSpan file, ByteSpan rest, uint32_t bytes, Notes& notes) {
  const uint64_t stated_end = uint64_t{field_at(file, 4, 4)} + 8;
  // An empty chunk may be followed by others, which the whole file's size then counts.
  if (bytes == 0 && stated_end == file.size()) return {};
  if (is_unknown_size(bytes)) {
    // RF64 always leaves the mark, and has the size in its first chunk.
    const uint32_t rf64_bytes = file.substr(12, 4) == "ds64" ? field_at(file, 28, 4) : 0;
    if (is_unknown_size(rf64_bytes)) return rest;
    if (rf64_bytes > rest.size()) {
      notes.push_back(fmt::format("cut short at {} of its {} bytes", rest.size(), rf64_bytes));
    }
    return rest.substr(0, rf64_bytes);
  }
  if (bytes > rest.size()) {
    refuse("the WAV file is cut short: it has {} of its {} bytes of sound", rest.size(), bytes);
  }
  // They may be a tag, or the sound that a recorder wrote after it last updated the header.
  const uint64_t extra = std::min<uint64_t>(
      rest.size() - bytes, file.size() - std::min<uint64_t>(stated_end, file.size()));
  if (extra > 1) notes.push_back(fmt::format("without {} bytes past its stated end", extra));
  return rest.substr(0, bytes);
}

}  // namespace

bool is_wav(ByteSpan file) {
  return (starts_with(file, "RIFF") || starts_with(file, "RF64")) && file.size() >= 12 &&
         file.substr(8, 4) == "WAVE";
}

PlainWav plain_wav(ByteSpan file, Notes& notes) {
  std::string format;
  for (ByteSpan rest = file.substr(12); rest.size() >= 8;) {
    const ByteSpan name = rest.substr(0, 4);
    const uint32_t bytes = field_at(rest, 4, 4);
    rest.remove_prefix(8);
    if (name == "fmt ") format = plain_format(rest.substr(0, bytes));
    if (name == "data") {
      if (format.empty()) refuse("the WAV file is damaged: it has no format before its samples");
      const ByteSpan data = samples_in(file, rest, bytes, notes);
      const std::string chunks = "WAVEfmt " + little_endian(format.size(), 4) + format + "data" +
                                 little_endian(data.size(), 4);
      return {"RIFF" + little_endian(chunks.size() + data.size(), 4) + chunks, data};
    }
    rest.remove_prefix(std::min<uint64_t>(uint64_t{bytes} + bytes % 2, rest.size()));
  }
  refuse("the WAV file is cut short before its samples");
}

}  // namespace tarn::cli
