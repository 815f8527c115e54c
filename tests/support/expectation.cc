#include "support/expectation.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <sstream>
#include <utility>

namespace tarn::test {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

bool element_is_close(const ref::Tensor& actual, const ref::Tensor& wanted, size_t i,
                      double slack) {
  if (!wanted.is_float()) {
    const ref::Wide difference = ref::Wide{actual.integers[i]} - wanted.integers[i];
    return std::max(difference, -difference) <= static_cast<int64_t>(slack);
  }
  if (std::isnan(wanted.reals[i])) return std::isnan(actual.reals[i]);
  return actual.reals[i] == wanted.reals[i] || std::abs(actual.reals[i] - wanted.reals[i]) <= slack;
}

std::string element_text(const ref::Tensor& tensor, size_t i) {
  return tensor.is_float() ? ::testing::PrintToString(tensor.reals[i])
                           : std::to_string(tensor.integers[i]);
}

AssertionResult is_close(const ref::Tensor& actual, const ref::Tensor& wanted, double slack) {
  std::vector<size_t> wrong;
  for (size_t i = 0, count = wanted.count(); i < count; ++i) {
    if (!element_is_close(actual, wanted, i, slack)) wrong.push_back(i);
  }
  if (wrong.empty()) return AssertionSuccess();

  ref::Shape index(wanted.shape.size());
  for (size_t i = 0; i < wrong[0]; ++i) ref::advance(index, wanted.shape);
  return AssertionFailure() << wrong.size() << " elements of " << ref::to_string(wanted.shape)
                            << " are off by more than " << slack << ". The first, at "
                            << ref::to_string(index) << ", is " << element_text(actual, wrong[0])
                            << " and not " << element_text(wanted, wrong[0]);
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

AssertionResult failure_showing(const Status& status) {
  return AssertionFailure() << "the status is " << static_cast<int>(status.code()) << ", \""
                            << status.message() << "\"";
}

}  // namespace

Expectation::Expectation(ref::Tensor tensor)
    : tensor_(std::move(tensor)), encoded_(encode(tensor_)) {}

AssertionResult Expectation::is_met_by(const Bytes& actual) {
  if (actual.size() != bytes()) {
    return AssertionFailure() << "the result has " << actual.size() << " bytes, not " << bytes();
  }
  if (first_run_ == actual) return AssertionSuccess();
  if (actual != encoded_) {
    AssertionResult result = is_close(decode(actual, tensor_), tensor_, tensor_.slack);
    if (!result) return result;
  }
  if (first_run_ && !tensor_.is_float()) {
    return is_close(decode(actual, tensor_), decode(*first_run_, tensor_), 0)
           << ", which the first back end or schedule gave";
  }
  first_run_ = actual;
  return AssertionSuccess();
}

AssertionResult succeeded(const Status& status) {
  return status.ok() ? AssertionSuccess() : failure_showing(status);
}

AssertionResult mentions(const Status& status, const std::string& words) {
  const std::string message = lower_case(status.message());
  std::istringstream alternatives(lower_case(words));
  for (std::string word; std::getline(alternatives, word, '|');) {
    if (message.find(word) != std::string::npos) return AssertionSuccess();
  }
  return failure_showing(status) << ", which doesn't mention " << words;
}

AssertionResult failed_with(const Status& status, Code code, const std::string& words) {
  if (status.code() != code || *status.message() == '\0') {
    return failure_showing(status) << ", not " << static_cast<int>(code) << " with a message";
  }
  return words.empty() ? AssertionSuccess() : mentions(status, words);
}

}  // namespace tarn::test
