#include "tarn/compiler/memory/placement.h"

namespace tarn {
namespace {

// Largest first is quadratic, so it works on a batch of buffers at a time, and looks at this many
// others before it gives up on gaps.
constexpr int32_t kMaxNeighbours = 512;

// What straddles two batches is placed less well. A model with large tensors has most to lose by
// that, and its inferences take far longer than a large batch.
int32_t batch_size(Span<Buffer> buffers) {
  int32_t largest = 0;
  for (const Buffer& b : buffers) largest = max(largest, b.bytes);
  return clamp<int32_t>(largest / 32, 256, 1024);
}

constexpr int32_t kEnd = -1;

// A buffer can only slide under the one it overwrites if it is placed first.
enum class Order : uint8_t { kLargestFirst, kOverwritersFirst, kLatestFirst };

// An unplaced buffer's rank is how far its offset is below kUnplaced. Rank 0 is never placed.
int32_t rank_of(const Buffer& b) { return Buffer::kUnplaced - b.offset; }

void set_ranks(Span<Buffer> buffers, Order order) {
  for (int32_t i = 0; i < buffers.size; ++i) {
    Buffer& b = buffers[i];
    if (b.bytes == 0 || b.offset != Buffer::kUnplaced) continue;
    int32_t rank = b.bytes;
    if (order == Order::kOverwritersFirst && b.overwrites() >= 0) {
      // What it overwrites goes next, before anything takes the room just above.
      Buffer& old = buffers[b.overwrites()];
      if (rank_of(old) > 0) {
        --old.offset;
        rank = max(rank, rank_of(old) + 1);
      }
    }
    if (order == Order::kLatestFirst && b.last > b.first) rank = kMaxBytes + 1 + i;
    b.offset = Buffer::kUnplaced - rank;
  }
}

class Placer {
 public:
  Placer(Span<Buffer> buffers, Space space, int32_t capacity)
      : buffers_(buffers), space_(space), capacity_(capacity) {}

  int32_t place_all() {
    const int32_t size = batch_size(buffers_);
    for (int32_t begin = 0; begin < buffers_.size; begin += size) {
      const Range batch = Range{0, buffers_.size}.piece(begin, size);
      forget_buffers_before(batch);
      for (int32_t index = highest_ranked(batch); index != kEnd; index = highest_ranked(batch)) {
        buffers_[index].offset = Buffer::kUnplaced;
        if (kTiesBuffers && buffers_[index].is_tied) {
          place_tied(index);
        } else {
          const int64_t offset = lowest_gap(index, floor_);
          if (offset + buffers_[index].bytes <= capacity_) put(index, offset);
        }
      }
    }
    return peak_;
  }

 private:
  int32_t highest_ranked(Range batch) const {
    int32_t best = kEnd;
    int32_t best_rank = 0;
    for (int32_t i = batch.begin; i < batch.end; ++i) {
      if (rank_of(buffers_[i]) <= best_rank) continue;
      best = i;
      best_rank = rank_of(buffers_[i]);
    }
    return best;
  }

  void forget_buffers_before(Range batch) {
    int32_t earliest = INT32_MAX;
    for (int32_t i = batch.begin; i < batch.end; ++i)
      earliest = min<int32_t>(earliest, buffers_[i].first);
    for (int16_t* link = &lowest_; *link != kEnd;) {
      Buffer& b = buffers_[*link];
      if (b.last < earliest) {
        *link = b.next;
        --listed_;
      } else {
        link = &b.next;
      }
    }
    if (unlisted_until_ < earliest) floor_ = 0;
  }

  bool is_crowded() const { return listed_ >= kMaxNeighbours; }

  // The lowest offset from this one on at which it collides with no placed buffer.
  int64_t lowest_gap(int32_t index, int64_t offset) const {
    if (is_crowded()) return max<int64_t>(offset, peak_);
    const Buffer& b = buffers_[index];
    const int32_t overwritten = b.overwrites();
    for (int32_t i = lowest_; i != kEnd && buffers_[i].offset < offset + b.bytes;) {
      const Buffer& other = buffers_[i];
      const int32_t own_bytes = overwritten == i ? b.lead : b.bytes;
      const int64_t other_end =
          int64_t{other.offset} + (other.overwrites() == index ? other.lead : other.bytes);
      const bool collides = other.first <= b.last && b.first <= other.last && offset < other_end &&
                            other.offset < offset + own_bytes;
      if (collides) offset = other_end;
      // Having moved, it may now be too close to the buffer that it overwrites.
      const bool look_again = collides && overwritten >= 0 && overwritten != i;
      i = look_again ? lowest_ : other.next;
    }
    return offset;
  }

  // Goes round the ring, moving the common start up, until no member has to move.
  void place_tied(int32_t index) {
    int64_t start = floor_;
    int32_t member = index;
    int32_t latest_to_move = index;
    do {
      const Buffer& b = buffers_[member];
      const int64_t offset = lowest_gap(member, start + b.lead);
      if (offset + b.bytes > capacity_) return;
      if (offset > start + b.lead) latest_to_move = member;
      start = offset - b.lead;
      member = b.partner;
    } while (member != latest_to_move);
    do {
      put(member, start + buffers_[member].lead);
      member = buffers_[member].partner;
    } while (member != latest_to_move);
  }

  void put(int32_t index, int64_t offset) {
    Buffer& b = buffers_[index];
    b.offset = static_cast<int32_t>(offset);
    b.space = space_;
    peak_ = max(peak_, b.offset + b.bytes);
    if (is_crowded()) {
      floor_ = peak_;
      unlisted_until_ = max<int32_t>(unlisted_until_, b.last);
      return;
    }
    int16_t* link = &lowest_;
    while (*link != kEnd && buffers_[*link].offset < b.offset) link = &buffers_[*link].next;
    b.next = *link;
    *link = static_cast<int16_t>(index);
    ++listed_;
  }

  Span<Buffer> buffers_;
  Space space_;
  int32_t capacity_;
  int32_t peak_ = 0;
  // Placed buffers that may still be in use, by offset.
  int16_t lowest_ = kEnd;
  int32_t listed_ = 0;
  // Those that the list had no room for lie below `floor_`, until this step.
  int32_t floor_ = 0;
  int32_t unlisted_until_ = -1;
};

int32_t place_in_order(Span<Buffer> buffers, Space space, int32_t capacity, Order order) {
  unplace_buffers(buffers, space);
  set_ranks(buffers, order);
  return Placer(buffers, space, capacity).place_all();
}

}  // namespace

int32_t place_buffers(Span<Buffer> buffers, Space space, int32_t capacity) {
  int32_t least = place_in_order(buffers, space, capacity, Order::kLargestFirst);
  bool overwriting = false;
  for (const Buffer& b : buffers) overwriting = overwriting || b.overwrites() >= 0;
  if (!TARN_STREAMING || !overwriting || !all_placed(buffers)) return least;

  constexpr Order kOthers[] = {Order::kLatestFirst, Order::kOverwritersFirst};
  Order best = Order::kLargestFirst;
  for (const Order order : kOthers) {
    const int32_t bytes = place_in_order(buffers, space, capacity, order);
    if (bytes <= least && all_placed(buffers)) {
      least = bytes;
      best = order;
    }
  }
  return best == kOthers[1] ? least : place_in_order(buffers, space, capacity, best);
}

void unplace_buffers(Span<Buffer> buffers, Space space) {
  for (Buffer& b : buffers) {
    if (b.space == space) b.offset = Buffer::kUnplaced;
  }
}

bool all_placed(Span<Buffer> buffers) {
  for (const Buffer& b : buffers) {
    if (b.bytes != 0 && b.offset == Buffer::kUnplaced) return false;
  }
  return true;
}

}  // namespace tarn
