// Listens for a word: sound goes through a front end, and its features through a streaming model.
#pragma once

#include "tarn/c_api.h"

// The word is heard when the mean of this many scores rises to the threshold.
enum { kSmoothedScores = 5 };

typedef struct Listener {
  TarnInterpreter front_end;  // Load these two, then call listener_start.
  TarnInterpreter model;

  TarnTensor samples;   // The front end's input,
  TarnTensor frame;     // and its output.
  TarnTensor features;  // The model's input, which is one or more frames,
  TarnTensor score;     // and its output.
  size_t sample_bytes;  // How much of each input is filled.
  size_t feature_bytes;
  float scores[kSmoothedScores];
  bool was_above;
  uint64_t samples_heard;
} Listener;

// `sample` counts from the start to the moment of detection.
typedef void OnWord(uint64_t sample, float score);

// Checks that the two models suit each other, and forgets all that has been heard.
TARN_MUST_CHECK TarnStatus listener_start(Listener* listener);

// Takes any number of samples, and runs each model as soon as its input is full.
TARN_MUST_CHECK TarnStatus listener_hear(Listener* listener, const int16_t* samples, size_t count,
                                         OnWord* on_word);
