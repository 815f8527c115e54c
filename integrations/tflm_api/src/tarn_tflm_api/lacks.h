// For the parts of TFLM's interface that Tarn lacks.
#pragma once

namespace tarn::tflm_api {

template <class... Any>
constexpr bool kIsOffered = false;

// What such a function seems to give, so that the first error is the only one.
struct Nothing {};

}  // namespace tarn::tflm_api

// Declares a function whose use fails to compile, with the advice as the message.
#define TARN_LACKS(name, advice)                                                                \
  template <class... Arguments>                                                                 \
  static auto name(Arguments&&...) {                                                            \
    static_assert(::tarn::tflm_api::kIsOffered<Arguments...>, "Tarn lacks " #name ": " advice); \
    return ::tarn::tflm_api::Nothing{};                                                         \
  }
