// Compiles a model on the host, for any back end that the host can plan for.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "aot/collector.h"
#include "tarn/compiler/plan_report.h"

namespace tarn::aot {

struct Request {
  const void* model = nullptr;
  size_t model_bytes = 0;
  Options options;  // Fast banks need only their sizes.
  size_t budget = SIZE_MAX;
  bool small_code = false;  // For a runtime that is built with TARN_SMALL_CODE.
  // Compiling starts again if it runs out of room, and calls this each time. It may be empty.
  std::function<PlanInspector()> make_inspector = {};
  bool skips_passes = false;  // For tests.
  // For code and constants together. By default the constants may take a tenth more than the model.
  std::optional<size_t> flash_budget = {};
};

struct Compilation {
  Code code = Code::kOk;
  std::string message;
  PlanReport report;
  Image image;
  std::unique_ptr<Collector> collector;  // The names in reports point into its copy of the model.

  Status status() const { return code == Code::kOk ? Status{} : Status{code, message.c_str()}; }
};

Compilation compile(const Request& request);

}  // namespace tarn::aot
