#include <algorithm>

#include "fuzz/model_trial.h"
#include "models/mutations.h"
#include "tarn/inspect.h"

namespace {

using tarn::test::Bytes;
using tarn::test::ModelFile;
using tarn::test::Random;

// A refused model stays refused after most changes, and grows. Left to itself, libFuzzer soon has
// little else, so in place of most of those this gives a small model that it has seen load.
class Parents {
 public:
  std::optional<ModelFile> choose(const uint8_t* data, size_t size, Random& random) {
    if (is_sound_and_small(data, size)) {
      if (sound_.size() < kMaxKept) sound_.emplace_back();
      (sound_.back().empty() ? sound_.back() : any(random)).assign(data, data + size);
    } else if (!sound_.empty() && !random.one_in(20)) {
      const Bytes& other = any(random);
      return tarn::test::parse(other.data(), other.size());
    }
    return tarn::test::parse(data, size);
  }

 private:
  static constexpr size_t kMaxFileBytes = 4096;
  static constexpr size_t kMaxActivationBytes = 8192;
  static constexpr size_t kMaxKept = 5000;

  bool is_sound_and_small(const uint8_t* data, size_t size) {
    tarn::Options options;
    options.plan = tarn::Plan::kSpeed;
    tarn::ModelReport report;
    return size < kMaxFileBytes &&
           tarn::inspect(data, size, {workspace_.data(), workspace_.size()}, tarn::kMaxBytes,
                         options, &report)
               .ok() &&
           report.activation_bytes < kMaxActivationBytes;
  }

  Bytes& any(Random& random) { return sound_[random.between64(0, sound_.size() - 1)]; }

  std::vector<Bytes> sound_;
  Bytes workspace_ = Bytes(20000);
};

Parents& parents() {
  static Parents only;
  return only;
}

// 0 if the model doesn't fit.
size_t hand_over(const ModelFile& file, uint8_t* to, size_t room) {
  const Bytes bytes = tarn::test::serialize(file);
  if (bytes.size() > room) return 0;
  std::copy(bytes.begin(), bytes.end(), to);
  return bytes.size();
}

}  // namespace

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tarn::fuzz::try_model(data, size);
  return 0;
}

// Most changes are to a model's fields, and get past the reader. The rest are to its bytes.
size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  Random random(seed);
  std::optional<ModelFile> file;
  if (!random.one_in(6)) file = parents().choose(data, size, random);
  if (file) tarn::test::mutate(*file, random);
  const size_t new_size = file ? hand_over(*file, data, room) : 0;
  return new_size != 0 ? new_size : LLVMFuzzerMutate(data, size, room);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size, const uint8_t* second,
                                 size_t second_size, uint8_t* to, size_t room, unsigned seed) {
  Random random(seed);
  if (!random.one_in(5)) return 0;
  std::optional<ModelFile> front = parents().choose(first, first_size, random);
  std::optional<ModelFile> back = parents().choose(second, second_size, random);
  if (!front || !back) return 0;
  tarn::test::graft(*front, std::move(*back), random);
  return hand_over(*front, to, room);
}
}
