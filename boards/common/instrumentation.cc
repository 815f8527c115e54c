// What code that is built with -fstack-protector or -finstrument-functions refers to. The C
// libraries' own versions need a constructor to run, and these boards run none.
#include "common/console.h"

#define TARN_HOOK __attribute__((used, no_instrument_function))

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the compilers' names.
extern "C" {
__attribute__((used)) extern const uintptr_t __stack_chk_guard = 0x5A17C3E9;
TARN_HOOK void __stack_chk_fail() { tarn::board::fail("the stack was overwritten"); }
TARN_HOOK void __cyg_profile_func_enter(void* /*function*/, void* /*caller*/) {}
TARN_HOOK void __cyg_profile_func_exit(void* /*function*/, void* /*caller*/) {}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
