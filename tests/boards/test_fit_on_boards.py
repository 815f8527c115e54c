"""What `tarn inspect` measures to answer "will it fit, and how fast?"."""

from firmware import needs

from small_models import DEMO

pytestmark = needs("cortex-m4")

M4 = ("--target", "cortex-m4")
BUILDING = 1800  # Seconds, for a command that may have firmware to build.


def test_time_and_flash_are_measured_on_a_board(tarn):
    words = "inspect", DEMO, *M4, "--compiled", "--mhz", 80, "--flash-budget"
    choices = tarn.report(*words, "1M", "--choices", timeout=BUILDING)["choices"]
    (best,) = (choice for choice in choices if choice["best"])
    small = next(choice for choice in choices if "--small" in choice["options"])
    assert best["cycles"] == min(choice["cycles"] for choice in choices)
    for choice in (best, small):
        bench = tarn.report("bench", DEMO, *M4, "--mhz", 80, *choice["options"])
        for field in ("cycles", "milliseconds", "arena_bytes"):
            assert choice[field] == bench[field]
    measured = tarn.report("inspect", DEMO, *M4, "--flash", *small["options"], timeout=BUILDING)
    flash = measured["firmware_bytes"]
    assert small["flash_bytes"] == flash < best["flash_bytes"]

    done = tarn(*words, flash, timeout=BUILDING)
    assert done.returncode == 1
    assert f"yes, with {' '.join(small['options'])}: it then fits" in done.stdout
    assert "more than the flash budget" in done.stderr


def test_an_inference_past_the_time_limit_leaves_the_rest_of_the_answer(tarn):
    done = tarn("inspect", DEMO, *M4, "--arena", "1M", "--timeout", 0.001, timeout=BUILDING)
    assert done.returncode == 0
    assert "time could not be measured" in done.stdout
    assert "did not finish in 0.001 s" in done.stdout
    assert "yes: it fits 1M of RAM" in done.stdout
