// Judging results and errors.
#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "support/bridge.h"
#include "tarn/base/status.h"

namespace tarn::test {

// The oracle's answer to one case, against which several runs are held.
class Expectation {
 public:
  explicit Expectation(ref::Tensor tensor);

  const ref::Tensor& tensor() const { return tensor_; }
  size_t bytes() const { return encoded_.size(); }

  // Every element must be within the oracle's slack. Where that leaves an integer result a choice,
  // each run must also make the same choice as the first.
  ::testing::AssertionResult is_met_by(const Bytes& actual);

 private:
  ref::Tensor tensor_;
  Bytes encoded_;
  std::optional<Bytes> first_run_;
};

::testing::AssertionResult succeeded(const Status& status);

// `words` are alternatives divided by '|', of which the message must hold one, in either case.
::testing::AssertionResult mentions(const Status& status, const std::string& words);
::testing::AssertionResult failed_with(const Status& status, Code code,
                                       const std::string& words = "");

}  // namespace tarn::test
