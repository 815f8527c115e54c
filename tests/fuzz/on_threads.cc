// For ThreadSanitizer: several threads take the same models through every plan at once.
#include <atomic>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <thread>
#include <vector>

#include "fuzz/model_trial.h"
#include "fuzz/require.h"
#include "tarn/pooling.h"
#include "tarn/reduction.h"

namespace {

using tarn::fuzz::require;
using Bytes = std::vector<uint8_t>;

void try_plain_kernels(const Bytes& bytes) {
  const tarn::Shape shape{1, 4, 4, 8};
  require(bytes.size() >= static_cast<size_t>(shape.count()), "a model's bytes fill the input");
  uint8_t output[32];
  require(tarn::pool(tarn::Pool::kAverage, bytes.data(), shape, {2, 2, 2, 2}, output, 32).ok() &&
              tarn::reduce(tarn::Reduction::kMean, bytes.data(), shape, {{1, 2}}, output, 8).ok(),
          "the plain kernels run");
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 2, "the one argument is a folder of sound models");
  std::vector<Bytes> models;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::ifstream file(entry.path(), std::ios::binary);
    models.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  // Relaxed, so that it doesn't order the threads' work and hide a race.
  std::atomic<size_t> inferences{0};
  std::vector<std::thread> threads(3);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (const Bytes& model : models) {
        inferences.fetch_add(tarn::fuzz::try_model(model.data(), model.size()),
                             std::memory_order_relaxed);
        try_plain_kernels(model);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  require(inferences > threads.size() * models.size(), "most of the models run");
  std::printf("%zu inferences of %zu models on %zu threads\n", inferences.load(), models.size(),
              threads.size());
}
