"""Sizes with units, and what `tarn inspect` answers to "will it fit, and how fast?"."""

import pytest

from small_models import DEMO, SEVEN

M4 = ("--target", "cortex-m4")


def arena_with(tarn, *options):
    return tarn.report("inspect", DEMO, *M4, *options)["arena_bytes"]


@pytest.fixture
def no_tools(tarn, monkeypatch):
    """Plans need no compiler, and the answers then come at once."""
    monkeypatch.setenv("PATH", str(tarn.folder))


@pytest.mark.parametrize(
    ("text", "size"),
    [
        *((text, 2048) for text in ("2048", "02048", "2K", "2k", "2KB", "2 KiB", "2048B", "0x800")),
        ("1.5K", 1536),
        ("0.001M", 1048),
        ("0.000001G", 1073),
    ],
)
def test_sizes_take_units(tarn, text, size):
    assert f"it has {size} bytes" in tarn.refusal(DEMO, SEVEN, "--arena", text)


@pytest.mark.parametrize(
    "text",
    ["", "K", "-1K", "1.5", "1,5M", "1..5M", "1.K", "2T", "2KK", "1e3", "0x", "9" * 11 + "G"],
)
def test_what_is_no_size_is_wrong_usage(tarn, text):
    done = tarn("inspect", DEMO, "--arena", text)
    assert done.returncode == 2
    assert "--arena takes a size, such as" in done.stderr


def test_only_inspect_takes_a_flash_budget_without_compiling(tarn):
    done = tarn("bench", DEMO, "--flash-budget", "1M")
    assert (done.returncode, done.stderr) == (2, "tarn: --flash-budget requires --compiled\n")


@pytest.mark.usefixtures("no_tools")
class TestFromPlansAlone:
    def test_yes(self, tarn):
        done = tarn("inspect", DEMO, *M4, "--arena", "256K")
        assert done.returncode == 0
        assert done.stdout.endswith("\nyes: it fits 256K of RAM on cortex-m4\n")
        assert "time could not be measured" in done.stdout

    def test_yes_with_other_options_which_then_work(self, tarn):
        limit = arena_with(tarn, "--plan", "memory") - 1
        done = tarn("inspect", DEMO, *M4, "--arena", limit)
        assert done.returncode == 1
        assert "the arena is too small" in done.stderr
        answer = done.stdout.splitlines()[-1]
        assert answer.startswith("yes, with --compiled")
        assert arena_with(tarn, *answer.removeprefix("yes, with ").split(":")[0].split()) <= limit

    def test_no_gives_the_least_that_would_do(self, tarn):
        least = arena_with(tarn, "--compiled", "--plan", "memory", "--small")
        done = tarn("inspect", DEMO, *M4, "--arena", "1K", "--flash-budget", "1M")
        assert done.returncode == 1
        assert "no: it doesn't fit 1K of RAM and 1M of flash on cortex-m4\n" in done.stdout
        assert (
            f"the least RAM is {least:,} bytes, with --compiled --plan memory --small"
            in done.stdout
        )

    def test_flash_that_was_not_measured_is_never_a_yes(self, tarn):
        text = tarn("inspect", DEMO, *M4, "--flash-budget", "1M").stdout
        assert "\nperhaps: it fits 1M of flash on cortex-m4 before its code" in text
        assert tarn.report("inspect", DEMO, *M4, "--flash-budget", "1M")["fits"] is None

    def test_weights_alone_can_be_a_no(self, tarn):
        report = tarn.report("inspect", DEMO, *M4, "--flash-budget", "8K", status=1)
        assert {report["fits"], *(choice["fits"] for choice in report["choices"])} == {False}

    def test_each_choice_is_what_its_options_give(self, tarn):
        choices = tarn.report("inspect", DEMO, *M4, "--arena", "7K", "--choices")["choices"]
        assert [choice["options"] for choice in choices if choice["given"]] == [["--arena", "7K"]]
        for choice in choices:
            assert choice["arena_bytes"] == arena_with(tarn, *choice["options"])
            assert choice["fits"] == (choice["arena_bytes"] <= 7 << 10)

    def test_small_code_is_also_planned_to_the_arena(self, tarn):
        small = "--compiled", "--small"
        least, most = arena_with(tarn, *small, "--plan", "memory"), arena_with(tarn, *small)
        choices = tarn.report("inspect", DEMO, *M4, "--arena", most - 1, "--choices")["choices"]
        sizes = [choice["arena_bytes"] for choice in choices if "--small" in choice["options"]]
        assert any(least < size < most for size in sizes)

    def test_json_measures_nothing_unless_asked(self, tarn):
        assert "choices" not in tarn.report("inspect", DEMO, *M4, "--arena", "256K")


def test_the_host_is_timed_and_says_that_it_is_no_chip(tarn):
    text = tarn("inspect", DEMO, "--arena", "1M").stdout
    assert "nanoseconds" in text
    assert "name your chip with --target" in text
