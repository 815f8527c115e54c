"""Each folder of src/tarn includes only from itself and from those before it in this list."""

import re
from pathlib import Path

import pytest

LIBRARY = Path(__file__).resolve().parents[2] / "src/tarn"
FOLDERS = ["base", "backends", "kernels", "runtime", "compiler", "api", "check"]

# The public headers keep their released paths, so each is given the folder that it belongs with.
PUBLIC_HEADERS = {
    "workers.h": "base",
    "backend.h": "backends",
    "pooling.h": "kernels",
    "reduction.h": "kernels",
    "audio.h": "kernels",
    "custom_operator.h": "kernels",
    "inspect.h": "api",
    "interpreter.h": "api",
    "operators.h": "api",
    "c_api.h": "api",
    "self_check.h": "check",
}


def rank_of(path):
    return FOLDERS.index(PUBLIC_HEADERS.get(path.parts[0], path.parts[0]))


def test_every_file_has_a_folder():
    assert {path.name for path in LIBRARY.iterdir()} == {*FOLDERS, *PUBLIC_HEADERS}


@pytest.mark.parametrize("folder", FOLDERS)
def test_nothing_is_included_from_a_later_folder(folder):
    files = [path.relative_to(LIBRARY) for path in LIBRARY.rglob("*.[ch]*")]
    includes = [
        (path, Path(included))
        for path in files
        if FOLDERS[rank_of(path)] == folder
        for included in re.findall(r'#include "tarn/(.*)"', (LIBRARY / path).read_text())
    ]
    assert includes
    assert [pair for pair in includes if rank_of(pair[1]) > rank_of(pair[0])] == []
