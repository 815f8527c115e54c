"""Runs the examples of the README, the manual and --help that build firmware."""

import re

import pytest
from firmware import skip_unless_emulated

from manual import TOPICS, commands_in, each, help_commands, needs_a_board, shell_among_examples


@pytest.fixture
def examples(tarn):
    run = shell_among_examples(tarn)

    def run_on_its_board(command):
        skip_unless_emulated(re.search(r"--target (\S+)", command)[1])
        run(command)

    return run_on_its_board


@each("command", lambda page: list(filter(needs_a_board, commands_in(page))))
def test_command(examples, command):
    examples(command)


def test_help(tarn, examples):
    commands = [c for topic in TOPICS for c in help_commands(tarn, topic) if needs_a_board(c)]
    assert commands
    for command in commands:
        examples(command)
