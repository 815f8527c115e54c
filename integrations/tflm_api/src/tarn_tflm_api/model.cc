#include "tarn/compiler/tflite/flatbuffer.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite {
namespace {

// The offset of the root table, and then the format's four letters.
constexpr size_t kHeaderBytes = 8;

bool has_identifier(const void* data) {
  return memcmp(static_cast<const char*>(data) + 4, "TFL3", 4) == 0;
}

}  // namespace

size_t ModelFile::bytes() const {
  if (!is_trusted()) return bytes_;
  if (data_ == nullptr || !has_identifier(data_)) return kHeaderBytes;
  const uintptr_t to_last_address = ~reinterpret_cast<uintptr_t>(data_);
  return tarn::min<uintptr_t>(to_last_address, tarn::kMaxBytes);
}

uint32_t ModelFile::version() const {
  if (data_ == nullptr || bytes() < kHeaderBytes || !has_identifier(data_)) return 0;
  tarn::File file{static_cast<const uint8_t*>(data_),
                  static_cast<uint32_t>(tarn::min<size_t>(bytes(), tarn::kMaxBytes))};
  const tarn::Table root(&file, 0);
  return root.present() ? root.scalar<uint32_t>(0) : 0;
}

uint32_t Model::version() const { return ModelFile(this).version(); }

}  // namespace tflite
