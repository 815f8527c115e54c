"""How `tarn run` turns arrays and tables into a tensor."""

import io

import numpy as np
import pytest

from modelkit import layers
from modelkit.graph import Graph
from modelkit.tensors import Quantization
from small_models import identity

TENTHS = Quantization(0.1, -3)
REALS = np.array([[[0.5, -1.25, 12.5], [0.125, 2, -3.5]]])
TABLE = [[[0.5, -1.25, 1234.5], [0.125, 2, 3.5]]]


class TestArrays:
    @pytest.mark.parametrize("order", "CF")
    @pytest.mark.parametrize("dtype", ["<f2", ">f2", "<f4", ">f4", "<f8", ">f8"])
    def test_floats_of_any_width_and_order(self, tarn, dtype, order):
        name = tarn.write("x.npy", REALS.astype(dtype, order=order))
        (got,) = tarn.outputs(identity(tarn, REALS.shape), name)
        np.testing.assert_array_equal(got, REALS.astype("float32"), strict=True)

    def test_every_float16(self, tarn):
        values = np.arange(2**16, dtype="uint16").view("float16")
        (got,) = tarn.outputs(identity(tarn, values.shape), tarn.write("x.npy", values))
        np.testing.assert_array_equal(got, values)

    @pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)], ids=str)
    def test_each_version_of_the_format(self, tarn, version):
        file = io.BytesIO()
        np.lib.format.write_array(file, REALS, version)
        (got,) = tarn.outputs(identity(tarn, REALS.shape), tarn.write("x.npy", file.getvalue()))
        np.testing.assert_array_equal(got, REALS)

    @pytest.mark.parametrize("dtype", ["i1", ">i2", "<i8", ">i8"])
    @pytest.mark.parametrize("wanted", ["int32", "float32"])
    def test_integers_change_type_where_they_fit(self, tarn, dtype, wanted):
        name = tarn.write("x.npy", np.array([-128, 0, 127], dtype))
        np.testing.assert_array_equal(
            tarn.outputs(identity(tarn, (3,), wanted), name), [[-128, 0, 127]]
        )

    @pytest.mark.parametrize("value", [0.5, 2.0**31, np.nan])
    def test_value_that_a_plain_integer_cannot_hold(self, tarn, value):
        name = tarn.write("x.npy", np.array([1, value]))
        assert "value 1 is" in tarn.refusal(identity(tarn, (2,), "int32"), name)

    @pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
    def test_reals_are_quantised_as_the_operator_does(self, tarn, dtype):
        quantization = Quantization(0.1, 0 if dtype == "int16" else 3)
        name = tarn.write("x.npy", np.arange(-400, 400, dtype="float32") * np.float32(0.05))
        graph = Graph()
        y = layers.quantize(graph, graph.input((800,), "float32"), dtype, quantization)
        expected = tarn.outputs(tarn.write("q.tflite", graph.serialize(y)), name)
        got = tarn.outputs(identity(tarn, (800,), dtype, quantization), name)
        np.testing.assert_array_equal(got, expected, strict=True)

    def test_bytes_are_pixels_if_they_get_a_range(self, tarn):
        case = identity(tarn, (3,)), tarn.write("x.npy", np.uint8([0, 51, 255]))
        np.testing.assert_allclose(tarn.outputs(*case, "--pixel-range=-1,1"), [[-1, -0.6, 1]])

    def test_clipping_is_stated(self, tarn):
        case = identity(tarn, (3,), "int8", TENTHS), tarn.write("x.npy", np.array([-99, 1, np.inf]))
        assert "2 of 3 values clipped" in tarn("run", *case).stderr
        np.testing.assert_array_equal(tarn.outputs(*case), [[-128, 7, 127]])

    def test_nan_cannot_be_quantised(self, tarn):
        name = tarn.write("x.npy", np.array([1, np.nan]))
        assert "value 1 is NaN" in tarn.refusal(identity(tarn, (2,), "int8", TENTHS), name)

    @pytest.mark.parametrize("content", [np.array([1, 2]), b"1,2\n"], ids=["npy", "csv"])
    def test_whole_numbers_for_a_quantised_input_must_be_explained(self, tarn, content):
        name = tarn.write("x.csv" if isinstance(content, bytes) else "x.npy", content)
        case = identity(tarn, (2,), "int8", TENTHS), name
        assert "--values real or --values stored" in tarn.refusal(*case)
        np.testing.assert_array_equal(tarn.outputs(*case, "--values", "real"), [[7, 17]])
        np.testing.assert_array_equal(tarn.outputs(*case, "--values", "stored"), [[1, 2]])

    @pytest.mark.parametrize("shape", [(2, 3), (6,), (1, 2, 3, 1)], ids=str)
    def test_shapes_that_keep_the_order(self, tarn, shape):
        name = tarn.write("x.npy", REALS.reshape(shape))
        np.testing.assert_array_equal(tarn.outputs(identity(tarn, REALS.shape), name), [REALS])

    @pytest.mark.parametrize(("shape", "advice"), [((3, 2), "transpose"), ((5, 2, 3), "folder")])
    def test_other_shapes_get_advice(self, tarn, shape, advice):
        name = tarn.write("x.npy", np.zeros(shape))
        assert advice in tarn.refusal(identity(tarn, REALS.shape), name)

    @pytest.mark.parametrize(
        ("start", "words"),
        [
            (b"PK\3\4", "zip"),
            (b"GIF89a", "PNG or JPEG"),
            (b"\xff\xfb", "WAV"),
            (b"\0\1", "none of"),
        ],
    )
    def test_other_kinds_of_file_are_named(self, tarn, start, words):
        assert words in tarn.refusal(identity(tarn, (2,)), tarn.write("x", start + bytes(30)))


PLAIN = "x,y,z\n0.5,-1.25,1234.5\n0.125,2,3.5\n"
SPELLINGS = {
    "plain": PLAIN,
    "no header or last line end": "0.5,-1.25,1234.5\n0.125,2,3.5",
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "utf-16 tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "big-endian utf-16": ("\ufeff\U0001f600\n" + PLAIN).encode("utf-16-be"),
    "latin-1 header": PLAIN.replace("x", "°C").encode("latin-1"),
    "decimal commas": "x;y;z\n0,5;-1,25;1.234,5\n0,125;2;3,5\n",
    "quoted decimal commas": 'x,y,z\n"0,5","-1,25","1\xa0234,5"\n"0,125",2,"3,5"\n',
    "formatted cells": 'x,y,z\n50%,\u22121.25,"1,234.50"\n1.25E-01,+2,3.5\n',
    "declared separator": "sep=|\n" + PLAIN.replace(",", "|"),
    "aligned with spaces": "# x y z\n  0.5   -1.25  1234.5 \n  0.125  2     3.5\n",
    "empty rows and columns": ",,,,\n,x,y,z,\n,0.5,-1.25,1234.5,\n,,,,\n,0.125,2,3.5,\n,,,,\n",
    "title and units": 'Run 7,,\nRate,100,\n\nx,y,"z\n""up"""\ng,g,g\n' + PLAIN[6:] + "\nBy hand\n",
    "text columns": "time,x,y,z,note\n10:00:01,0.5,-1.25,1234.5,\n10:00:02,0.125,2,3.5,a bump\n",
    "pandas with an index": ",0,1,2\n0,0.5,-1.25,1234.5\n1,0.125,2,3.5\n",
    "pandas without": "0,1,2\n" + PLAIN[6:],
    "one row": "0.5, -1.25, 1234.5, 0.125, 2, 3.5",
    "one column": "0.5\n-1.25\n1234.5\n0.125\n2\n3.5\n",
    "one column of decimal commas": "Wert\n0,5\n-1,25\n1234,5\n0,125\n2\n3,5\n",
}


class TestTables:
    @staticmethod
    def case(tarn, content, shape=(1, 2, 3)):
        content = content if isinstance(content, bytes) else content.encode()
        return identity(tarn, shape), tarn.write("x.csv", content)

    @pytest.mark.parametrize("spelling", SPELLINGS)
    def test_spellings_of_one_table(self, tarn, spelling):
        np.testing.assert_array_equal(tarn.outputs(*self.case(tarn, SPELLINGS[spelling])), [TABLE])

    def test_what_was_read_and_left_out_is_stated(self, tarn):
        stated = tarn("run", *self.case(tarn, SPELLINGS["text columns"])).stderr
        assert "2 rows of 3 numbers (x, y, z) on lines 2 to 3, without column 1 'time'" in stated

    @pytest.mark.parametrize("cell", ["n/a", "#DIV/0!", "NaN", "1e999", "0.5.1", "(5)", "0x10"])
    @pytest.mark.parametrize(
        ("old", "place"), [("0.5,", "2, column 1 'x'"), ("0.125,", "3, column 1")]
    )
    def test_bad_cell_is_named(self, tarn, cell, old, place):
        message = tarn.refusal(*self.case(tarn, PLAIN.replace(old, cell + ",")))
        assert f"'{cell}' on line {place}" in message

    @pytest.mark.parametrize(
        ("content", "words"),
        [
            (PLAIN.replace("-1.25", ""), "line 2 has no value in column 2 'y'"),
            ('"x\n",y\n1,2\n3,\n', "line 4 has no value in column 2 'y'"),
            (PLAIN.replace(",3.5", ""), "line 3 has no value in column 3 'z'"),
            (PLAIN.replace("-1.25", '"-1.25'), "line 2 opens a quote"),
            ("x,y,z\n", "no row of numbers"),
            ("x\nNaN\n" + "1\n" * 5, "without line 2 ('NaN')"),
            (PLAIN + "\0", "a zero byte"),
            (PLAIN.encode("utf-16")[:-1], "UTF-16 text is cut short"),
            ("x\n\ud800\n".encode("utf-16", "surrogatepass"), "UTF-16 text is damaged on line 2"),
            ("1.5;2;3\n4;5;6,5\n", "mixes decimal marks"),
            ("1,2\n3,4\n5,6\n", "transpose"),
            ("1,2,3\n", "expected 6 numbers"),
            ("0,1,2,3\n10,4,5,6\n", "--columns"),
            ("1,2,3\n" * 5, "--offset, from 0 to 3"),
        ],
    )
    def test_refusals_name_the_cause(self, tarn, content, words):
        assert words in tarn.refusal(*self.case(tarn, content))

    @pytest.mark.parametrize(
        ("content", "point", "comma"),
        [("1.234;5", 1.234, 1234), ("1,234\t5", 1234, 1.234), ('"1,234",5', 1234, 1.234)],
    )
    def test_mark_that_could_be_either_is_asked_for(self, tarn, content, point, comma):
        case = self.case(tarn, content, (2,))
        assert "--decimal-mark" in tarn.refusal(*case)
        for mark, value in (("point", point), ("comma", comma)):
            np.testing.assert_allclose(tarn.outputs(*case, "--decimal-mark", mark), [[value, 5]])

    def test_two_columns_or_one_is_asked_for(self, tarn):
        case = self.case(tarn, "0,5\n1,7\n", (2,))
        assert "--decimal-mark comma" in tarn.refusal(*case)
        np.testing.assert_allclose(tarn.outputs(*case, "--decimal-mark", "comma"), [[0.5, 1.7]])
        case = self.case(tarn, "0,5\n1,7\n", (4,))
        np.testing.assert_array_equal(tarn.outputs(*case), [[0, 5, 1, 7]])

    def test_columns_and_rows_can_be_chosen(self, tarn):
        case = self.case(tarn, "ms,X,y\n0,1,2\n10,3,4\n20,5,6\n30,7,8\n", (1, 2, 2))
        for columns in ("y,x", "3,2"):
            (got,) = tarn.outputs(*case, "--columns", columns, "--offset", 1)
            np.testing.assert_array_equal(got, [[[4, 3], [6, 5]]])
        assert "'ms', 'X', 'y'" in tarn.refusal(*case, "--columns", "w")
        assert "from 0 to 2" in tarn.refusal(*case, "--columns", "x,y", "--offset", 3)

    def test_limit_on_cells(self, tarn):
        assert "4000000 cells" in tarn.refusal(*self.case(tarn, "1," * 4_000_001))

    def test_csv_output_reads_back_as_it_was(self, tarn):
        values = np.array([[-128, -3, 7], [17, 100, 127]], "int8")
        model = identity(tarn, values.shape, "int8", TENTHS)
        assert tarn("run", model, tarn.write("x.npy", values), "-o", "y.csv").returncode == 0
        reals = np.loadtxt(tarn.folder / "y.csv", delimiter=",")
        np.testing.assert_allclose(reals, (values + 3.0) / 10, rtol=1e-6)
        np.testing.assert_array_equal(tarn.outputs(model, "y.csv"), [values])
