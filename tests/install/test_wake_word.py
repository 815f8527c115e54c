"""examples/wake_word on an emulated Cortex-M4 and ESP32-S3, built as its README says."""

import json
import re
import shutil

import pytest

from installs import EXAMPLES, INSTALLS, attempt, run, run_example

FOLDER = EXAMPLES / "wake_word"
FRONT_END = FOLDER / "front_end.tflite"
WAKE_WORD = FOLDER / "hey_tarn.tflite"
SPEECH = FOLDER / "sample.wav"
SOUND = SPEECH.read_bytes()

# In the order of the README's commands: each target's build folder, and what runs its firmware.
BOARDS = {
    "cortex-m4": ("build/wake_word", "boards/cortex_m4/emulate"),
    "esp32s3": ("build/wake_word_esp32s3", "boards/esp32/emulate"),
}


@pytest.fixture(scope="module", params=BOARDS)
def target(request):
    if request.param.startswith("esp32") and not shutil.which("clang-22"):
        pytest.skip(f"{request.param} needs clang-22, which is missing")
    return request.param


@pytest.fixture(scope="module")
def as_in_the_readme(target, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wake_word")
    return folder, run_example("wake_word", list(BOARDS).index(target), folder)


@pytest.fixture
def listen(target, as_in_the_readme, tmp_path):
    build, emulate = BOARDS[target]
    shutil.copy(as_in_the_readme[0] / build / "wake_word", tmp_path)

    def listen(front_end=FRONT_END, model=WAKE_WORD, sound=SOUND):
        shutil.copy(front_end, tmp_path / "f.tflite")
        shutil.copy(model, tmp_path / "m.tflite")
        (tmp_path / "s.wav").write_bytes(sound)
        command = EXAMPLES / emulate, "wake_word", "f.tflite", "m.tflite", "s.wav"
        return attempt(*command, cwd=tmp_path, timeout=120)

    return listen


def test_hears_the_word_when_the_host_does_in_the_arenas_that_it_states(target, as_in_the_readme):
    tarn, printed = INSTALLS / "cmake/bin/tarn", as_in_the_readme[1]
    for role, model in (("front end", FRONT_END), ("model", WAKE_WORD)):
        plan = json.loads(run(tarn, "inspect", model, "--target", target, "--json"))
        assert f"{role}: back end {plan['backend']}, arena {plan['arena_bytes']} bytes\n" in printed
    on_host = run(tarn, "run", WAKE_WORD, SPEECH, "--front-end", FRONT_END)
    (moment,) = re.findall(r"detected at (\S+) s", on_host)
    assert re.findall(r"heard the word at (\S+) s", printed) == [moment]


def test_other_words_are_passed_over_in_a_file_with_an_editors_notes(listen):
    notes = b"LIST\x05\0\0\0INFO.\0"
    done = listen(sound=SOUND[:36] + notes + SOUND[36 : 44 + 2 * 26_000])
    assert (done.returncode, "heard" in done.stdout) == (0, False), done.stderr


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"sound": b"OggS" + bytes(99)}, "not a WAV"),
        ({"sound": SOUND[:30]}, "ends before its sound"),
        ({"sound": SOUND[:24] + (44100).to_bytes(4, "little") + SOUND[28:]}, "16 kHz"),
        ({"front_end": WAKE_WORD, "model": FRONT_END}, "must take int16 samples"),
        ({"model": FRONT_END}, "must take whole frames"),
        ({"model": FOLDER / "main.c"}, "text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_cause(listen, files, words):
    done = listen(**files)
    assert done.returncode == 1
    assert words in done.stderr
