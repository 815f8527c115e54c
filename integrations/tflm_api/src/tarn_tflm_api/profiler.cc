#include <string.h>

#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_profiler.h"
#include "tensorflow/lite/micro/micro_time.h"

namespace tflite {
namespace {

// uint32_t is a different type on different cores, and small printfs know no PRIu32.
unsigned long number(uint32_t value) { return value; }

}  // namespace

uint32_t TicksToMs(int32_t ticks) {
  const uint32_t rate = ticks_per_second();
  return rate == 0 ? 0
                   : static_cast<uint32_t>(uint64_t{static_cast<uint32_t>(ticks)} * 1000 / rate);
}

uint32_t MicroProfiler::BeginEvent(const char* tag) {
  events_[event_count_ % kMaxEvents] = {tag, GetCurrentTimeTicks()};
  return event_count_++;
}

void MicroProfiler::EndEvent(uint32_t handle) {
  const uint32_t now = GetCurrentTimeTicks();
  if (handle < first_kept() || handle >= event_count_) return;
  Time& event = events_[handle % kMaxEvents];
  event.ticks = now - event.ticks;
  total_ticks_ += event.ticks;
  add_to_tag(event);
}

void MicroProfiler::add_to_tag(const Time& event) {
  uint32_t row = 0;
  while (row < tag_count_ && strcmp(tags_[row].tag, event.tag) != 0) ++row;
  if (row == kMaxTags) {
    tags_[--row].tag = "others";
  } else if (row == tag_count_) {
    tags_[tag_count_++] = {event.tag, 0};
  }
  tags_[row].ticks += event.ticks;
}

void MicroProfiler::ClearEvents() {
  event_count_ = 0;
  tag_count_ = 0;
  total_ticks_ = 0;
}

// Scripts read these tables, so they have TFLM's columns.

void MicroProfiler::LogTicksPerTagCsv() const {
  MicroPrintf("\"Unique Tag\",\"Total ticks across all events with that tag.\"");
  for (uint32_t row = 0; row < tag_count_; ++row) {
    MicroPrintf("%s, %lu", tags_[row].tag, number(tags_[row].ticks));
  }
  MicroPrintf("\"total number of ticks\", %lu", number(total_ticks_));
}

void MicroProfiler::Log() const {
  for (uint32_t i = first_kept(); i < event_count_; ++i) {
    const Time& event = events_[i % kMaxEvents];
    MicroPrintf("%s took %lu ticks (%lu ms).", event.tag, number(event.ticks),
                number(TicksToMs(static_cast<int32_t>(event.ticks))));
  }
}

void MicroProfiler::LogCsv() const {
  MicroPrintf("\"Event\",\"Tag\",\"Ticks\"");
  for (uint32_t i = first_kept(); i < event_count_; ++i) {
    const Time& event = events_[i % kMaxEvents];
    MicroPrintf("%lu,%s,%lu", number(i), event.tag, number(event.ticks));
  }
}

}  // namespace tflite
