"""A pytest hook, for a conftest.py to import: a test that lacks an optional wheel is skipped."""

from collections.abc import Generator

import pytest

from modelkit.wheels import MissingWheelError


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None, None, None]:
    try:
        return (yield)
    except MissingWheelError as error:
        reason = str(error)
    pytest.skip(reason)
