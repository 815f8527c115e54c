#include "support/guarded_buffer.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <new>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(data, size)
#define ASAN_UNPOISON_MEMORY_REGION(data, size)
#endif

namespace tarn::test {
namespace {

constexpr size_t kMargin = 128;
constexpr uint8_t kPattern = 0x7B;  // Large in every type, so that a stray read changes a maximum.

size_t page_bytes() {
  static const auto kPage = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return kPage;
}

size_t capacity_for(size_t bytes) {
  size_t capacity = page_bytes();
  while (capacity < bytes) capacity *= 2;
  return capacity;
}

// Mapping pages costs more than most cases do, so they are kept for reuse.
std::vector<uint8_t*>& idle_pages(size_t capacity) {
  static std::map<size_t, std::vector<uint8_t*>> idle;
  return idle[capacity];
}

uint8_t* take_pages(size_t capacity) {
  std::vector<uint8_t*>& idle = idle_pages(capacity);
  if (!idle.empty()) {
    uint8_t* pages = idle.back();
    idle.pop_back();
    return pages;
  }
  void* mapping =
      mmap(nullptr, capacity + 2 * page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  uint8_t* pages = static_cast<uint8_t*>(mapping) + page_bytes();
  if (mprotect(pages, capacity, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  return pages;
}

bool holds_pattern(const uint8_t* margin, size_t bytes) {
  static const Bytes kWhole(kMargin, kPattern);
  return std::memcmp(margin, kWhole.data(), bytes) == 0;
}

}  // namespace

Placement random_placement(Random& random) {
  if (random.one_in(3)) return {static_cast<size_t>(2 * random.between(0, 31) + 1), false};
  return {0, random.one_in(2)};
}

GuardedBuffer::GuardedBuffer(size_t size, Placement placement, Random& random)
    : size_(size),
      capacity_(capacity_for(size + placement.gap)),
      pages_(take_pages(capacity_)),
      data_(pages_ + (placement.at_end ? capacity_ - placement.gap - size : placement.gap)),
      margin_before_(std::min<size_t>(kMargin, data_ - pages_)),
      margin_after_(std::min<size_t>(kMargin, pages_ + capacity_ - (data_ + size))) {
  random.fill(data_, size_);
  std::memset(data_ - margin_before_, kPattern, margin_before_);
  std::memset(data_ + size_, kPattern, margin_after_);
  ASAN_POISON_MEMORY_REGION(data_ - margin_before_, margin_before_);
  ASAN_POISON_MEMORY_REGION(data_ + size_, margin_after_);
}

GuardedBuffer::GuardedBuffer(size_t size, Random& random)
    : GuardedBuffer(size, random_placement(random), random) {}

GuardedBuffer::GuardedBuffer(const Bytes& contents, Random& random)
    : GuardedBuffer(contents.size(), random) {
  std::copy(contents.begin(), contents.end(), data_);
}

GuardedBuffer::~GuardedBuffer() {
  ASAN_UNPOISON_MEMORY_REGION(data_ - margin_before_, margin_before_ + size_ + margin_after_);
  EXPECT_TRUE(holds_pattern(data_ - margin_before_, margin_before_))
      << "something wrote in front of a buffer of " << size_ << " bytes";
  EXPECT_TRUE(holds_pattern(data_ + size_, margin_after_))
      << "something wrote behind a buffer of " << size_ << " bytes";
  idle_pages(capacity_).push_back(pages_);
}

}  // namespace tarn::test
