#include "formats/sound.h"

#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "formats/fields.h"
#include "formats/ogg.h"
#include "formats/wav.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr int64_t kMaxChannels = 64;
constexpr sf_count_t kMaxSamples = 100'000'000;

// What libsndfile reads: one span and then another, so that a new header needs no copy of the rest.
struct MemoryFile {
  ByteSpan head;
  ByteSpan body;
  sf_count_t position = 0;

  static MemoryFile& of(void* self) { return *static_cast<MemoryFile*>(self); }
  static sf_count_t size(void* self) { return of(self).head.size() + of(self).body.size(); }
  static sf_count_t tell(void* self) { return of(self).position; }

  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    offset += whence == SEEK_CUR ? tell(self) : whence == SEEK_END ? size(self) : 0;
    return offset < 0 ? -1 : of(self).position = offset;
  }

  static sf_count_t read(void* to, sf_count_t wanted, void* self) {
    size_t skipped = tell(self);
    size_t got = 0;
    for (const ByteSpan part : {of(self).head, of(self).body}) {
      const size_t first = std::min(skipped, part.size());
      got += part.copy(static_cast<char*>(to) + got, wanted - got, first);
      skipped -= first;
    }
    of(self).position += got;
    return got;
  }
};

// Some programs put an ID3 tag before a FLAC file. Its size is in four bytes of seven bits.
ByteSpan without_id3_tag(ByteSpan file) {
  if (!starts_with(file, "ID3")) return file;
  size_t bytes = 0;
  for (size_t at = 6; at < 10; ++at) bytes = bytes << 7 | field_at(file, at, 1);
  return file.substr(std::min(10 + bytes, file.size()));
}

bool is_flac(ByteSpan file) { return starts_with(without_id3_tag(file), "fLaC"); }

// libsndfile stops without a word at the end of the first of two files that were joined. A stream
// starts with its mark and the header of a block of 34 bytes, which may be flagged as the last.
void check_one_flac_stream(ByteSpan file) {
  for (const ByteSpan start : {ByteSpan("fLaC\0\0\0\x22", 8), ByteSpan("fLaC\x80\0\0\x22", 8)}) {
    if (file.find(start, 1) == ByteSpan::npos) continue;
    refuse("the FLAC file has more than one stream: save the sound as one");
  }
}

Sound decode(MemoryFile file, std::string_view kind, Notes& notes) {
  SF_VIRTUAL_IO access{MemoryFile::size, MemoryFile::seek, MemoryFile::read, nullptr,
                       MemoryFile::tell};
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> decoder(
      sf_open_virtual(&access, SFM_READ, &info, &file), sf_close);
  if (decoder == nullptr) {
    refuse("the {} file's header is damaged, cut short, or of a kind that tarn can't read ({})",
           kind, printable(sf_strerror(nullptr)));
  }
  check_sound_format(info.channels, info.samplerate);
  const sf_count_t max_frames = kMaxSamples / info.channels;
  const bool states_length = info.frames != SF_COUNT_MAX;
  if (states_length && info.frames > max_frames) {
    refuse("the {} file has {:.0f} samples, and the limit is {}", kind,
           static_cast<double>(info.frames) * info.channels, kMaxSamples);
  }

  // The stated length may be false, so memory is taken as the samples come.
  constexpr sf_count_t kBlockFrames = 4096;
  Sound sound{static_cast<uint32_t>(info.samplerate), static_cast<size_t>(info.channels), {}};
  sound.samples.reserve(
      std::min<size_t>(std::min(info.frames, max_frames) * info.channels, MemoryFile::size(&file)));
  std::vector<float> block(kBlockFrames * info.channels);
  sf_count_t frames = 0;
  while (frames < info.frames) {
    const sf_count_t got =
        sf_readf_float(decoder.get(), block.data(), std::min(kBlockFrames, info.frames - frames));
    if (sf_error(decoder.get()) != SF_ERR_NO_ERROR) {
      refuse("the {} file is damaged or cut short after {} ({})", kind, counted(frames, "sample"),
             printable(sf_strerror(decoder.get())));
    }
    if (got <= 0) break;
    frames += got;
    if (frames > max_frames) {
      refuse("the {} file has more than the limit of {} samples", kind, kMaxSamples);
    }
    sound.samples.insert(sound.samples.end(), block.begin(), block.begin() + got * info.channels);
  }

  if (states_length && frames < info.frames) {
    refuse("the {} file is cut short: it has {} of its {} samples", kind, frames, info.frames);
  }
  if (frames == 0) refuse("the {} file has no samples", kind);
  if (!states_length) notes.emplace_back("perhaps cut short, since it doesn't state its length");
  for (size_t i = 0; i < sound.samples.size(); ++i) {
    const float sample = sound.samples[i];
    if (!(std::abs(sample) <= 1e30F)) refuse("the {} file's sample {} is {}", kind, i, sample);
  }
  return sound;
}

}  // namespace

void check_sound_format(int64_t channels, int64_t rate) {
  if (channels < 1 || channels > kMaxChannels) {
    refuse("the sound has {} channels, and must have 1 to {}", channels, kMaxChannels);
  }
  if (rate < 1 || rate > kHighestSampleRate) {
    refuse("the sound's rate is {} Hz, and must be 1 to {}", rate, kHighestSampleRate);
  }
}

bool is_sound(ByteSpan file) { return is_wav(file) || is_flac(file) || is_ogg(file); }

Sound parse_sound(ByteSpan file, Notes& notes) {
  if (is_wav(file)) {
    const PlainWav wav = plain_wav(file, notes);
    return decode({wav.header, wav.data}, "WAV", notes);
  }
  if (is_flac(file)) {
    check_one_flac_stream(without_id3_tag(file));
    return decode({{}, without_id3_tag(file)}, "FLAC", notes);
  }
  if (!is_ogg(file)) refuse("the file is not WAV, FLAC or Ogg sound");
  check_ogg_pages(file, notes);
  return decode({{}, file}, "Ogg", notes);
}

}  // namespace tarn::cli
