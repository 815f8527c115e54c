#include "tarn/base/no_fusing.h"
//
#include "tarn/base/float_functions.h"
#include "tarn/kernels/detection/postprocess.h"

namespace tarn {
namespace {

// Each corner has a y and an x.
struct Box {
  float low[2];
  float high[2];

  ExactFloat area() const { return (Exact(high[0]) - low[0]) * (Exact(high[1]) - low[1]); }
};

float intersection_over_union(const Box& a, const Box& b) {
  if (a.area() <= 0 || b.area() <= 0) return 0;
  const auto shared = [&](int32_t axis) {
    const ExactFloat high = min(a.high[axis], b.high[axis]);
    return Exact(max<float>(high - max(a.low[axis], b.low[axis]), 0));
  };
  const ExactFloat intersection = shared(0) * shared(1);
  return intersection / (a.area() + b.area() - intersection);
}

// A box or a class. Of two with one score, the earlier wins.
struct Candidate {
  float score;
  int32_t index;

  bool beats(const Candidate& other) const {
    return score > other.score || (score == other.score && index < other.index);
  }
};

// Gives out an array's candidates from the best down.
class Heap {
 public:
  Heap(Candidate* items, int32_t size) : items_(items), size_(size) {
    for (int32_t at = size / 2 - 1; at >= 0; --at) sift_down(at);
  }

  bool empty() const { return size_ == 0; }

  Candidate take_best() {
    const Candidate best = items_[0];
    items_[0] = items_[--size_];
    sift_down(0);
    return best;
  }

 private:
  void sift_down(int32_t at) {
    for (int32_t child = 2 * at + 1; child < size_; at = child, child = 2 * at + 1) {
      if (child + 1 < size_ && items_[child + 1].beats(items_[child])) ++child;
      if (!items_[child].beats(items_[at])) return;
      swap(items_[at], items_[child]);
    }
  }

  Candidate* items_;
  int32_t size_;
};

struct Workspace {
  Workspace(const DetectionParams& p, ScratchArrays& scratch)
      : boxes(scratch.take<Candidate>(p.box_count)),
        classes(scratch.take<Candidate>(p.class_count)),
        kept(scratch.take<Box>(min(p.most_boxes, p.box_count))) {}

  Candidate* boxes;
  Candidate* classes;
  Box* kept;
};

class Detector {
 public:
  Detector(const DetectionParams& params, const WholeTensors& tensors, const Workspace& workspace)
      : p_(params), tensors_(tensors), w_(workspace) {}

  void run() {
    for (int32_t output = kBoxes; output < kCount; ++output) {
      memset(tensors_.output(output), 0, p_.output_count * entry_bytes(output));
    }
    const int32_t count = p_.most_per_class != 0 ? detect_by_class() : detect_by_box();
    store(tensors_.output(kCount), 0, static_cast<float>(count));
  }

 private:
  enum Output : int32_t { kBoxes, kClasses, kOutputScores, kCount };

  static size_t entry_bytes(int32_t output) {
    return output == kBoxes ? sizeof(Box) : sizeof(float);
  }

  TARN_INLINE float number(DetectionInput input, int32_t box, int32_t column) const {
    const DetectionParams::Numbers& of = p_.inputs[input];
    const int32_t index = box * of.per_box + column;
    const uint8_t* const data = tensors_.input(input);
    if (of.type == Type::kFloat32) return load<float>(data, index);
    const int32_t stored = of.type == Type::kInt8 ? load<int8_t>(data, index) : data[index];
    return (stored - of.quantization.zero_point) * Exact(of.quantization.scale);
  }

  TARN_INLINE float score(int32_t box, int32_t label) const {
    return number(kScores, box, p_.inputs[kScores].per_box - p_.class_count + label);
  }

  Box decode(int32_t index) const {
    Box box{};
    for (int32_t axis = 0; axis < 2; ++axis) {
      const auto encoding = [&](int32_t k) {
        return Exact(number(kEncodings, index, k)) / p_.scales[k];
      };
      const float size = number(kAnchors, index, 2 + axis);
      const ExactFloat centre = encoding(axis) * size + number(kAnchors, index, axis);
      const float half = Exact(0.5F) * real::exp(encoding(2 + axis)) * size;
      box.low[axis] = centre - half;
      box.high[axis] = centre + half;
    }
    return box;
  }

  // Calls keep(candidate, box) for each box, from the best down, that overlaps none before it too
  // much. It ends after `most`, or when `keep` returns false.
  template <class ScoreOf, class Keep>
  void suppress(int32_t most, ScoreOf score_of, Keep keep) const {
    int32_t count = 0;
    for (int32_t box = 0; box < p_.box_count; ++box) {
      const float value = score_of(box);
      if (value >= p_.least_score) w_.boxes[count++] = {value, box};
    }
    Heap heap(w_.boxes, count);
    for (int32_t kept = 0; kept < most && !heap.empty();) {
      const Candidate candidate = heap.take_best();
      const Box box = decode(candidate.index);
      const auto hides = [&](const Box& better) {
        return intersection_over_union(better, box) > p_.most_overlap;
      };
      int32_t rival = 0;
      while (rival < kept && !hides(w_.kept[rival])) ++rival;
      if (rival < kept) continue;
      w_.kept[kept++] = box;
      if (!keep(candidate, box)) return;
    }
  }

  void write(int32_t at, const Box& box, Candidate label) const {
    store(tensors_.output(kBoxes), at, box);
    store(tensors_.output(kClasses), at, static_cast<float>(label.index));
    store(tensors_.output(kOutputScores), at, label.score);
  }

  int32_t detect_by_box() const {
    const auto best_score = [this](int32_t box) {
      float best = score(box, 0);
      for (int32_t label = 1; label < p_.class_count; ++label) best = max(best, score(box, label));
      return best;
    };
    int32_t count = 0;
    suppress(p_.most_boxes, best_score, [&](Candidate candidate, const Box& box) {
      for (int32_t i = 0; i < p_.class_count; ++i) w_.classes[i] = {score(candidate.index, i), i};
      Heap labels(w_.classes, p_.class_count);
      for (int32_t i = 0; i < p_.classes_per_box && !labels.empty(); ++i) {
        write(count * p_.classes_per_box + i, box, labels.take_best());
      }
      ++count;
      return true;
    });
    return count;
  }

  // The outputs are the best so far, in order. False if this one is no better than any of a full
  // list.
  bool insert(const Box& box, Candidate label, int32_t& count) const {
    int32_t at = count;
    while (at > 0 && label.score > load<float>(tensors_.output(kOutputScores), at - 1)) --at;
    if (at == p_.most_boxes) return false;
    count = min(count + 1, p_.most_boxes);
    for (int32_t output = kBoxes; output < kCount; ++output) {
      uint8_t* const entry = tensors_.output(output) + at * entry_bytes(output);
      memmove(entry + entry_bytes(output), entry, (count - 1 - at) * entry_bytes(output));
    }
    write(at, box, label);
    return true;
  }

  int32_t detect_by_class() const {
    int32_t count = 0;
    for (int32_t label = 0; label < p_.class_count; ++label) {
      suppress(
          min(p_.most_per_class, p_.most_boxes), [&](int32_t box) { return score(box, label); },
          [&](Candidate found, const Box& box) {
            return insert(box, {found.score, label}, count);
          });
    }
    return count;
  }

  const DetectionParams& p_;
  const WholeTensors& tensors_;
  Workspace w_;
};

void run(const DetectionParams& p, const WholeTensors& tensors) {
  ScratchArrays scratch(tensors.scratch());
  Detector(p, tensors, Workspace(p, scratch)).run();
}

}  // namespace

int64_t DetectionParams::scratch_bytes() const {
  ScratchArrays counter;
  const Workspace workspace(*this, counter);
  return counter.bytes();
}

constexpr Kernel kDetectionKernel = whole_tensor_kernel<DetectionParams, run>();

}  // namespace tarn
