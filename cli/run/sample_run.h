// Takes many files through a model, and carries on past those that are refused.
#pragma once

#include <functional>

#include "inputs/inputs.h"
#include "run/samples.h"

namespace tarn::cli {

struct SampleRun {
  size_t count = 0;
  size_t refused = 0;

  // For when the results have been printed: refuses if any file was.
  void require_all() const;
};

// Says on stderr what `read` did to the files, and why it or `infer` refused any.
SampleRun run_samples(const std::vector<Sample>& samples,
                      const std::function<Input(const Sample&)>& read,
                      const std::function<void(const Sample&, const Bytes&)>& infer);

}  // namespace tarn::cli
