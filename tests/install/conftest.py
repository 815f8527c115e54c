import numpy as np
import pytest
from PIL import Image

pytest.register_assert_rewrite("installs")

from installs import PICTURES  # noqa: E402
from modelkit.skipping import pytest_runtest_call  # noqa: E402, F401


@pytest.fixture
def seven():
    """The demo model's input for a picture of a seven."""
    pixels = np.asarray(Image.open(PICTURES / "digit_7.png"), np.int16)
    return (pixels - 128).astype(np.int8).reshape(1, 32, 20, 1)
