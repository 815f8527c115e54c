// To be a file's first include, where its floats decide an integer result or must be the same
// everywhere. A fused multiply-add rounds once where other machines round twice.
#pragma once

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif
