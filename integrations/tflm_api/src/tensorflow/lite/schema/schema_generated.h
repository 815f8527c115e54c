// A model's file, with or without its length.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "tarn_tflm_api/lacks.h"
#include "tarn_tflm_api/standard_headers.h"

#define TFLITE_SCHEMA_VERSION 3

namespace tflite {

// A file whose end is unknown. It is trusted, as in TFLM: if it is cut short or damaged, loading it
// may read outside it.
struct Model {
  Model() = delete;

  // 0 if the bytes are no .tflite file.
  uint32_t version() const;

  TARN_LACKS(subgraphs, "tarn::inspect, in tarn/inspect.h, describes a model")
  TARN_LACKS(operator_codes, "tarn::inspect, in tarn/inspect.h, lists a model's operators")
  TARN_LACKS(buffers, "tarn::inspect, in tarn/inspect.h, describes a model")
  TARN_LACKS(metadata, "read metadata on the host, when the firmware is built")
};

inline const Model* GetModel(const void* file) { return static_cast<const Model*>(file); }

// What an interpreter is made from: the result of either GetModel.
class ModelFile {
 public:
  ModelFile(const Model* model) : data_(model) {}
  ModelFile(const void* data, size_t bytes) : data_(data), bytes_(bytes) {}

  const void* data() const { return data_; }
  bool is_trusted() const { return bytes_ == kUnknown; }
  // For a trusted file, the most that it could have.
  size_t bytes() const;

  // So that `model->version()` reads the same with both.
  const ModelFile* operator->() const { return this; }
  uint32_t version() const;

 private:
  static constexpr size_t kUnknown = ~size_t{0};

  const void* data_;
  size_t bytes_ = kUnknown;
};

// Tarn's own form. Whatever the bytes are, nothing outside them is read: see docs/reliability.md.
inline ModelFile GetModel(const void* file, size_t bytes) { return {file, bytes}; }

template <class Verifier>
bool VerifyModelBuffer(Verifier&) {
  static_assert(tarn::tflm_api::kIsOffered<Verifier>,
                "Tarn lacks VerifyModelBuffer: AllocateTensors checks a GetModel(file, bytes)");
  return false;
}

}  // namespace tflite
