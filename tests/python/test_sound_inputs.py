"""How `tarn run` turns a WAV file into a tensor."""

import io
import struct
import wave

import numpy as np
import pytest

from modelkit.tensors import Quantization
from small_models import identity

SAMPLES = np.array([0, 0.5, -0.5, -1, 0.25, 127 / 128])
PCM = (SAMPLES * 2**15).astype("<i2").tobytes()


def pcm_file(samples, width=2, rate=16000):
    """Samples of [frames] or [frames, channels], as Python's own module writes them."""
    numbers = np.rint(samples * 2 ** (8 * width - 1)).astype("<i8") + (128 if width == 1 else 0)
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((numbers.size // len(numbers), width, rate, 0, "NONE", ""))
        writer.writeframes(numbers.reshape(-1, 1).view("u1")[:, :width].tobytes())
    return file.getvalue()


def chunk(name, content, size=None):
    size = len(content) if size is None else size
    return name + struct.pack("<I", size) + content + bytes(len(content) % 2)


def header(encoding=1, width=2, channels=1, rate=16000, extension=b""):
    fields = encoding, channels, rate, rate * width * channels, width * channels, 8 * width
    return chunk(b"fmt ", struct.pack("<HHIIHH", *fields) + extension)


def riff(*chunks):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


def case(tarn, content, shape=(1, 6), *tensor):
    return identity(tarn, shape, *tensor), tarn.write("x.wav", content)


FORMS = {
    **{f"{8 * width} bits": pcm_file(SAMPLES, width) for width in (1, 2, 3, 4)},
    "float": riff(header(3, 4), chunk(b"data", SAMPLES.astype("<f4").tobytes())),
    "double": riff(header(3, 8), chunk(b"data", SAMPLES.tobytes())),
    "extensible": riff(
        header(0xFFFE, extension=struct.pack("<HHIH14x", 22, 16, 4, 1)), chunk(b"data", PCM)
    ),
    "tagged": riff(chunk(b"JUNK", b"odd"), header(), chunk(b"data", PCM), chunk(b"LIST", b"INFO")),
    "from a pipe": riff(header(), chunk(b"data", PCM, 0xFFFFFFFF)),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_sound(tarn, form):
    np.testing.assert_array_equal(tarn.outputs(*case(tarn, FORMS[form])), [[SAMPLES]])


@pytest.mark.parametrize(
    ("dtype", "quantization", "factor"),
    [
        ("int16", None, 2**15),
        ("int16", Quantization(2**-15), 2**15),
        ("int8", Quantization(2**-7), 128),
    ],
)
def test_integer_inputs_get_their_full_scale(tarn, dtype, quantization, factor):
    got = tarn.outputs(*case(tarn, pcm_file(SAMPLES), (1, 6), dtype, quantization))
    np.testing.assert_array_equal(got, [[SAMPLES * factor]])


def test_other_range_is_asked_for(tarn):
    files = case(tarn, pcm_file(SAMPLES), (1, 6), "int8", Quantization(256.0))
    assert "--sample-range" in tarn.refusal(*files)
    got = tarn.outputs(*files, "--sample-range=-32768,32768")
    np.testing.assert_array_equal(got, [[SAMPLES * 128]])


def test_stereo_is_kept_or_averaged(tarn):
    stereo = np.stack([SAMPLES, SAMPLES[::-1]], axis=1)
    for expected in (stereo, stereo.T, stereo.mean(axis=1)):
        files = case(tarn, pcm_file(stereo), expected.shape)
        np.testing.assert_array_equal(tarn.outputs(*files), [expected])
    assert "2 channels averaged" in tarn("run", *files).stderr


def test_short_sound_is_padded_and_says_so(tarn):
    files = case(tarn, pcm_file(SAMPLES), (8,))
    np.testing.assert_array_equal(tarn.outputs(*files), [[*SAMPLES, 0, 0]])
    assert "6 samples at 16000 Hz, padded with silence to 8" in tarn("run", *files).stderr


def test_long_sound_needs_an_offset(tarn):
    files = case(tarn, pcm_file(SAMPLES), (3,))
    assert "--offset" in tarn.refusal(*files)
    np.testing.assert_array_equal(tarn.outputs(*files, "--offset", 2), [SAMPLES[2:5]])
    assert "no sample 6" in tarn.refusal(*files, "--offset", 6)


@pytest.mark.parametrize("rate", [8000, 44100, 48000])
def test_resampling_keeps_a_tone_and_drops_what_would_alias(tarn, rate):
    def tone(hertz, rate):
        return 0.4 * np.sin(2 * np.pi * hertz * np.arange(rate // 10) / rate)

    sound = tone(1000, rate) + (tone(11000, rate) if rate > 22000 else 0)
    (got,) = tarn.outputs(*case(tarn, pcm_file(sound, rate=rate), (1600,)), "--sample-rate", 16000)
    np.testing.assert_allclose(got[60:-60], tone(1000, 16000)[60:-60], atol=1e-3)


def test_model_of_features_says_so(tarn):
    assert "spectrogram" in tarn.refusal(*case(tarn, pcm_file(SAMPLES), (1, 49, 10, 1)))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        *((pcm_file(SAMPLES)[:kept], "cut short") for kept in (12, 30, 40, -1)),
        (riff(header(7, 1), chunk(b"data", PCM)), "compressed"),
        (riff(header(channels=0), chunk(b"data", PCM)), "0 channels"),
        (riff(header(rate=0), chunk(b"data", PCM)), "0 Hz"),
        (riff(header(width=0), chunk(b"data", PCM)), "damaged"),
        (riff(chunk(b"data", PCM)), "no format"),
        (riff(header(), chunk(b"data", b""), chunk(b"LIST", b"INFO")), "no samples"),
        (riff(header(3, 4), chunk(b"data", np.float32("nan").tobytes())), "nan"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_damaged_files(tarn, content, words):
    assert words in tarn.refusal(*case(tarn, content))
