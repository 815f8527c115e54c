// A model loaded on the host, with the memory that it needs.
#pragma once

#include "survey.h"

namespace tarn::cli {

class LoadedModel {
 public:
  explicit LoadedModel(const Settings& settings);

  Interpreter& interpreter() { return interpreter_; }
  const Survey& survey() const { return survey_; }
  const char* backend_name() const { return name_of(*options_.backend); }

  // The data must stay in place until the inference is done.
  void set_inputs(const std::vector<Bytes>& inputs);
  void invoke();

 private:
  const Settings& settings_;
  Options options_;
  Bytes model_;
  Survey survey_;
  Bytes arena_;
  std::vector<Bytes> banks_;
  const uint8_t* fed_input_ = nullptr;
  Interpreter interpreter_;
};

}  // namespace tarn::cli
