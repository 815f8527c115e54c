"""Synthetic recordings: eSpeak NG says the wake word, near misses and other words, over noise."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import signal
from scipy.io import wavfile

from front_end import RATE
from modelkit.tensors import Array

WAKE_WORD = "hey tarn"
NEAR_MISSES = (
    *("hey", "tarn", "hey there", "hey Tom", "hey Dan", "a barn", "hey turn", "hey time"),
    *("my car", "tartan", "the town", "hey star", "eight arms", "pattern", "hay cart", "go tarn"),
)
ACCENTS = ("en-gb", "en-us", "en-gb-scotland", "en-gb-x-rp", "en-029", "en-gb-x-gbclan")
TRAINING_VOICES = (
    *("m1", "m2", "m3", "m4", "m5", "m6", "m8", "f1", "f2", "f3", "f4"),
    *("klatt", "klatt2", "klatt3"),
    *("Alex", "Andrea", "Andy", "Annie", "Denis", "Gene", "Hugo", "Jacky", "Lee", "Marco", "Mario"),
    *("adam", "anika", "antonio", "aunty", "belinda", "boris", "caleb", "david", "ed", "grandpa"),
    *("iven", "john", "linda", "max", "norbert", "paul", "quincy", "shelby", "travis", "zac"),
)
HELD_OUT_VOICES = ("m7", "f5", "klatt4", "Alicia", "Michael", "steph", "robert", "grandma")

_DICTIONARY = Path("/usr/share/dict/american-english")
_PHRASES_IN_A_SCENE = 4


@dataclass(frozen=True)
class Phrase:
    text: str
    start: float  # In seconds.
    end: float


@dataclass(frozen=True)
class Recording:
    samples: Array
    phrases: list[Phrase]


def _say(text: str, voice: str, rng: np.random.Generator) -> Array:
    """With a mean power of 1, and no silence at its ends."""
    style = (
        f"-v {rng.choice(ACCENTS)}+{voice} -s {rng.integers(130, 210)} -p {rng.integers(25, 75)}"
    )
    with tempfile.NamedTemporaryFile() as file:
        command = ["espeak-ng", "-w", file.name, *style.split(), text + rng.choice(list(".,!?"))]
        subprocess.run(command, check=True)
        rate, spoken = wavfile.read(file.name)
    # Playing it faster or slower moves the formants, as another vocal tract would.
    samples = signal.resample_poly(spoken.astype(float), RATE + 250 * rng.integers(-9, 10), rate)
    samples = signal.lfilter([1, rng.uniform(-0.9, 0.9)], [1], samples)
    loud = np.flatnonzero(np.abs(samples) > 0.03 * np.abs(samples).max())
    return np.asarray(samples[loud[0] : loud[-1]] / samples[loud[0] : loud[-1]].std())


def scene(texts: list[str], voice: str, rng: np.random.Generator) -> Recording:
    """One speaker in one room, 10 to 35 dB above its noise."""
    pieces, phrases, seconds = [], [], 0.0
    for text in texts:
        pause, sound = np.zeros(int(RATE * rng.uniform(0.3, 0.9))), _say(text, voice, rng)
        start, seconds = seconds + len(pause) / RATE, seconds + (len(pause) + len(sound)) / RATE
        pieces += [pause, sound]
        phrases.append(Phrase(text, start, seconds))
    dry = np.concatenate([*pieces, np.zeros(RATE // 2)])

    echoes = rng.normal(0, rng.uniform(0, 0.04), 3000) * np.exp(-np.arange(3000) / 500)
    noise = signal.lfilter([1], [1, -rng.uniform(0, 0.98)], rng.normal(size=len(dry)))
    noise *= 10 ** (-rng.uniform(10, 35) / 20) / noise.std()
    mixed = (dry + signal.fftconvolve(dry, echoes)[: len(dry)] + noise) * 10 ** rng.uniform(
        2.4, 3.6
    )
    return Recording(mixed.clip(-32768, 32767).astype("int16"), phrases)


def record(scenes: int, voices: tuple[str, ...], seed: int) -> Recording:
    """A quarter of the phrases are the wake word, and another quarter near misses."""
    rng = np.random.default_rng(seed)
    words = np.array([w for w in _DICTIONARY.read_text().split() if w.isalpha() and len(w) < 7])

    def pick_text() -> str:
        other = " ".join(rng.choice(words, rng.integers(1, 4)))
        choices = [WAKE_WORD, rng.choice(NEAR_MISSES), other, f"hey {rng.choice(words)}"]
        return str(rng.choice(choices, p=[0.25, 0.25, 0.4, 0.1]))

    pieces, phrases, seconds = [], [], 0.0
    for _ in range(scenes):
        part = scene([pick_text() for _ in range(_PHRASES_IN_A_SCENE)], rng.choice(voices), rng)
        phrases += [Phrase(p.text, seconds + p.start, seconds + p.end) for p in part.phrases]
        pieces.append(part.samples)
        seconds += len(part.samples) / RATE
    return Recording(np.concatenate(pieces), phrases)
