// An arena that several interpreters may share. Each takes a part of its own, and keeps it.
#pragma once

#include "tarn/base/tensor.h"
#include "tarn_tflm_api/lacks.h"

namespace tflite {

class MicroAllocator {
 public:
  // The allocator lies at the start of the arena. Null if there is no room even for that.
  static MicroAllocator* Create(uint8_t* arena, size_t bytes);

  template <class Third, class... Rest>
  static MicroAllocator* Create(uint8_t* /*arena*/, size_t /*bytes*/, Third, Rest...) {
    static_assert(tarn::tflm_api::kIsOffered<Third>,
                  "Tarn has its own planner and one arena: give Create only that, and a second "
                  "memory as the interpreter's tarn_options().fast_memory");
    return nullptr;
  }

  // Aligned to 16 bytes. Null if there is no room.
  void* AllocatePersistentBuffer(size_t bytes);

  size_t used_bytes() const { return used_bytes_; }

 protected:
  friend class MicroInterpreter;

  template <class Allocator>
  static Allocator* create_in(uint8_t* arena, size_t bytes);

  tarn::Memory rest() const { return {arena_ + used_bytes_, bytes_ - used_bytes_}; }

  uint8_t* arena_;
  size_t bytes_;
  size_t used_bytes_;
};

}  // namespace tflite
