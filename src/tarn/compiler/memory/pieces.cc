#include "tarn/compiler/memory/pieces.h"

#include "tarn/kernels/movement/join.h"

namespace tarn {
namespace {

// Keeps planning linear in the steps. Further pieces are copied.
constexpr int32_t kMaxTied = 64;

// The buffers that are tied to one concatenation's output.
class TiedBuffers {
 public:
  TiedBuffers(Graph& graph, int32_t whole)
      : graph_(graph), index_(whole), whole_(graph.buffers[whole]) {}

  // Ties a buffer at this offset, unless it would then lie over a member other than `allowed`.
  bool tie(int32_t index, int64_t offset, int32_t bytes, int32_t allowed) {
    Buffer& b = graph_.buffers[index];
    if (b.is_tied || index == index_ || offset > Buffer::kMaxLead) return false;
    int32_t count = 0;
    for (int32_t i = index_; whole_.is_tied && (i = graph_.buffers[i].partner) != index_;) {
      const Buffer& other = graph_.buffers[i];
      const bool meets = other.first <= b.last && b.first <= other.last &&
                         offset < other.lead + other.bytes && other.lead < offset + bytes;
      // Two pieces meet only in their padding.
      const bool are_pieces = allowed < 0 && other.last >= whole_.first;
      if (++count == kMaxTied || (meets && i != allowed && !are_pieces)) return false;
    }
    b.bytes = bytes;
    b.lead = static_cast<uint32_t>(offset);
    b.partner = whole_.is_tied ? whole_.partner : static_cast<int16_t>(index_);
    whole_.partner = static_cast<int16_t>(index);
    b.is_tied = whole_.is_tied = true;
    return true;
  }

  // The buffer that a piece overwrites as it is computed comes along, and so does the one before.
  void tie_piece(int32_t value, int32_t offset) {
    const int32_t remainder = offset % graph_.alignment;
    // A copy in flight must have its cache lines to itself.
    if (remainder != 0 && graph_.program.has_tilings()) return;
    const int32_t owner = graph_.nodes[value].owner;
    int32_t member = 2 * owner;
    Buffer alone = graph_.buffers[member];
    const int32_t bytes = round_up(remainder + graph_.nodes[value].bytes, graph_.alignment);
    if (!tie(member, offset - remainder, bytes, -1)) return;
    graph_.values[owner].offset = remainder;

    for (int64_t at = round_up(offset, graph_.alignment); alone.overwrites() >= 0;) {
      const int32_t old = alone.overwrites();
      at += alone.lead;
      alone = graph_.buffers[old];
      if (alone.last >= whole_.first || !tie(old, at, alone.bytes, member)) return;
      member = old;
    }
  }

 private:
  Graph& graph_;
  int32_t index_;
  Buffer& whole_;
};

}  // namespace

void tie_pieces(Graph& graph) {
  for (int32_t join = 0; join < graph.nodes.size; ++join) {
    const Node& node = graph.nodes[join];
    if (!node.joins_runs || node.bytes == 0) continue;
    const Step& step = graph.step(join);
    const auto& p = *reinterpret_cast<const JoinParams*>(graph.program.at(step.params));
    const Span<const Source> inputs = graph.inputs(join);
    TiedBuffers tied(graph, 2 * node.owner);
    for (int32_t i = p.continues ? 1 : 0; i < inputs.size; ++i) {
      if (!inputs[i].is_value() || inputs[i].is_view()) continue;
      // What reads the output may change it.
      const Node& piece = graph.nodes[inputs[i].index()];
      if (piece.bytes == 0 || piece.last_reader != join) continue;
      tied.tie_piece(inputs[i].index(), p.spans[i].begin * step.input_bytes[i]);
    }
  }
}

}  // namespace tarn
