import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("comparison", "tarn_command")

from modelkit.skipping import pytest_runtest_call  # noqa: E402, F401
from random_case import SEEDS  # noqa: E402
from tarn_command import Tarn  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(SEEDS))


@pytest.fixture(scope="session")
def binary():
    path = Path(os.environ.get("TARN", ROOT / "build/bin/tarn")).resolve()
    if not path.is_file():
        pytest.exit(f"{path} is missing: build it, or set TARN to the binary", returncode=1)
    return path


@pytest.fixture
def tarn(binary, tmp_path):
    return Tarn(binary, tmp_path)
