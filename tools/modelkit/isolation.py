"""Calls a function in a child process, because engines abort on some models and inputs."""

import faulthandler
import multiprocessing
import os
import resource
import signal
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TypeVar

Result = TypeVar("Result")

_STDERR = 2


class IsolatedCallError(Exception):
    """The function raised or its process died. The message ends with what it printed."""

    def __init__(self, message: str, crashed: bool) -> None:
        super().__init__(message)
        self.crashed = crashed


def _child_main(function: Callable[[], object], sender: Connection, log_descriptor: int) -> None:
    os.dup2(log_descriptor, _STDERR)
    # A crash here is an answer, so it needs no traceback and no core file.
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        sender.send((function(), None))
    except Exception as error:
        sender.send((None, str(error) or repr(error)))


def call_isolated(function: Callable[[], Result]) -> Result:
    """Returns what `function` returns, which must be picklable. Its stderr is held back."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with tempfile.TemporaryFile("w+", errors="replace") as log, receiver:
        child = context.Process(target=_child_main, args=(function, sender, log.fileno()))
        child.start()
        sender.close()
        result: Result
        try:
            result, problem = receiver.recv()
        except EOFError:
            problem = "the process ended"
        child.join()
        if problem is None:
            return result
        if child.exitcode and child.exitcode < 0:
            problem = signal.Signals(-child.exitcode).name
        log.seek(0)
        raise IsolatedCallError(" ".join([problem, *log.read().split()]), child.exitcode != 0)
