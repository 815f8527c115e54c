"""The digit reader in examples/, as the README runs it."""

import re

import numpy as np
import pytest
from PIL import Image

from comparison import assert_tarn_gives
from modelkit import tflm
from small_models import DEMO, DEMO_FOLDER

PICTURES = sorted((DEMO_FOLDER / "pictures").iterdir())
INPUT_SHAPE = (1, 32, 20, 1)

each_picture = pytest.mark.parametrize("picture", PICTURES, ids=lambda path: path.name)


def digit_in(picture):
    return int(picture.stem.removeprefix("digit_"))


@each_picture
def test_reads_the_picture(tarn, picture):
    (scores,) = tarn.outputs(DEMO, picture)
    assert scores.shape == (1, 10)
    assert scores.argmax() == digit_in(picture)


@each_picture
def test_prints_the_digit_first(tarn, picture):
    done = tarn("run", DEMO, picture)
    assert done.returncode == 0, done.stderr
    # A ranking line starts with an index, perhaps in brackets.
    ranking = re.findall(r"^\W*(\d)\b(?!\.)", done.stdout, re.MULTILINE)
    assert ranking[:1] == [str(digit_in(picture))], done.stdout


def test_matches_tflm(tarn, seed):
    # A blend of two digits keeps the softmax off its limits, where it would hide small errors.
    rng = np.random.default_rng(seed)
    size = INPUT_SHAPE[2], INPUT_SHAPE[1]
    first, second = (
        np.asarray(Image.open(PICTURES[index]).convert("L").resize(size))
        for index in rng.choice(len(PICTURES), 2, replace=False)
    )
    pixels = rng.normal(first / 2 + second / 2, 12).clip(0, 255)
    inputs = [(pixels - 128).astype(np.int8).reshape(INPUT_SHAPE)]
    model = DEMO.read_bytes()
    assert_tarn_gives(tarn, model, inputs, tflm.run(model, inputs))
