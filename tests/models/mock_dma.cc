#include "models/mock_dma.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace tarn::test {
namespace {

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

uint8_t* destination(const Copy& copy, size_t piece) {
  return static_cast<uint8_t*>(copy.to) + piece * copy.to_stride;
}

void perform(const Copy& copy) {
  for (size_t piece = 0; piece < copy.count; ++piece) {
    std::memcpy(destination(copy, piece),
                static_cast<const uint8_t*>(copy.from) + piece * copy.from_stride, copy.bytes);
  }
}

}  // namespace

MockDma::MockDma(Copying copying, std::vector<Memory> banks, size_t cache_line_bytes,
                 Random& random)
    : copying_(copying),
      banks_(std::move(banks)),
      cache_line_bytes_(cache_line_bytes),
      random_(random) {}

CopyEngine MockDma::engine() {
  if (copying_ == Copying::kMemcpy) return {};
  return {[](void* self, const Copy& copy) { return static_cast<MockDma*>(self)->start(copy); },
          [](void* self) { return static_cast<MockDma*>(self)->wait(); }, this};
}

void MockDma::reset(int failing_start, int failing_wait) {
  starts_ = waits_ = 0;
  bytes_copied_ = 0;
  failing_start_ = failing_start;
  failing_wait_ = failing_wait;
}

bool MockDma::is_in_a_bank(Extent extent) const {
  return std::any_of(banks_.begin(), banks_.end(), [&](const Memory& bank) {
    return extent.begin >= address_of(bank.data) &&
           extent.end <= address_of(bank.data) + bank.bytes;
  });
}

void MockDma::check_against_those_in_flight(const Transfer& transfer) const {
  for (const Transfer& other : in_flight_) {
    if (transfer.lines.begin < other.lines.end && other.lines.begin < transfer.lines.end) {
      ADD_FAILURE() << "two copies in flight share bytes, or a cache line of " << cache_line_bytes_;
    }
  }
}

bool MockDma::start(const Copy& copy) {
  if (starts_++ == failing_start_) return false;
  if (copy.bytes == 0 || copy.count == 0) {
    ADD_FAILURE() << "a copy is empty";
    return false;
  }
  const auto extent = [&](const void* first, size_t stride) {
    return Extent{address_of(first), address_of(first) + (copy.count - 1) * stride + copy.bytes};
  };
  const Extent to = extent(copy.to, copy.to_stride);
  const Extent from = extent(copy.from, copy.from_stride);
  const bool inbound = is_in_a_bank(to);
  const size_t line = std::max<size_t>(cache_line_bytes_, 1);
  const Extent fast = inbound ? to : from;
  const Extent lines{fast.begin / line * line, (fast.end + line - 1) / line * line};
  if (inbound == is_in_a_bank(from) || !is_in_a_bank(lines)) {
    ADD_FAILURE() << "a copy must have just one end in fast memory, with its whole cache lines";
    return false;
  }

  Transfer transfer{copy, inbound, lines, {}};
  check_against_those_in_flight(transfer);
  if (copying_ == Copying::kEager) perform(copy);
  for (size_t piece = 0; piece < copy.count && copying_ == Copying::kPoisoning; ++piece) {
    random_.fill(destination(copy, piece), copy.bytes);
  }
  transfer.lines_at_start.assign(reinterpret_cast<const uint8_t*>(lines.begin),
                                 reinterpret_cast<const uint8_t*>(lines.end));
  in_flight_.push_back(std::move(transfer));
  bytes_copied_ += copy.bytes * copy.count;
  return true;
}

bool MockDma::wait() {
  // Invalidating these lines would lose whatever the processor had written to them.
  for (const Transfer& transfer : in_flight_) {
    const Bytes& before = transfer.lines_at_start;
    if (std::memcmp(reinterpret_cast<const void*>(transfer.lines.begin), before.data(),
                    before.size()) != 0) {
      ADD_FAILURE() << "the processor wrote to the cache lines of a copy in flight "
                    << (transfer.inbound ? "to" : "from") << " fast memory";
    }
  }
  // Nothing promises that copies end in the order of their starts.
  for (; !in_flight_.empty(); in_flight_.pop_back()) {
    if (copying_ != Copying::kEager) perform(in_flight_.back().copy);
  }
  return waits_++ != failing_wait_;
}

}  // namespace tarn::test
