"""Writes the fuzzers' starting files, which are the tests' own, into a folder for each fuzzer."""

import io
import sys
import zlib
from pathlib import Path

import numpy as np
from flatbuffers import flexbuffers

from modelkit import wheels
from operator_cases import GENERATORS
from small_models import DEMO_FOLDER, packed
from stateful_models import counter, row_by_row, running_total
from test_number_inputs import REALS, SPELLINGS
from test_sound_inputs import ADPCM, FORMS, MU_LAW, OPUS, SAMPLES, VORBIS, encoded, pcm_file

MAX_BYTES = 8192  # Larger models only run fewer mutations a second.
MODELS_PER_KIND = 2


def with_wide_options(file):
    """The model again with 32-bit values in its FlexBuffer maps, if it has any.

    A map is only as wide as its widest value, and a mutation can't put a large number in a byte.
    """
    model = wheels.schema().ModelT.InitFromPackedBuf(file, 0)
    operators = [op for op in model.subgraphs[0].operators if op.customOptions is not None]
    with_maps = [op for op in operators if op.customOptions[-2] >> 2 == flexbuffers.Type.MAP]
    for op in with_maps:
        options = flexbuffers.Loads(op.customOptions.tobytes()) | {"wide": 1 << 30}
        options |= {k: float(np.float32(v)) for k, v in options.items() if isinstance(v, float)}
        op.customOptions = np.frombuffer(flexbuffers.Dumps(options), "u1")
    if with_maps:
        yield packed(model)


def models():
    yield from (running_total(), counter(), row_by_row())
    yield from (path.read_bytes() for path in DEMO_FOLDER.glob("*.tflite"))
    for key, generator in GENERATORS.items():
        rng = np.random.default_rng(zlib.crc32(repr(key).encode()))
        files = [generator(rng).model() for _ in range(3 * MODELS_PER_KIND)]
        for file in [file for file in files if len(file) <= MAX_BYTES][:MODELS_PER_KIND]:
            yield file
            yield from with_wide_options(file)


def arrays():
    for index, dtype in enumerate(("<f2", ">f4", "<f8", "i1", "u1", ">i2", "<i4", "<u8", "?")):
        for order in "CF":
            file = io.BytesIO()
            array = np.abs(REALS).astype(dtype, order=order)
            np.lib.format.write_array(file, array, (1 + index % 3, 0))
            yield file.getvalue()


def tables():
    for text in SPELLINGS.values():
        yield text.encode() if isinstance(text, str) else text


def sounds():
    yield from FORMS.values()
    yield pcm_file(SAMPLES.reshape(3, 2), rate=44100)
    yield from (encoded(SAMPLES, kind) for kind in (VORBIS, OPUS, MU_LAW, ADPCM))


def write_seeds(folder):
    for name, files in {"model": models, "npy": arrays, "csv": tables, "sound": sounds}.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for index, file in enumerate(files()):
            (folder / name / f"seed{index}").write_bytes(file)


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
