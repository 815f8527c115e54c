#include <gtest/gtest.h>

#include "support/trace.h"

// Sanitizers call these for their defaults. Aborting lets the failing case be printed.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "abort_on_error=1"; }
extern "C" const char* __ubsan_default_options() { return "abort_on_error=1:print_stacktrace=1"; }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  tarn::test::Trace::install();
  return RUN_ALL_TESTS();
}
