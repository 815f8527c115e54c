"""What `tarn run` gives back: classes, intermediate tensors, and a folder's accuracy."""

import csv
import os
import pty
import re
import subprocess

import numpy as np
import pytest

from modelkit import layers
from modelkit.graph import Graph
from small_models import DEMO, SEVEN, identity

ANIMALS = b"cat\ndog\nsea lion\n"


def ranking(done):
    assert done.returncode == 0, done.stderr
    return re.findall(r"^    (\[.*)", done.stdout, re.MULTILINE)


class TestLabels:
    @staticmethod
    def run(tarn, labels, *options, values=(0.25, 0.125, 0.5), dtype="float32"):
        case = identity(tarn, (1, len(values)), dtype), tarn.write("x.npy", np.array(values, dtype))
        return tarn("run", *case, "--labels", tarn.write("labels.txt", labels), *options)

    @pytest.mark.parametrize(
        "labels",
        [
            ANIMALS,
            b"\xef\xbb\xbfcat\r\ndog\r\nsea lion\r\n\r\n",
            ANIMALS.decode().encode("utf-16"),
            b"0 cat\n1 dog\n2 sea lion",
            b"cat, dog, sea lion",
            b"2 sea lion\n0 cat\n1 dog",
            b'[\n"cat",\n"dog",\n"sea lion"\n]\n',
            b"['cat', 'dog', 'sea lion']",
            b"{0: 'cat',\n 2: 'sea lion',\n 1: \"dog's\"}",
            b'{"2": ["n02", "sea lion"], "1": ["n01", "dog"], "0": ["n00", "cat"]}',
            b'{"sea lion": 2, "cat": 0, "dog": 1}',
        ],
    )
    def test_best_classes_come_first(self, tarn, labels):
        assert ranking(self.run(tarn, labels, "--top", 2)) == ["[2] sea lion: 0.5", "[0] cat: 0.25"]

    def test_labels_that_are_numbers_stay_whole(self, tarn):
        assert ranking(self.run(tarn, b"0\n1\n2 m\n"))[0] == "[2] 2 m: 0.5"

    def test_names_with_brackets_and_quotes(self, tarn):
        assert ranking(self.run(tarn, b"[noise]\nyes\n[unknown]"))[0] == "[2] [unknown]: 0.5"
        assert ranking(self.run(tarn, b"""['a', 'b', 'it\\'s 7"']"""))[0] == """[2] it's 7": 0.5"""

    @pytest.mark.parametrize(
        "labels", [b'{"1": "a", "2": "b", "3": "c"}', b'[{"name": "a"}, {}, {}]', b"{0: a,\n1: b}"]
    )
    def test_other_structures_are_refused(self, tarn, labels):
        done = self.run(tarn, labels)
        assert done.returncode == 1
        assert "JSON or Python" in done.stderr

    def test_index_as_the_output(self, tarn):
        assert ranking(self.run(tarn, ANIMALS, values=[1], dtype="int32")) == ["[1] dog"]

    def test_probability_as_the_output(self, tarn):
        assert ranking(self.run(tarn, b"no\nyes", values=[0.75])) == [
            "[1] yes: 0.75",
            "[0] no: 0.25",
        ]

    def test_wrong_count_is_refused(self, tarn):
        done = self.run(tarn, b"cat\ndog\n")
        assert done.returncode == 1
        assert re.search(r"2 labels.*\[1, 3\]", done.stderr)


class TestTensors:
    X = np.float32([1, 2, 3])

    def case(self, tarn):
        """Tensor 1 is twice the input, 2 its square, and 3, the output, twice that."""
        graph = Graph()
        x = graph.input((3,), "float32")
        for name in ("ADD", "MUL", "ADD"):
            x = layers.binary(graph, name, x, x)
        return tarn.write_case(graph.serialize(x), [self.X])

    @pytest.mark.parametrize("plan", ["speed", "memory"])
    def test_by_index_or_name(self, tarn, plan):
        options = "--tensor", "tensor2", "--tensor", 1, "--tensor", 3, "--plan", plan
        got = tarn.outputs(*self.case(tarn), *options, count=3)
        np.testing.assert_array_equal(got, [4 * self.X**2, 2 * self.X, 8 * self.X**2])

    def test_unknown_tensor(self, tarn):
        assert "no tensor '4'" in tarn.refusal(*self.case(tarn), "--tensor", 4)

    def test_dump_has_every_tensor(self, tarn):
        (output,) = tarn.outputs(*self.case(tarn), "--dump", "a/b")
        dumped = [np.load(path) for path in sorted(tarn.folder.glob("a/b/*.npy"))]
        np.testing.assert_array_equal(dumped, [self.X, 2 * self.X, 4 * self.X**2, output])


class TestFolders:
    @staticmethod
    def case(tarn, winners):
        """For each sub-folder, a file for each class that the model is to choose."""
        for folder, classes in winners.items():
            (tarn.folder / "data" / folder).mkdir(parents=True, exist_ok=True)
            for number, winner in enumerate(classes):
                tarn.write(f"data/{folder}/{number}.npy", np.eye(3)[winner].astype("float32"))
        return identity(tarn, (1, 3)), "data"

    @pytest.mark.parametrize(
        ("names", "labels"),
        [
            (("0", "1", "2"), None),
            (("a", "b", "c"), None),
            (("0", "1", "2"), ANIMALS),
            (("cat", "DOG", "sea_lion/deep"), ANIMALS),
        ],
    )
    def test_accuracy(self, tarn, names, labels):
        case = self.case(tarn, dict(zip(names, ([0, 0, 1], [1], [2]), strict=True)))
        options = ["--labels", tarn.write("data/labels.csv", labels)] if labels else []
        done = tarn("run", *case, *options)
        assert done.returncode == 0, done.stderr
        assert done.stdout.endswith("accuracy: 80.00% (4 of 5)\n")
        assert f"{names[0]}/2.npy" in done.stdout
        assert ("name order" in done.stderr) == (names[0] == "a")

    def test_results_as_a_table(self, tarn):
        case = self.case(tarn, {"a,b": [0, 2]})
        labels = tarn.write("labels.txt", b'a,b\nc\n="d"\n')
        assert tarn("run", *case, "--labels", labels, "-o", "data/results.csv").returncode == 0
        assert tarn("run", *case, "--labels", labels, "-o", "data/results.csv").returncode == 0
        assert list(csv.reader((tarn.folder / "data/results.csv").read_text().splitlines())) == [
            ["file", "expected", "predicted", "score"],
            ["a,b/0.npy", "a,b", "a,b", "1"],
            ["a,b/1.npy", "a,b", '\'="d"', "1"],
        ]

    def test_flat_folder_lists_each_file_and_what_it_left_out(self, tarn):
        case = self.case(tarn, {".": [2, 0]})
        tarn.write("data/notes.pdf", b"%PDF")
        tarn.write("data/._0.npy", b"\0\5")
        (tarn.folder / "data/loop").symlink_to(".")
        done = tarn("run", *case)
        assert done.stdout.split()[3:] == ["0.npy", "2", "1", "1.npy", "0", "1"]
        assert done.stderr.endswith(": 'notes.pdf'\n")

    @pytest.mark.parametrize("names", [("cat", "dog"), ("1", "2", "3")])
    def test_classes_that_cannot_be_told_give_no_accuracy(self, tarn, names):
        done = tarn("run", *self.case(tarn, {name: [2] for name in names}))
        assert done.returncode == 0
        assert re.match("no accuracy.*--labels", done.stderr)
        assert done.stdout.split()[3:] == [word for n in names for word in (f"{n}/0.npy", "2", "1")]

    def test_misspelt_class_is_refused(self, tarn):
        case = self.case(tarn, {"cat": [0], "dgo": [1]})
        done = tarn("run", *case, "--labels", tarn.write("labels.txt", ANIMALS))
        assert done.returncode == 1
        assert "no label matches the sub-folder 'dgo'" in done.stderr

    def test_damaged_file_is_named_and_fails_the_run(self, tarn):
        case = self.case(tarn, {"0": [0, 0]})
        tarn.write("data/0/bad.npy", b"")
        done = tarn("run", *case, "-o", "results.csv")
        assert done.returncode == 1
        assert re.search(r"bad.npy.*empty\n.*1 of 3 files refused", done.stderr)
        assert "(2 of 2)" in done.stdout
        assert not (tarn.folder / "results.csv").exists()

    def test_progress_shows_only_on_a_terminal(self, tarn):
        case = self.case(tarn, {"0": [0, 0]})
        assert "] 1/2" in on_terminal(tarn, "run", *case)
        assert tarn("run", *case).stderr == ""


def on_terminal(tarn, *arguments, **variables):
    ours, theirs = pty.openpty()
    variables = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    command = [tarn.binary, *arguments]
    subprocess.run(
        command, stdout=theirs, stderr=theirs, cwd=tarn.folder, env=variables, timeout=60
    )
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return shown.decode()


@pytest.mark.parametrize(
    "arguments", [("run", DEMO, SEVEN), ("run", "absent")], ids=["ok", "error"]
)
def test_colour_only_on_a_terminal(tarn, arguments):
    assert "\x1b[0m" in on_terminal(tarn, *arguments)
    assert "\x1b" not in on_terminal(tarn, *arguments, NO_COLOR="1")
    assert "\x1b" not in on_terminal(tarn, *arguments, TERM="dumb")
    done = tarn(*arguments)
    assert "\x1b" not in done.stdout + done.stderr
