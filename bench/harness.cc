// A C interface for bench/compare.py. The timed loops are here, so Python adds nothing to them.
#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "tarn/backend.h"
#include "tarn/interpreter.h"
#include "tarn_workers/thread_pool.h"

namespace {

// Zeroed bytes that start on a cache line, as the peers' tensors do.
class AlignedBytes {
 public:
  explicit AlignedBytes(size_t size = 0) : lines_(size / sizeof(Line) + 1), size_(size) {}

  void* data() { return lines_.data(); }
  size_t size() const { return size_; }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::vector<Line> lines_;
  size_t size_;
};

AlignedBytes copy_of(const void* data, size_t size) {
  AlignedBytes copy(size);
  if (size != 0) std::memcpy(copy.data(), data, size);
  return copy;
}

template <class Function>
double nanoseconds_to_repeat(int64_t count, Function function) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < count; ++i) function();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

struct TarnBench {
  AlignedBytes model;
  AlignedBytes arena;
  std::vector<AlignedBytes> inputs;
  std::unique_ptr<tarn::ThreadPool> pool;
  tarn::Interpreter interpreter;
  std::string error;

  bool succeeded(tarn::Status status) {
    if (!status.ok()) error = status.message();
    return status.ok();
  }
};

extern "C" {

TarnBench* tarn_bench_create() { return std::make_unique<TarnBench>().release(); }

void tarn_bench_destroy(TarnBench* bench) { std::default_delete<TarnBench>()(bench); }

// Why the last call that returned false or a negative time did so.
const char* tarn_bench_error(const TarnBench* bench) { return bench->error.c_str(); }

const char* tarn_bench_fastest_backend() { return tarn::name_of(tarn::fastest_backend()); }

bool tarn_bench_load(TarnBench* bench, const void* model, size_t model_bytes, bool portable,
                     int32_t threads) {
  bench->pool = std::make_unique<tarn::ThreadPool>(threads);
  tarn::Options options;
  options.workers = &bench->pool->workers();
  options.plan = tarn::Plan::kSpeed;
  options.backend = portable ? &tarn::portable_backend() : &tarn::fastest_backend();
  options.bind_inputs = true;  // Bound inputs stay intact, so every run sees the same values.
  bench->model = copy_of(model, model_bytes);

  size_t arena_bytes = size_t{1} << 16;
  while (true) {
    bench->arena = AlignedBytes(arena_bytes);
    const tarn::Status status = bench->interpreter.load(bench->model.data(), model_bytes,
                                                        bench->arena.data(), arena_bytes, options);
    if (status.code() != tarn::Code::kArenaTooSmall || arena_bytes >= size_t{tarn::kMaxBytes}) {
      return bench->succeeded(status);
    }
    arena_bytes = std::max(bench->interpreter.arena_bytes(), 2 * arena_bytes);
  }
}

// Copies in the next of the model's inputs.
bool tarn_bench_add_input(TarnBench* bench, const void* data, size_t bytes) {
  const size_t index = bench->inputs.size();
  AlignedBytes& input = bench->inputs.emplace_back(copy_of(data, bytes));
  return bench->succeeded(bench->interpreter.bind_input(index, input.data(), bytes));
}

// Nanoseconds for `count` inferences, or -1 if one failed.
double tarn_bench_time(TarnBench* bench, int64_t count) {
  bool ok = true;
  const double nanoseconds = nanoseconds_to_repeat(
      count, [&] { ok = ok && bench->succeeded(bench->interpreter.invoke()); });
  return ok ? nanoseconds : -1;
}

// Nanoseconds to read `input_bytes` and write `output_bytes`, `count` times. The C library's
// routines use the processor's widest vectors whatever flags this file is compiled with.
double tarn_bench_time_floor(size_t input_bytes, size_t output_bytes, int64_t count) {
  AlignedBytes input(input_bytes);
  AlignedBytes output(output_bytes);
  // Volatile, so that the compiler can neither hoist the calls out of the loop nor drop them.
  const void* volatile from = input.data();
  void* volatile to = output.data();
  return nanoseconds_to_repeat(count, [&] {
    // The input is all zeros, so the search reads every byte.
    const bool found = std::memchr(from, 1, input_bytes) != nullptr;
    std::memset(to, found ? 1 : 2, output_bytes);
  });
}

}  // extern "C"
