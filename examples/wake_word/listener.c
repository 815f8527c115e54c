#include "listener.h"

#include <string.h>

static const float kThreshold = 0.9F;

static TarnStatus refusal(const char* message) {
  return (TarnStatus){TARN_INVALID_ARGUMENT, message};
}

// Finds a model's only input and output, and gives it the state that it had after its load.
static TarnStatus start_model(TarnInterpreter* model, TarnTensor* input, TarnTensor* output) {
  TarnInfo info;
  TarnStatus status = tarn_info(model, &info);
  if (!status.code && (info.input_count != 1 || info.output_count != 1)) {
    return refusal("each model must have one input and one output");
  }
  if (!status.code) status = tarn_input(model, 0, input);
  if (!status.code) status = tarn_output(model, 0, output);
  return status.code ? status : tarn_reset(model);
}

TarnStatus listener_start(Listener* l) {
  TarnStatus status = start_model(&l->front_end, &l->samples, &l->frame);
  if (!status.code) status = start_model(&l->model, &l->features, &l->score);
  if (status.code) return status;

  if (l->samples.type != TARN_INT16 || l->samples.bytes == 0 || l->frame.bytes == 0) {
    return refusal("the front end must take int16 samples, and give a frame of features");
  }
  if (l->features.type != l->frame.type || l->features.scale != l->frame.scale ||
      l->features.zero_point != l->frame.zero_point || l->features.bytes < l->frame.bytes ||
      l->features.bytes % l->frame.bytes != 0) {
    return refusal("the model must take whole frames, as the front end quantises them");
  }
  if (l->score.type != TARN_INT8 || l->score.bytes != 1) {
    return refusal("the model must give one int8 score");
  }
  l->sample_bytes = l->feature_bytes = 0;
  memset(l->scores, 0, sizeof l->scores);
  l->was_above = false;
  l->samples_heard = 0;
  return status;
}

static void weigh_score(Listener* l, OnWord* on_word) {
  memmove(l->scores, l->scores + 1, sizeof l->scores - sizeof l->scores[0]);
  l->scores[kSmoothedScores - 1] =
      l->score.scale * (float)(*(const int8_t*)l->score.data - l->score.zero_point);
  float sum = 0;
  for (int i = 0; i < kSmoothedScores; ++i) sum += l->scores[i];
  const bool is_above = sum >= kThreshold * kSmoothedScores;
  if (is_above && !l->was_above) on_word(l->samples_heard, sum / kSmoothedScores);
  l->was_above = is_above;
}

// Both models keep their own history, so each sample and each frame goes in only once.
static TarnStatus take_step(Listener* l, OnWord* on_word) {
  TarnStatus status = tarn_invoke(&l->front_end, NULL);
  if (status.code) return status;
  memcpy((char*)l->features.data + l->feature_bytes, l->frame.data, l->frame.bytes);
  l->feature_bytes = (l->feature_bytes + l->frame.bytes) % l->features.bytes;
  if (l->feature_bytes != 0) return status;

  status = tarn_invoke(&l->model, NULL);
  if (!status.code) weigh_score(l, on_word);
  return status;
}

TarnStatus listener_hear(Listener* l, const int16_t* samples, size_t count, OnWord* on_word) {
  TarnStatus status = {TARN_OK, ""};
  while (count > 0 && !status.code) {
    const size_t room = (l->samples.bytes - l->sample_bytes) / sizeof *samples;
    const size_t taken = count < room ? count : room;
    memcpy((char*)l->samples.data + l->sample_bytes, samples, taken * sizeof *samples);
    l->sample_bytes = (l->sample_bytes + taken * sizeof *samples) % l->samples.bytes;
    l->samples_heard += taken;
    samples += taken;
    count -= taken;
    if (taken == room) status = take_step(l, on_word);
  }
  return status;
}
