#include "kernels/call_check.h"

#include "support/backends.h"
#include "support/trace.h"

namespace tarn::test {

void check_on_every_backend(const ref::Tensor& input, Expectation& expected, size_t scratch_bytes,
                            Random& random, const std::function<Status(const CallBuffers&)>& call) {
  const Bytes encoded = encode(input);
  for (const Backend* backend : all_backends()) {
    const Trace trace(name_of(*backend));
    const GuardedBuffer in(encoded, random);
    const GuardedBuffer out(expected.bytes(), random);
    const GuardedBuffer scratch(scratch_bytes, random);
    ASSERT_TRUE(succeeded(call({backend, in.data(), out.data(), expected.tensor().count(),
                                scratch_bytes > 0 ? scratch.memory() : Memory{}})));
    ASSERT_TRUE(expected.is_met_by(out.contents()));
    ASSERT_TRUE(in.contents() == encoded) << "the input was changed";
  }
}

}  // namespace tarn::test
