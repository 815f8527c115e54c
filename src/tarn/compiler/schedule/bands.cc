#include "tarn/compiler/schedule/bands.h"

namespace tarn {
namespace {

// A kernel with weights has more to set up, and counts as several calls.
constexpr int64_t kWorkPerCall = 900;
int32_t weight_of(const Node& node) { return node.has_weights ? 3 : 1; }

constexpr int32_t kWidestBand = 16;

// How many of its producer's rows each of a step's rows uses up.
int32_t rows_taken(const Node& step, const Node& producer) {
  return divide_up<int32_t>(producer.rows, step.rows);
}

// A band saves calls in proportion to 1 / band, and costs bytes in proportion to band. So the bands
// that save most for their bytes grow with the root of rows / bytes, and one number sets them all.
int32_t band_of(const Graph& graph, int32_t index, int32_t first, int32_t width) {
  const Node& node = graph.nodes[index];
  if (node.accumulates) return 1;
  int64_t bytes = node.row_bytes;
  if (graph.reads_from(index, first)) {
    const Node& producer = graph.nodes[graph.inputs(index)[0].index()];
    bytes = max(bytes, int64_t{producer.row_bytes} * rows_taken(node, producer));
  }
  int32_t band = node.prefers_row_pairs ? 2 : 1;
  while (band < kWidestBand && band < node.rows &&
         4 * band * band * bytes <= int64_t{width} * node.rows) {
    band *= 2;
  }
  return band;
}

struct Cost {
  int64_t calls = 0;
  int64_t growth = 0;  // Of one group's line buffers, at most, in bytes.
};

Cost set_bands(Graph& graph, int32_t width) {
  Cost cost;
  for (int32_t first = 0; first < graph.nodes.size; ++first) {
    const int32_t last = first + graph.nodes[first].group_length - 1;
    int64_t growth = 0;
    // Backwards, so that readers have their bands first.
    for (int32_t index = last; index >= first; --index) {
      const Node& node = graph.nodes[index];
      const int32_t band = band_of(graph, index, first, width);
      graph.step(index).band_rows = static_cast<uint8_t>(band);
      cost.calls += divide_up<int32_t>(node.rows, band) * weight_of(node);
      int32_t more_rows = band - 1;
      if (index != last) {
        const Node& reader = graph.nodes[node.last_reader];
        const Step& reading = graph.step(node.last_reader);
        const int32_t taken = reader.accumulates ? 1 : rows_taken(reader, node);
        more_rows = reader.replaceable == index ? 0 : max(band, reading.band_rows * taken) - taken;
      } else if (index != first) {
        more_rows = 0;  // It is held whole, and lags behind the input that it may overwrite.
      }
      growth += int64_t{more_rows} * node.row_bytes;
    }
    cost.growth = max(cost.growth, growth);
  }
  return cost;
}

// part * kWholeTime / whole, by long division: the library's 64-bit division is 900 bytes of flash.
int32_t share_of_whole(int64_t part, int64_t whole) {
  static_assert((kWholeTime & (kWholeTime - 1)) == 0);
  if (part >= whole) return kWholeTime;
  int32_t share = 0;
  for (int32_t bit = kWholeTime / 2; bit != 0; bit /= 2) {
    const bool reaches = part >= whole - part;
    share += reaches ? bit : 0;
    part += reaches ? part - whole : part;
  }
  return share;
}

}  // namespace

int64_t count_calls(const Graph& graph) {
  int64_t calls = 0;
  for (Range group; group.end < graph.nodes.size;) {
    group = graph.group_at(group.end);
    const bool is_fused = graph.nodes[group.begin].group_length != 0;
    for (int32_t index = group.begin; index < group.end; ++index) {
      const Node& node = graph.nodes[index];
      int32_t own = node.starts_step ? 1 : 0;
      if (node.accumulates) {
        own = graph.nodes[graph.inputs(index)[0].index()].rows;
      } else if (is_fused) {
        own = divide_up<int32_t>(node.rows, graph.step(index).band_rows);
      }
      calls += own * weight_of(node);
    }
  }
  return calls;
}

int32_t choose_bands(Graph& graph, int64_t worth_bytes) {
  // Both terms are scaled down, so that their products fit.
  constexpr int32_t kShift = 8;
  const int64_t work = min<int64_t>(graph.work >> kShift, INT32_MAX);
  const int64_t call_weight = min<int64_t>(worth_bytes * kWorkPerCall >> kShift, INT32_MAX);
  int32_t best_width = 0;
  int64_t best = INT64_MAX;
  for (int32_t width = 0; width <= 1 << 16; width = max(2 * width, int32_t{16})) {
    const Cost cost = set_bands(graph, width);
    const int64_t memory_term = min<int64_t>(cost.growth, kMaxBytes) * work;
    if (memory_term >= best) break;
    if (memory_term + cost.calls * call_weight < best) {
      best = memory_term + cost.calls * call_weight;
      best_width = width;
    }
  }
  return share_of_whole(set_bands(graph, best_width).calls * kWorkPerCall, graph.work);
}

}  // namespace tarn
