// The profiler that logs through MicroPrintf, by the clock of micro_time.h.
#pragma once

#include "tensorflow/lite/micro/micro_profiler_interface.h"

namespace tflite {

class MicroProfiler : public MicroProfilerInterface {
 public:
  // A tag must last as long as the profiler.
  uint32_t BeginEvent(const char* tag) override;
  void EndEvent(uint32_t handle) override;
  void ClearEvents();

  // These cover every event.
  uint32_t GetTotalTicks() const { return total_ticks_; }
  void LogTicksPerTagCsv() const;

  // These list the latest kMaxEvents.
  void Log() const;
  void LogCsv() const;

 private:
  static constexpr uint32_t kMaxEvents = 1024;
  static constexpr uint32_t kMaxTags = 64;

  struct Time {
    const char* tag;
    uint32_t ticks;  // For an event that has yet to end, when it began.
  };

  uint32_t first_kept() const { return event_count_ > kMaxEvents ? event_count_ - kMaxEvents : 0; }
  void add_to_tag(const Time& event);

  // Initial values would give a static profiler a copy in flash.
  Time events_[kMaxEvents];
  Time tags_[kMaxTags];
  uint32_t event_count_ = 0;
  uint32_t tag_count_ = 0;
  uint32_t total_ticks_ = 0;
};

// Times its own scope.
class ScopedMicroProfiler {
 public:
  ScopedMicroProfiler(const char* tag, MicroProfilerInterface* profiler)
      : profiler_(profiler), handle_(profiler == nullptr ? 0 : profiler->BeginEvent(tag)) {}
  ScopedMicroProfiler(const ScopedMicroProfiler&) = delete;
  ScopedMicroProfiler& operator=(const ScopedMicroProfiler&) = delete;
  ~ScopedMicroProfiler() {
    if (profiler_ != nullptr) profiler_->EndEvent(handle_);
  }

 private:
  MicroProfilerInterface* profiler_;
  uint32_t handle_;
};

}  // namespace tflite
