"""Writes the example's two models and its recording, and measures the accuracy with `tarn run`."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.io import wavfile

import front_end
import network
import speech
import streaming_model
from modelkit.tensors import Array

EXAMPLE = Path(__file__).resolve().parents[1]
FRONT_END = EXAMPLE / "front_end.tflite"
MODEL = EXAMPLE / "hey_tarn.tflite"
SAMPLE = EXAMPLE / "sample.wav"

_STEP_SECONDS = network.FRAMES_IN_A_STEP * front_end.STEP / front_end.RATE
_LATEST_DETECTION = 0.6  # In seconds after the word.


def run(tarn: str, *arguments: str | Path) -> str:
    command = [tarn, "run", *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def real_features(tarn: str, samples: Array) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        sound, features = Path(folder, "sound.npy"), Path(folder, "features.npy")
        np.save(sound, np.resize(samples, (len(samples) // front_end.STEP, front_end.STEP)))
        run(tarn, FRONT_END, sound, "--sequence", "-o", features)
        stored = np.load(features).astype("float32")
    return np.asarray((stored - front_end.QUANTIZATION.zero_point) * front_end.QUANTIZATION.scales)


def targets_and_weights(recording: speech.Recording, steps: int) -> tuple[Array, Array]:
    """The score must be high just after the word. On either side of that it is free."""
    targets, weights = np.zeros(steps, "float32"), np.ones(steps, "float32")

    def during(start: float, end: float) -> slice:
        return slice(round(start / _STEP_SECONDS), round(end / _STEP_SECONDS))

    for phrase in recording.phrases:
        if phrase.text == speech.WAKE_WORD:
            weights[during(phrase.end - 0.1, phrase.end + 0.5)] = 0
            targets[during(phrase.end + 0.03, phrase.end + 0.27)] = 1
    return targets, np.maximum(weights, targets)


def print_accuracy(tarn: str, recording: speech.Recording) -> None:
    with tempfile.NamedTemporaryFile(suffix=".wav") as sound:
        wavfile.write(sound.name, front_end.RATE, recording.samples)
        report = run(tarn, MODEL, sound.name, "--front-end", FRONT_END)
    moments = np.array(re.findall(r"detected at ([\d.]+) s", report), float)
    words = [phrase for phrase in recording.phrases if phrase.text == speech.WAKE_WORD]
    hits = np.array([(moments > w.start) & (moments < w.end + _LATEST_DETECTION) for w in words])
    print(f"heard {hits.any(axis=1).sum()} of {len(words)} wake words")
    print(
        f"{(~hits.any(axis=0)).sum()} false alarms in {len(recording.phrases) - len(words)} other "
        f"phrases, over {len(recording.samples) / front_end.RATE / 60:.0f} minutes"
    )


def main(tarn: str) -> None:
    FRONT_END.write_bytes(front_end.build())
    training = speech.record(2500, speech.TRAINING_VOICES, seed=1)
    features = real_features(tarn, training.samples)
    steps = len(features) // network.FRAMES_IN_A_STEP
    parameters = network.train(features, *targets_and_weights(training, steps), seed=2)
    MODEL.write_bytes(streaming_model.build(parameters, features[:30_000]))

    print_accuracy(tarn, speech.record(500, speech.HELD_OUT_VOICES, seed=3))
    texts = ["hey there", speech.WAKE_WORD, "good morning"]
    sample = speech.scene(texts, speech.HELD_OUT_VOICES[0], np.random.default_rng(4))
    wavfile.write(SAMPLE, front_end.RATE, sample.samples)


if __name__ == "__main__":
    main(sys.argv[1])
