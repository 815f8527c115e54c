// Statuses, element types and tensors, for C and C++.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(modernize-use-using): this header is also C.

typedef enum TfLiteStatus { kTfLiteOk = 0, kTfLiteError = 1 } TfLiteStatus;

// Returns from the calling function unless the status is kTfLiteOk.
#define TF_LITE_ENSURE_STATUS(expression)             \
  do {                                                \
    const TfLiteStatus tarn_status = (expression);    \
    if (tarn_status != kTfLiteOk) return tarn_status; \
  } while (0)

// Programs print and store these numbers, so they are TFLM's.
typedef enum TfLiteType {
  kTfLiteNoType = 0,
  kTfLiteFloat32 = 1,
  kTfLiteInt32 = 2,
  kTfLiteUInt8 = 3,
  kTfLiteInt64 = 4,
  kTfLiteString = 5,
  kTfLiteBool = 6,
  kTfLiteInt16 = 7,
  kTfLiteComplex64 = 8,
  kTfLiteInt8 = 9,
  kTfLiteFloat16 = 10,
  kTfLiteFloat64 = 11,
  kTfLiteComplex128 = 12,
  kTfLiteUInt64 = 13,
  kTfLiteResource = 14,
  kTfLiteVariant = 15,
  kTfLiteUInt32 = 16,
  kTfLiteUInt16 = 17,
  kTfLiteInt4 = 18
} TfLiteType;

typedef struct TfLiteIntArray {
  int size;
  int data[8];
} TfLiteIntArray;

// real value = scale * (stored value - zero_point). Both are 0 for a type that isn't quantised.
typedef struct TfLiteQuantizationParams {
  float scale;
  int32_t zero_point;
} TfLiteQuantizationParams;

// Nothing checks the member against the tensor's type.
typedef union TfLitePtrUnion {
  void* data;
  char* raw;
  const char* raw_const;
  float* f;
  bool* b;
  int8_t* int8;
  uint8_t* uint8;
  int16_t* i16;
  uint16_t* ui16;
  int32_t* i32;
  uint32_t* u32;
  int64_t* i64;
  uint64_t* u64;
} TfLitePtrUnion;

typedef struct TfLiteTensor {
  TfLiteType type;
  TfLitePtrUnion data;
  TfLiteIntArray* dims;
  TfLiteQuantizationParams params;
  size_t bytes;
  const char* name;
  // A program that looks into this doesn't compile, and the compiler's message has the type's name.
  struct Tarn_gives_the_scale_and_zero_point_in_params {
    char nothing;
  } quantization;
} TfLiteTensor;

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
extern "C" {
#endif

// As in "INT8".
const char* TfLiteTypeGetName(TfLiteType type);

#ifdef __cplusplus
}
#endif
