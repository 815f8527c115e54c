#include "support/trace.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <utility>

namespace tarn::test {
namespace {

const Trace* innermost = nullptr;
struct sigaction earlier_actions[NSIG];

// Safe in a signal handler.
void print(const char* text, size_t length) {
  [[maybe_unused]] const ssize_t written = write(STDOUT_FILENO, text, length);
}

class FailureListener : public ::testing::EmptyTestEventListener {
 public:
  explicit FailureListener(void (*on_failure)()) : on_failure_(on_failure) {}

  void OnTestPartResult(const ::testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fflush(stdout);
    on_failure_();
  }

 private:
  void (*on_failure_)();
};

}  // namespace

Trace::Trace(std::string text) : text_(std::move(text)), outer_(innermost) { innermost = this; }

Trace::~Trace() { innermost = outer_; }

void Trace::print_all() {
  for (const Trace* trace = innermost; trace != nullptr; trace = trace->outer_) {
    print("  in: ", 6);
    print(trace->text_.data(), trace->text_.size());
    print("\n", 1);
  }
}

// Returning repeats the fault, which then goes to a sanitizer's handler or ends the process.
void Trace::on_fatal_signal(int signal) {
  print_all();
  sigaction(signal, &earlier_actions[signal], nullptr);
}

void Trace::install() {
  ::testing::UnitTest::GetInstance()->listeners().Append(new FailureListener(print_all));
  struct sigaction action = {};
  action.sa_handler = on_fatal_signal;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    sigaction(signal, &action, &earlier_actions[signal]);
  }
}

}  // namespace tarn::test
