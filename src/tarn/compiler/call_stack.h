// Which subgraph is being imported, and from where it was called.
//
// A subgraph is imported again at each call, into the caller's own steps. Nothing of the calls is
// left at run time, and the compiler keeps its place here and not by recursion.
#pragma once

#include "tarn/compiler/tflite/model.h"
#include "tarn/runtime/program.h"

namespace tarn {

struct TensorState {
  enum class Progress : uint8_t { kUnwritten, kWritten, kFolded, kOpenSlice, kFailed };
  static constexpr int32_t kAsStored = -1;

  // If it is folded, a "constant" in the constant pool. For a handle, the index is its variable's.
  Source source;
  // Where a shape that differs from the stored one is in the constant pool. For an open slice, it
  // is the index of its operator instead: see open_slices.h.
  int32_t shape = kAsStored;
  Progress progress = Progress::kUnwritten;
  Packing packing = Packing::kNone;
};

class CallStack {
 public:
  struct Frame {
    int32_t subgraph = 0;
    int32_t next_operator = 0;
    int32_t calls_made = 0;  // By that operator, and ended.
    // Reports number operators and tensors straight through the subgraphs, from the main one.
    int32_t first_operator = 0;
    int32_t first_tensor = 0;
    Span<TensorState> tensors;
  };

  // The model's selected subgraph is `main`, and `room` holds at least its tensors.
  CallStack(Model& model, int32_t main, Span<TensorState> room);

  int32_t depth() const { return kHasSubgraphs ? depth_ : 0; }
  Frame& frame() { return frames_[depth()]; }
  const Frame& frame() const { return frames_[depth()]; }

  // Makes ready to call a subgraph. It is then the callee, until the next is opened.
  Status open(int32_t subgraph, Text& why);
  // Whether that failed only because the room for tensors was too small.
  bool is_full() const { return kHasSubgraphs && is_full_; }

  // Moves to the callee, and back. Operators do that to pass tensors, and the importer to import.
  void enter() { select(depth_ + 1); }
  void leave() { select(depth_ - 1); }

 private:
  void select(int32_t depth);

  Model& model_;
  const TensorState* room_end_;
  Frame frames_[kHasSubgraphs ? kMaxNesting + 1 : 1];
  int32_t depth_ = 0;
  // Of every call so far. They bound the work, which could otherwise double at each depth.
  int32_t operator_total_ = 0;
  int32_t tensor_total_ = 0;
  bool is_full_ = false;
};

// The room that the deepest calls can need.
int32_t count_all_tensors(Model& model);

}  // namespace tarn
