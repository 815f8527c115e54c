#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/recording_micro_allocator.h"

namespace tflite {
namespace {

// Where `bytes` go in the room, or null.
uint8_t* fit(const tarn::Memory& room, size_t bytes, size_t alignment) {
  const size_t gap = -reinterpret_cast<uintptr_t>(room.data) & (alignment - 1);
  const bool fits = room.data != nullptr && gap <= room.bytes && bytes <= room.bytes - gap;
  return fits ? static_cast<uint8_t*>(room.data) + gap : nullptr;
}

}  // namespace

template <class Allocator>
Allocator* MicroAllocator::create_in(uint8_t* arena, size_t bytes) {
  uint8_t* const place = fit({arena, bytes}, sizeof(Allocator), alignof(Allocator));
  if (place == nullptr) {
    MicroPrintf("Tarn: the allocator's arena is null, or has no room");
    return nullptr;
  }
  auto* const allocator = reinterpret_cast<Allocator*>(place);
  allocator->arena_ = arena;
  allocator->bytes_ = bytes;
  allocator->used_bytes_ = place + sizeof(Allocator) - arena;
  return allocator;
}

MicroAllocator* MicroAllocator::Create(uint8_t* arena, size_t bytes) {
  return create_in<MicroAllocator>(arena, bytes);
}

void* MicroAllocator::AllocatePersistentBuffer(size_t bytes) {
  uint8_t* const buffer = fit(rest(), bytes, 16);
  if (buffer != nullptr) used_bytes_ = buffer + bytes - arena_;
  return buffer;
}

RecordingMicroAllocator* RecordingMicroAllocator::Create(uint8_t* arena, size_t bytes) {
  return create_in<RecordingMicroAllocator>(arena, bytes);
}

void RecordingMicroAllocator::PrintAllocations() const {
  MicroPrintf("Tarn: %lu of the arena's %lu bytes are used",
              static_cast<unsigned long>(used_bytes_), static_cast<unsigned long>(bytes_));
}

}  // namespace tflite
