// To be a file's first include, where its float results should be TFLM's to the bit. A fused
// multiply-add rounds once where other machines round twice. Clang's -ffp-contract=fast and
// -ffast-math override this, so no integer result may rest on it: see exact_float.h.
#pragma once

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif
