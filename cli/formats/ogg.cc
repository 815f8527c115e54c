#include "formats/ogg.h"

#include <ogg/ogg.h>

#include <memory>

#include "support/text.h"

namespace tarn::cli {
namespace {

void check_codec(ByteSpan first_packet) {
  if (starts_with(first_packet, "\1vorbis") || starts_with(first_packet, "OpusHead")) return;
  refuse("the Ogg file holds neither Vorbis nor Opus: save the sound as .wav or .flac");
}

}  // namespace

bool is_ogg(ByteSpan file) { return starts_with(file, "OggS"); }

void check_ogg_pages(ByteSpan file, Notes& notes) {
  ogg_sync_state reader;
  ogg_sync_init(&reader);
  const std::unique_ptr<ogg_sync_state, int (*)(ogg_sync_state*)> owner(&reader, ogg_sync_clear);
  char* const buffer = ogg_sync_buffer(&reader, file.size());
  if (buffer == nullptr) throw std::bad_alloc();
  ogg_sync_wrote(&reader, file.copy(buffer, file.size()));

  bool has_ended = false;
  long last_number = 0;
  for (size_t at = 0; at < file.size();) {
    if (has_ended && !is_ogg(file.substr(at))) return;  // Padding, or a tag.
    ogg_page page;
    const long bytes = ogg_sync_pageseek(&reader, &page);
    if (bytes == 0) refuse("the Ogg file is cut short in its page at byte {}", at);
    if (bytes < 0) refuse("the Ogg file is damaged in its page at byte {}", at);
    if (at == 0)
      check_codec({reinterpret_cast<const char*>(page.body), static_cast<size_t>(page.body_len)});
    if (at != 0 && ogg_page_bos(&page) != 0) {
      refuse("the Ogg file has more than one stream: save the sound as one");
    }
    if (at != 0 && ogg_page_pageno(&page) != last_number + 1) {
      refuse("the Ogg file is damaged: a page is missing at byte {}", at);
    }
    last_number = ogg_page_pageno(&page);
    has_ended = ogg_page_eos(&page) != 0;
    at += bytes;
  }
  // Some recorders never mark it.
  if (!has_ended) notes.emplace_back("perhaps cut short, since its end isn't marked");
}

}  // namespace tarn::cli
