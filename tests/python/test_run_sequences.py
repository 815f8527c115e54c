"""What the command does with models that have state, loops, signatures and front ends."""

import re
import wave

import numpy as np
import pytest

from comparison import assert_same, assert_tarn_gives
from modelkit import layers, tflm
from modelkit.graph import Graph
from modelkit.tensors import Quantization
from stateful_models import (
    FIRST_TOTAL,
    FRONT_END,
    SPEECH,
    WAKE_WORD,
    counter,
    row_by_row,
    running_total,
)

ROWS = np.arange(14, dtype="float32").reshape(7, 2)


def passing(shape):
    graph = Graph()
    return graph.serialize(layers.reshape(graph, graph.input(shape, "float32"), shape))


def table(rows):
    return "".join(f"{x},{y}\n" for x, y in [("x", "y"), *rows]).encode()


def speech():
    with wave.open(str(SPEECH)) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), "<i2")


def in_steps(values, *shape):
    flat = values.ravel()
    return flat[: flat.size - flat.size % np.prod(shape)].reshape(-1, *shape)


@pytest.mark.parametrize(
    ("name", "content"), [("x.npy", ROWS), ("x.csv", table(ROWS)), ("x.bin", ROWS.tobytes())]
)
def test_state_carries_on_from_its_initial_values(tarn, name, content):
    files = tarn.write("m.tflite", running_total()), tarn.write(name, content)
    assert_same(tarn.outputs(*files, "--sequence")[0], FIRST_TOTAL + ROWS.cumsum(axis=0))


def test_a_table_of_results_has_a_row_for_each_step(tarn):
    done = tarn("run", *tarn.write_case(running_total(), [ROWS]), "--sequence", "-o", "y.csv")
    assert done.returncode == 0, done.stderr
    written = np.loadtxt(tarn.folder / "y.csv", delimiter=",", dtype="float32")
    assert_same(written, FIRST_TOTAL + ROWS.cumsum(axis=0))


@pytest.mark.parametrize(
    ("options", "starts"), [((), [0, 3]), (("--hop", 2, "--offset", 1), [1, 3])]
)
def test_a_long_table_is_cut_into_steps(tarn, options, starts):
    files = tarn.write("m.tflite", passing((3, 2))), tarn.write("x.csv", table(ROWS))
    (steps,) = tarn.outputs(*files, "--sequence", *options)
    assert_same(steps, np.stack([ROWS[start : start + 3] for start in starts]))
    assert "without the last 1 row" in tarn("run", *files, "--sequence", *options).stderr


def test_a_long_sound_is_cut_into_steps(tarn):
    model = tarn.write("m.tflite", passing((1, 400)))
    (steps,) = tarn.outputs(model, SPEECH, "--sequence", "--hop", 160)
    windows = np.lib.stride_tricks.sliding_window_view(speech(), 400)[::160]
    assert_same(steps[:, 0], (windows / 32768).astype("float32"))


def test_too_little_for_one_step_is_refused(tarn):
    files = tarn.write("m.tflite", passing((9, 2))), tarn.write("x.csv", table(ROWS))
    assert "one step takes 9 rows, but there are only 7" in tarn.refusal(*files, "--sequence")


def test_inputs_must_have_as_many_steps_as_each_other(tarn):
    files = tarn.write_case(row_by_row(), [np.zeros((3, 1, 3), "float32"), np.int32([1, 2])])
    assert re.search("3.*2|2.*3", tarn.refusal(*files, "--sequence").splitlines()[-1])


@pytest.mark.parametrize("option", ["--hop", "--smooth", "--threshold", "--feature-hop"])
def test_options_of_sequences_are_wrong_without_one(tarn, option):
    done = tarn("run", *tarn.write_case(running_total(), [ROWS[0]]), option, 1)
    assert (done.returncode, f"{option} needs" in done.stderr) == (2, True)


def test_a_front_end_gives_what_tflm_gives_with_both_models(tarn):
    (features,) = tflm.run_sequence(FRONT_END.read_bytes(), [in_steps(speech(), 160)])
    (scores,) = tflm.run_sequence(WAKE_WORD.read_bytes(), [in_steps(features, 1, 3, 1, 32)])
    for options in ((), ("--compiled", "--plan", "memory")):
        assert_same(tarn.outputs(WAKE_WORD, SPEECH, "--front-end", FRONT_END, *options)[0], scores)

    means = np.convolve((scores.ravel() + 128.0) / 256, np.ones(5) / 5)
    moment = 0.03 * (np.argmax(means >= 0.9) + 1)
    printed = tarn("run", WAKE_WORD, SPEECH, "--front-end", FRONT_END).stdout
    assert re.findall(r"detected at (\S+) s", printed) == [f"{moment:.3f}"]


def test_a_model_without_state_sees_a_window_that_slides_over_the_frames(tarn):
    graph = Graph()
    x = graph.input((1, 4, 32), "int8", Quantization(11 / 255, -128))
    model = tarn.write("m.tflite", graph.serialize(layers.reshape(graph, x, (4, 32))))
    (frames,) = tarn.outputs(FRONT_END, SPEECH, "--sequence")
    windows = np.stack([frames[start : start + 4] for start in range(len(frames) - 3)])
    for hop, options in ((1, ()), (3, ("--feature-hop", 3))):
        (seen,) = tarn.outputs(model, SPEECH, "--front-end", FRONT_END, *options)
        assert_same(seen, windows[::hop])


def test_a_front_end_that_does_not_fit_is_refused(tarn):
    model = tarn.write("m.tflite", passing((1, 40)))
    assert "no number of those fills" in tarn.refusal(model, SPEECH, "--front-end", FRONT_END)


def test_a_detection_is_the_rise_of_the_mean_score(tarn):
    scores = np.float32([0, 1, 0, 0, 0.75, 0.75, 1, 0, 0, 1, 0.5]).reshape(-1, 1)
    files = tarn.write_case(passing((1,)), [scores])
    printed = tarn("run", *files, "--sequence", "--smooth", 2, "--threshold", 0.75).stdout
    assert re.findall(r"detected at step (\d+)", printed) == ["5", "10"]


def test_a_signature_is_chosen_by_name(tarn):
    files = tarn.write_case(running_total(), [ROWS[0]])
    assert_same(tarn.outputs(*files)[0], FIRST_TOTAL + ROWS[0])
    # The initial value is the first subgraph's to set.
    assert_same(tarn.outputs(*files, "--signature", "double")[0], np.zeros(2, "float32"))
    assert "'double'" in tarn.refusal(*files, "--signature", "triple")


def test_the_turns_of_loops_have_a_limit(tarn):
    model = tarn.write("m.tflite", counter())
    ten, many = tarn.write("ten.npy", np.int32(10)), tarn.write("many.npy", np.int32(1_000_001))
    assert tarn.outputs(model, ten, "--max-iterations", 10)[0] == 30
    assert "--max-iterations" in tarn.refusal(model, ten, "--max-iterations", 9)
    assert "--max-iterations" in tarn.refusal(model, many)
    assert tarn.outputs(model, many, "--max-iterations", 0)[0] == 3_000_003


@pytest.mark.parametrize("turns", [0, 3, 4])
def test_slices_around_a_row_become_an_update(tarn, turns):
    row = np.float32([[1, 2, 3]])
    expected = np.full((4, 3), -1, "float32")
    expected[:turns] = np.arange(turns)[:, None] * row
    assert_tarn_gives(tarn, row_by_row(), [row, np.int32(turns)], [expected])


@pytest.mark.parametrize(("row_count", "turns"), [(1, 5), (2, 2)])
def test_slices_that_would_change_the_size_fail_the_inference(tarn, row_count, turns):
    inputs = [np.ones((row_count, 3), "float32"), np.int32(turns)]
    assert "slice" in tarn.refusal(*tarn.write_case(row_by_row(row_count=row_count), inputs))


def test_inspect_shows_subgraphs(tarn):
    model = tarn.write("m.tflite", counter())
    text = tarn("inspect", model).stdout
    assert all(part in text for part in ("WHILE (calls 1 and 2)", "(subgraph 1)", "(subgraph 2)"))
    operators = tarn.report("inspect", model)["operators"]
    places = {(op["subgraph"], op["name"]) for op in operators}
    assert places == {(0, "WHILE"), (1, "GREATER"), (2, "SUB"), (2, "ADD")}


def test_inspect_shows_the_state_and_its_rings(tarn):
    options = WAKE_WORD, "--target", "cortex-m4"
    report = tarn.report("inspect", *options)
    rings = [op["history_rows"] for op in report["operators"] if "history_rows" in op]
    assert rings == [5, 5, 9, 15]
    least = np.dot([*rings, 6], [32, 32, 48, 48, 48])
    assert least <= report["state_bytes"] <= least + 80
    assert f"{report['state_bytes']} state" in " ".join(tarn("inspect", *options).stdout.split())


def test_bench_spends_nothing_on_initial_values(tarn):
    profile = tarn.report("bench", WAKE_WORD)["profile"]
    assert {op["nanoseconds"] for op in profile if op["name"] == "CALL_ONCE"} == {0}
