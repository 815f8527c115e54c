// To be a file's first include, where its floats should be the same everywhere. A fused
// multiply-add rounds once where other machines round twice.
//
// Clang's -ffp-contract=fast overrides the pragma, so floats that decide an integer must still be
// Exact. GCC always obeys it, and Exact then costs nothing.
#pragma once

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#define TARN_NEVER_FUSES 1
#endif
