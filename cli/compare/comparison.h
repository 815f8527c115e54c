// What `tarn compare` finds out, and the two ways in which it says so.
#pragma once

#include "compare/difference.h"
#include "compare/pairing.h"
#include "run/classes.h"

namespace tarn::cli {

struct ComparedLayer : Layer {
  Difference difference = {};
  bool is_noise =
      false;  // Its terms cancel in both models, so a share of its signal means nothing.
  bool grows = false;
  bool saturates = false;
};

struct Disagreement {
  std::string sample;
  size_t float_class;
  size_t quantized_class;
};

struct ComparedOutput {
  TensorInfo tensor;
  Difference difference = {};
  // The rest is for an output that chooses among classes.
  size_t judged = 0;
  std::vector<Disagreement> disagreements = {};
  size_t with_truth = 0;  // Samples whose folder names their class, and how many each got right.
  size_t float_right = 0;
  size_t quantized_right = 0;

  size_t agreed() const { return judged - disagreements.size(); }
};

struct Comparison {
  std::vector<ComparedLayer> layers;
  std::vector<ComparedOutput> outputs;
  Labels labels = {};
  size_t judged_output = 0;  // The one that the samples' own classes are about.
  size_t inferences = 0;

  // Sets the layers' marks, once all the inputs have run.
  void mark_layers();
  // Null if no layer has that mark.
  const ComparedLayer* first_marked(bool ComparedLayer::*mark) const;
};

// A smaller share of the signal is ordinary rounding.
constexpr double kNotableError = 0.05;

void print_text(const Comparison& comparison);
void print_json(const Comparison& comparison);

}  // namespace tarn::cli
