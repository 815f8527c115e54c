"""How `tarn run` turns a WAV, FLAC or Ogg file into a tensor."""

import ctypes
import ctypes.util
import io
import struct
import tempfile
import wave
from pathlib import Path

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


# libsndfile's numbers for a container and an encoding.
FLAC, FLAC_24, VORBIS, OPUS = 0x170002, 0x170003, 0x200060, 0x200064
RF64, MU_LAW, ADPCM = 0x220002, 0x010010, 0x010012


def encoded(samples, kind, rate=16000):
    """Samples of [frames] or [frames, channels], as libsndfile writes them."""
    library = ctypes.CDLL(ctypes.util.find_library("sndfile"))
    library.sf_open.restype = ctypes.c_void_p
    numbers = np.rint(samples * 2**15).astype(np.int16, order="C")
    info = struct.pack("qiiiii4x", 0, rate, numbers.size // len(numbers), kind, 0, 0)
    with tempfile.NamedTemporaryFile() as file:
        for_writing = 0x20
        writer = library.sf_open(file.name.encode(), for_writing, ctypes.create_string_buffer(info))
        assert writer
        writer = ctypes.c_void_p(writer)
        library.sf_writef_short(writer, numbers.tobytes(), ctypes.c_int64(len(numbers)))
        library.sf_close(writer)
        return Path(file.name).read_bytes()


def tone(hertz, rate=16000, seconds=0.1):
    return 0.4 * np.sin(2 * np.pi * hertz * np.arange(round(rate * seconds)) / rate)


def with_flac_length(file, frames):
    """0 stands for a length that isn't known."""
    fields = int.from_bytes(file[21:26], "big") >> 36 << 36 | frames
    return file[:21] + fields.to_bytes(5, "big") + file[26:]


def chunk(name, content, size=None):
    size = len(content) if size is None else size
    return name + struct.pack("<I", size) + content + bytes(len(content) % 2)


def header(encoding=1, width=2, channels=1, rate=16000, extension=b"", bits=None):
    frame = width * channels
    fields = encoding, channels, rate, rate * frame, frame, bits or 8 * width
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
    "from sox's pipe": riff(header(), chunk(b"data", PCM, 0x7FFFF000)),
    "never closed": riff(header(), chunk(b"data", b"")) + PCM,
    "with no sizes": b"RIFF\0\0\0\0WAVE" + header() + chunk(b"data", PCM, 0),
    "with a damaged tag": riff(header(), chunk(b"PEAK", b"?"), chunk(b"data", PCM)),
    **{
        f"{bits} bits in 32": riff(
            header(width=4, bits=bits), chunk(b"data", (SAMPLES * 2**31).astype("<i4").tobytes())
        )
        for bits in (20, 24)
    },
    "rf64": encoded(SAMPLES, RF64) + chunk(b"LIST", b"INFO"),
    "flac": encoded(SAMPLES, FLAC),
    "flac of 24 bits": encoded(SAMPLES, FLAC_24),
    "flac from a pipe": with_flac_length(encoded(SAMPLES, FLAC), 0),
    "flac between tags": b"ID3\3\0\0\0\0\1\2"
    + bytes(130)
    + encoded(SAMPLES, FLAC)
    + b"TAG".ljust(128),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_sound(tarn, form):
    np.testing.assert_array_equal(tarn.outputs(*case(tarn, FORMS[form])), [[SAMPLES]])


def test_one_byte_is_a_sound(tarn):
    content = riff(header(width=1), chunk(b"data", b"\xc0"))
    np.testing.assert_array_equal(tarn.outputs(*case(tarn, content, (2,))), [[0.5, 0]])


@pytest.mark.parametrize("kind", [VORBIS, OPUS, MU_LAW, ADPCM], ids=hex)
def test_lossy_sound_is_close(tarn, kind):
    stereo = np.stack([tone(440), tone(300) / 2], axis=1)
    (got,) = tarn.outputs(*case(tarn, encoded(stereo, kind), stereo.shape), "--offset", 0)
    np.testing.assert_allclose(got[200:-200], stereo[200:-200], atol=0.03)


def test_folder_of_every_kind(tarn):
    (tarn.folder / "sounds").mkdir()
    kinds = {"a.flac": FLAC, "b.OGG": VORBIS, "c.oga": VORBIS, "d.opus": OPUS, "e.wav": MU_LAW}
    for name, kind in kinds.items():
        tarn.write(f"sounds/{name}", encoded(tone(400), kind))
    # This is a crest of the tone.
    done = tarn("run", identity(tarn, (1, 2)), "sounds", "--offset", 809, "-o", "results.csv")
    assert done.returncode == 0, done.stderr
    rows = [line.split(",") for line in (tarn.folder / "results.csv").read_text().split()[1:]]
    assert [row[0] for row in rows] == list(kinds)
    assert [float(row[-1]) for row in rows] == pytest.approx([0.4] * 5, abs=0.03)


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
    sound = tone(1000, rate) + (tone(11000, rate) if rate > 22000 else 0)
    (got,) = tarn.outputs(*case(tarn, pcm_file(sound, rate=rate), (1600,)), "--sample-rate", 16000)
    np.testing.assert_allclose(got[60:-60], tone(1000, 16000)[60:-60], atol=1e-3)


@pytest.mark.parametrize(
    ("rate", "model_rate"), [(44100, 16000), (11025, 16000), (8001, 8000), (44100, 50), (20, 16000)]
)
def test_a_part_is_resampled_as_it_is_within_the_whole(tarn, rate, model_rate):
    lower = min(rate, model_rate)
    hertz, seconds = lower / 16.3, 200 / lower
    stereo = np.stack([tone(hertz, rate, seconds), -tone(hertz, rate, seconds) / 2], axis=1)
    expected = tone(hertz, model_rate, seconds)
    first = len(expected) // 2 + 1
    files = case(tarn, pcm_file(stereo, 3, rate), (2, 20))
    (got,) = tarn.outputs(*files, "--sample-rate", model_rate, "--offset", first)
    expected = expected[first : first + 20]
    np.testing.assert_allclose(got, [expected, -expected / 2], atol=1e-4)


@pytest.mark.parametrize(("rate", "model_rate"), [(48000, 16000), (8000, 44100), (44100, 100)])
def test_resampled_sound_lasts_to_its_end(tarn, rate, model_rate):
    files = case(tarn, pcm_file(np.full(rate, 0.5), rate=rate), (model_rate + 3,))
    (got,) = tarn.outputs(*files, "--sample-rate", model_rate)
    assert got[:-3].min() > 0.05
    assert list(got[-3:]) == [0] * 3


@pytest.mark.parametrize("hop", [300, 5000, 70000])
def test_steps_are_resampled_without_seams(tarn, hop):
    files = case(tarn, pcm_file(tone(440, 22050, 10), rate=22050), (400,))
    options = "--sample-rate", 16000, "--sequence", "--hop", hop, "--offset", 100
    windows = np.lib.stride_tricks.sliding_window_view(tone(440, 16000, 10)[100:], 400)
    np.testing.assert_allclose(tarn.outputs(*files, *options), [windows[::hop]], atol=1e-4)


def test_model_of_features_says_so(tarn):
    assert "spectrogram" in tarn.refusal(*case(tarn, pcm_file(SAMPLES), (1, 49, 10, 1)))


NOISE = np.random.default_rng(1).uniform(-0.5, 0.5, 80000)
LONG_FLAC = encoded(NOISE, FLAC)
PAGES = [b"OggS" + page for page in encoded(NOISE, VORBIS).split(b"OggS")[1:]]
LONG_OGG = b"".join(PAGES)


def ogg_page(packet):
    """The first of a stream."""
    page = bytearray(b"OggS\0\2" + bytes(20) + bytes([1, len(packet)]) + packet)
    checksum = 0
    for byte in page:
        checksum ^= byte << 24
        for _ in range(8):
            checksum = checksum << 1 ^ (0x104C11DB7 if checksum >> 31 else 0)
    page[22:26] = struct.pack("<I", checksum)
    return bytes(page)


def with_a_wrong_byte(file):
    middle = len(file) // 2
    return file[:middle] + bytes([file[middle] ^ 1]) + file[middle + 1 :]


DOUBTFUL = {
    "more than its header says": (pcm_file(SAMPLES) + PCM, "without 12 bytes"),
    "cut rf64": (encoded(SAMPLES, RF64)[:-2], "cut short at 10 of its 12 bytes"),
    "flac of no length": (with_flac_length(LONG_FLAC, 0), "perhaps cut short"),
    "ogg with no last page": (b"".join(PAGES[:-1]), "perhaps cut short"),
}


@pytest.mark.parametrize("form", DOUBTFUL)
def test_sound_that_may_be_missing_is_stated(tarn, form):
    content, words = DOUBTFUL[form]
    done = tarn("run", *case(tarn, content), "--offset", 0)
    assert done.returncode == 0
    assert words in done.stderr


@pytest.mark.parametrize(
    "content", [FORMS["tagged"], LONG_FLAC, LONG_OGG], ids=["wav", "flac", "ogg"]
)
def test_whole_sound_raises_no_doubt(tarn, content):
    assert " at 16000 Hz, padded" in tarn("run", *case(tarn, content, (80001,))).stderr


def test_flac_of_no_stated_length_has_the_limit_too(tarn):
    silence = encoded(np.zeros((4096, 8)), FLAC)
    frame = silence[silence.rindex(b"\xff\xf8") :]
    content = with_flac_length(silence, 0) + frame * (10**8 // (4096 * 8))
    assert "limit of 100000000" in tarn.refusal(*case(tarn, content))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        *((pcm_file(SAMPLES)[:kept], "cut short") for kept in (12, 30, 40, -1)),
        (riff(header(0x55, 1), chunk(b"data", PCM)), "compressed"),
        (riff(header(channels=0), chunk(b"data", PCM)), "0 channels"),
        (riff(header(rate=0), chunk(b"data", PCM)), "0 Hz"),
        (riff(header(width=0), chunk(b"data", PCM)), "damaged"),
        (riff(chunk(b"data", PCM)), "no format"),
        (riff(header(), chunk(b"data", b""), chunk(b"LIST", b"INFO")), "no samples"),
        (riff(header(3, 4), chunk(b"data", np.float32("nan").tobytes())), "nan"),
        (riff(header(channels=65), chunk(b"data", PCM)), "65 channels"),
        (riff(header(rate=1000001), chunk(b"data", PCM)), "1000001 Hz"),
        *((file[:kept], "cut short") for file in (LONG_FLAC, LONG_OGG) for kept in (20, 9000, -1)),
        *((with_a_wrong_byte(file), "damaged") for file in (LONG_FLAC, LONG_OGG)),
        (with_flac_length(LONG_FLAC, 10**8 + 1), "100000001 samples, and the limit"),
        (b"".join(PAGES[:3] + PAGES[4:]), "a page is missing"),
        (LONG_OGG + encoded(SAMPLES, VORBIS), "more than one stream"),
        (LONG_FLAC + LONG_FLAC, "more than one stream"),
        (ogg_page(b"\x7fFLAC"), "neither Vorbis nor Opus"),
        (b"ID3\3" + bytes(6) + b"\xff\xfb" + bytes(99), "save it as WAV or FLAC"),
    ],
    ids=lambda value: value if isinstance(value, str) else "file",
)
def test_damaged_files(tarn, content, words):
    assert words in tarn.refusal(*case(tarn, content))
