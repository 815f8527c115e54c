"""The `tarn` command as a user meets it: usage, refusals and reports."""

import re

import numpy as np
import pytest

from modelkit import layers
from modelkit.graph import Graph
from modelkit.layers import Window
from modelkit.tensors import Quantization

COMMANDS = ("run", "inspect", "bench", "export")
SHAPE = (1, 6, 14, 3)
VALUES = np.random.default_rng(0).integers(-128, 128, SHAPE, np.int8)
POOLED = VALUES.reshape(1, 3, 2, 7, 2, 3).max(axis=(2, 4))


def pool_model(shape=SHAPE):
    graph = Graph()
    x = graph.input(shape, "int8", Quantization(0.5))
    return graph.serialize(layers.pool(graph, "MAX_POOL_2D", x, Window((2, 2), (2, 2))))


def has_number(text, number):
    return re.search(rf"(?<!\d){number}(?!\d)", text) is not None


def has_shape(text, shape):
    return re.search(r"\D{1,3}".join(map(str, shape)), text) is not None


class TestUsage:
    def test_help_names_the_commands(self, tarn):
        done = tarn("--help")
        assert done.returncode == 0
        assert all(command in done.stdout for command in COMMANDS)

    @pytest.mark.parametrize("command", COMMANDS)
    def test_each_command_has_examples(self, tarn, command):
        assert f"Examples:\n  tarn {command} " in tarn(command, "--help").stdout

    def test_version(self, tarn):
        assert re.fullmatch(r"tarn \d+\.\d+\.\d+\n", tarn("--version").stdout)

    @pytest.mark.parametrize(
        "arguments",
        [
            "",
            "fly m.tflite",
            "run",
            "inspect",
            "bench",
            "run m.tflite x0.npy --no-such-option",
            "run m.tflite x0.npy -o",
            "run m.tflite x0.npy --plan slowest",
            "run m.tflite x0.npy --arena plenty",
            "run m.tflite x0.npy --arena -1",
            "run m.tflite x0.npy --top 0",
            "run m.tflite x0.npy --pixel-range 255",
            "run m.tflite x0.npy -o m.tflite",
            "run m.tflite x0.npy -o ./x0.npy",
            "run m.tflite x0.npy -o y.npy -o y.npy",
            "inspect m.tflite --html m.tflite",
            "inspect m.tflite --html --json",
            "inspect m.tflite --flash --target aarch64",
            "export m.tflite",
            "export m.tflite -o out --name 2fast",
            "export m.tflite -o out --name class",
        ],
    )
    def test_wrong_usage_exits_with_2(self, tarn, arguments):
        tarn.write_case(pool_model(), [VALUES])
        done = tarn(*arguments.split())
        assert done.returncode == 2
        assert done.stderr.strip()

    def test_unknown_back_end_lists_the_known_ones(self, tarn):
        done = tarn("run", *tarn.write_case(pool_model(), [VALUES]), "--backend", "abacus")
        assert done.returncode == 2
        assert "portable" in done.stderr


class TestRefusedModels:
    @staticmethod
    def messages(tarn, model):
        """What each command says in refusing the model."""
        yield tarn.refusal(model, tarn.write("x.npy", VALUES))
        for command in (
            "inspect",
            "bench",
            "export -o out",
            "inspect --html page",
            f"compare {model} x.npy",
        ):
            name, *options = command.split()
            done = tarn(name, model, *options)
            assert done.returncode == 1, done.stderr
            assert not (tarn.folder / "out").exists()
            yield done.stderr

    def test_missing_file_is_named(self, tarn):
        for message in self.messages(tarn, "absent.tflite"):
            assert "absent.tflite" in message

    def test_folder_is_named(self, tarn):
        (tarn.folder / "models").mkdir()
        for message in self.messages(tarn, "models"):
            assert "models" in message

    def test_other_file_is_told_from_a_model(self, tarn):
        for message in self.messages(tarn, tarn.write("m", b"Plain text.\n" * 20)):
            assert "expected a .tflite model" in message

    @pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
    def test_truncated_model(self, tarn, share):
        model = pool_model()
        for message in self.messages(tarn, tarn.write("m", model[: int(share * len(model))])):
            assert "cut short" in message

    def test_every_unsupported_operator_is_listed_at_once(self, tarn):
        unsupported = ("MATRIX_DIAG", "UNIQUE", "HouseBlend")
        graph = Graph()
        x = graph.input(SHAPE, "int8", Quantization(0.5))
        for name in unsupported:
            x = graph.operator(name, [x], graph.tensor(x.shape, x.dtype, x.quantization))
            x = layers.pool(graph, "MAX_POOL_2D", x, Window((1, 1)))
        for message in self.messages(tarn, tarn.write("m", graph.serialize(x))):
            assert [name for name in unsupported if name not in message] == []
            assert "MAX_POOL_2D" not in message

    def test_unsupported_type_is_named_with_its_operator(self, tarn):
        graph = Graph()
        y = layers.pool(graph, "MAX_POOL_2D", graph.input(SHAPE, "int32"), Window((2, 2)))
        for message in self.messages(tarn, tarn.write("m", graph.serialize(y))):
            assert "MAX_POOL_2D" in message
            assert "int32" in message


class TestRefusedInputs:
    @staticmethod
    def refusal(tarn, *inputs):
        return tarn.refusal(tarn.write("m.tflite", pool_model()), *inputs)

    def test_missing_file_is_named(self, tarn):
        assert "absent.npy" in self.refusal(tarn, "absent.npy")

    @pytest.mark.parametrize("dtype", ["uint8", "int16", "int64"])
    def test_wrong_type_says_what_was_expected(self, tarn, dtype):
        message = self.refusal(tarn, tarn.write("x.npy", VALUES.astype(dtype)))
        assert re.search(r"\bint8\b", message)

    @pytest.mark.parametrize("shape", [(1, 6, 14, 4), (1, 5, 14, 3), (7,), (0,)], ids=str)
    def test_wrong_size_says_what_was_expected(self, tarn, shape):
        assert has_shape(self.refusal(tarn, tarn.write("x.npy", np.zeros(shape, np.int8))), SHAPE)

    @pytest.mark.parametrize("size", [0, VALUES.nbytes - 1, VALUES.nbytes + 1])
    def test_wrong_raw_size_says_what_was_expected(self, tarn, size):
        assert has_number(self.refusal(tarn, tarn.write("x.bin", bytes(size))), VALUES.nbytes)

    def test_wrong_count_says_what_was_expected(self, tarn):
        name = tarn.write("x.npy", VALUES)
        assert re.search(r"\b(1|one) input", self.refusal(tarn, name, name, name))

    @pytest.mark.parametrize("name", ["x.npy", "x.png", "x.jpg"])
    @pytest.mark.parametrize("content", [b"", b"Plain text.\n" * 20], ids=["empty", "text"])
    def test_file_that_is_not_what_its_name_says(self, tarn, name, content):
        assert name in self.refusal(tarn, tarn.write(name, content))

    @pytest.mark.parametrize("kept_bytes", [9, 40, -1])
    def test_truncated_npy(self, tarn, kept_bytes):
        whole = (tarn.folder / tarn.write("x.npy", VALUES)).read_bytes()
        assert "x.npy" in self.refusal(tarn, tarn.write("x.npy", whole[:kept_bytes]))

    def test_earlier_output_survives_a_refusal(self, tarn):
        earlier = tarn.write("y.npy", b"an earlier result")
        done = tarn("run", *tarn.write_case(pool_model(), [VALUES[:, 1:]]), "-o", earlier)
        assert done.returncode == 1
        assert (tarn.folder / earlier).read_bytes() == b"an earlier result"


class TestRun:
    def test_npy_input(self, tarn):
        (output,) = tarn.outputs(*tarn.write_case(pool_model(), [VALUES]))
        np.testing.assert_array_equal(output, POOLED, strict=True)

    def test_raw_input(self, tarn):
        model = tarn.write("m.tflite", pool_model())
        (output,) = tarn.outputs(model, tarn.write("x.bin", VALUES.tobytes()))
        np.testing.assert_array_equal(output, POOLED, strict=True)

    def test_without_an_output_file_it_prints_and_writes_nothing(self, tarn):
        files = tarn.write_case(pool_model(), [VALUES])
        done = tarn("run", *files)
        assert (done.returncode, done.stderr) == (0, "")
        assert done.stdout.strip()
        assert {path.name for path in tarn.folder.iterdir()} == set(files)

    def test_inputs_and_outputs_go_in_the_models_order(self, tarn):
        graph = Graph()
        a, b = graph.input((2, 3), "float32"), graph.input((3,), "float32")
        total, product = (layers.binary(graph, name, a, b) for name in ("ADD", "MUL"))
        inputs = [np.arange(6, dtype=np.float32).reshape(2, 3), np.float32([2, 4, 8])]
        outputs = tarn.outputs(*tarn.write_case(graph.serialize(product, total), inputs), count=2)
        np.testing.assert_array_equal(outputs, [inputs[0] * inputs[1], inputs[0] + inputs[1]])

    def test_unwritable_output_is_named(self, tarn):
        done = tarn("run", *tarn.write_case(pool_model(), [VALUES]), "-o", "absent/y.npy")
        assert done.returncode == 1
        assert "absent/y.npy" in done.stderr


class TestReports:
    @staticmethod
    def report(tarn, command, model, *options):
        return tarn.report(command, tarn.write("m.tflite", model), *options)

    def test_inspect_shows_operators_and_tensors(self, tarn):
        done = tarn("inspect", tarn.write("m.tflite", pool_model()))
        assert done.returncode == 0, done.stderr
        assert "MAX_POOL_2D" in done.stdout
        assert has_shape(done.stdout, SHAPE)
        assert has_shape(done.stdout, POOLED.shape)

    @pytest.mark.parametrize("shape", [SHAPE, (1, 96, 96, 8)], ids=str)
    def test_inspect_json_counts_the_arena(self, tarn, shape):
        report = self.report(tarn, "inspect", pool_model(shape))
        assert np.prod(shape) <= report["activation_bytes"] <= report["arena_bytes"]

    def test_the_arena_that_inspect_reports_is_enough(self, tarn):
        size = self.report(tarn, "inspect", pool_model())["arena_bytes"]
        (output,) = tarn.outputs(*tarn.write_case(pool_model(), [VALUES]), "--arena", size)
        np.testing.assert_array_equal(output, POOLED)

    def test_an_arena_that_is_too_small_is_refused(self, tarn):
        assert "arena" in tarn.refusal(*tarn.write_case(pool_model(), [VALUES]), "--arena", 64)

    @pytest.mark.parametrize("options", [(), ("--backend", "portable")], ids=str)
    def test_bench_json_has_a_time(self, tarn, options):
        assert self.report(tarn, "bench", pool_model(), *options)["nanoseconds"] > 0

    def test_bench_profiles_each_operator(self, tarn):
        (entry,) = self.report(tarn, "bench", pool_model())["profile"]
        assert (entry["index"], entry["name"]) == (0, "MAX_POOL_2D")
        assert entry["nanoseconds"] > 0
