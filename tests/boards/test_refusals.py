"""The firmware's own loader refuses each kind of broken file, and no file takes it down."""

import re

import pytest
from firmware import ROOT

from broken_models import FAULTS, ODDITIES, PAST_LIMITS, file_of, sound_model

INVALID_MODEL, UNSUPPORTED, ARENA_TOO_SMALL = 2, 3, 4


def try_files(board, folder, files):
    """For each file, the code of its load and the rest of what probes/try_files.cc says."""
    lines = board.lines_for_files("try_files", folder, files)
    results = [line.split(" ", 2) for line in lines]
    assert len(results) == len(files)
    assert max(int(stack) for _, stack, _ in results) <= board.most_stack_bytes
    return [(int(code), rest) for code, _, rest in results]


@pytest.fixture(scope="module")
def broken():
    faults = FAULTS | PAST_LIMITS
    return {name: (cause, file_of(change)) for name, (cause, change) in faults.items()}


def test_each_fault_is_refused_with_its_cause(board, tmp_path, broken):
    results = try_files(board, tmp_path, [file for _, file in broken.values()])
    for (name, (cause, _)), (code, message) in zip(broken.items(), results, strict=True):
        assert code in (INVALID_MODEL, UNSUPPORTED), (name, message)
        assert re.search(cause, message), (name, message)


def test_oddities_give_the_sound_models_results(board, tmp_path):
    sound, *odd = try_files(board, tmp_path, [sound_model(), *map(file_of, ODDITIES.values())])
    assert sound[0] == 0
    assert "0" not in sound[1].split()
    assert odd == [sound] * len(ODDITIES)


def test_what_the_fuzzer_found_runs_or_is_refused(board, tmp_path):
    files = [path.read_bytes() for path in (ROOT / "tests/fuzz/findings/model").iterdir()]
    codes = {code for code, _ in try_files(board, tmp_path, files)}
    assert codes <= {0, INVALID_MODEL, UNSUPPORTED, ARENA_TOO_SMALL}
