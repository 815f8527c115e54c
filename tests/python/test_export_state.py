"""Exported folders of models that have state, loops or signals."""

import os
import re

import numpy as np
import pytest

import compression_cases
import detection_cases
import recurrent_cases
from exported_folders import call, compile_all, export
from stateful_models import FRONT_END, SPEECH, WAKE_WORD, counter, running_total


def self_test(folder, status=0):
    """Compiles only what has no object yet, as the first call leaves them."""
    sources = [source for source in folder.rglob("*.cc") if not source.with_suffix(".o").exists()]
    compile_all(sources, "c++", "-std=c++17", "-Wall", "-Wextra", "-Werror")
    call("c++", *folder.rglob("*.o"), "-o", folder / "self_test")
    return call(folder / "self_test", status=status)


def test_the_self_test_checks_every_step(tarn):
    files = tarn.write_case(running_total(), [np.ones((5, 2), "float32")])
    folder = export(tarn, *files, "--sequence", "--compiled")
    assert "passed" in self_test(folder)

    source = folder / "model_self_test.cc"
    last_total = r"(kOutput0\[\] = {(\s*0x..,){39}\s*)0x42"
    wrong, count = re.subn(last_total, r"\g<1>0x43", source.read_text())
    assert count == 1
    source.write_text(wrong)
    source.with_suffix(".o").unlink()
    assert "differs" in self_test(folder, status=1)


def random_model(module, key):
    return lambda: module.GENERATORS[key](np.random.default_rng(1)).model()


MODELS = {
    "front end": FRONT_END.read_bytes,
    "wake word": WAKE_WORD.read_bytes,
    "loop": counter,
    "lstm": random_model(recurrent_cases, ("UNIDIRECTIONAL_SEQUENCE_LSTM", "int8")),
    "svdf": random_model(recurrent_cases, ("SVDF", "int8 with int16 state")),
    "detection": random_model(detection_cases, next(iter(detection_cases.GENERATORS))),
    "decode": random_model(compression_cases, next(iter(compression_cases.GENERATORS))),
}
COMPILED = ("--compiled",)
SAMPLE = {("front end", ()), ("wake word", COMPILED), ("lstm", COMPILED)}


@pytest.mark.parametrize("options", [(), COMPILED], ids=["loaded", "compiled"])
@pytest.mark.parametrize("name", MODELS)
def test_a_folder_has_all_that_its_model_needs(tarn, name, options):
    if (name, options) not in SAMPLE and "VARIANTS" not in os.environ:
        pytest.skip("`make test-variants` builds this folder")
    inputs = (SPEECH, "--sequence") if name == "front end" else ()
    folder = export(tarn, tarn.write("m.tflite", MODELS[name]()), *inputs, *options)
    assert "passed" in self_test(folder)
