"""`tarn bench` reports estimated cycles on a Cortex-M4, and does without them when it must."""

import json
import shutil

import pytest
from board_cases import DEMO, MODELS, report
from firmware import BINARY, ROOT, Firmware, needs

from tarn_command import Tarn

pytestmark = needs("cortex-m4")

ON_M4 = (DEMO, "--target", "cortex-m4")
ROW_FED = ("--plan", "memory", "--row-fed")


@pytest.fixture(scope="module", autouse=True)
def _runner():
    Firmware("cortex-m4").build("runner")


def break_plugins(stand_in):
    refusal = "echo 'plugin requires API version 1' >&2; exit 1"
    stand_in("qemu-system-arm", f'case "$*" in *-plugin*) {refusal};; esac\nexec "$real" "$@"')


def without_estimates(result):
    kept = {key: value for key, value in result.items() if key not in ("cycles", "milliseconds")}
    if "profile" in kept:
        kept["profile"] = [without_estimates(entry) for entry in kept["profile"]]
    return kept


def assert_only_cycles_are_lost(tarn, whole, cause):
    done = tarn("bench", *ON_M4, "--mhz", 80, "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == without_estimates(whole)
    assert "no cycles are estimated" in done.stderr
    assert cause in done.stderr
    text = tarn("bench", *ON_M4, "--mhz", 80).stdout
    assert f"{whole['instructions']} instructions" in text
    assert "cycles" not in text


@pytest.mark.parametrize("options", [(), ("--plan", "memory"), ROW_FED], ids=" ".join)
def test_the_profile_adds_up_to_the_total(tarn, options):
    result = report(tarn, "bench", *ON_M4, *options)
    assert sum(op["cycles"] for op in result["profile"]) == pytest.approx(result["cycles"], 0.005)
    # Cycles that went to the wrong operator would break this.
    for op in result["profile"]:
        assert op["instructions"] <= op["cycles"] <= 2.5 * op["instructions"], op


def test_operators_that_take_turns_and_the_feeding_of_rows_have_cycles(tarn):
    feeding, *operators = report(tarn, "bench", *ON_M4, *ROW_FED)["profile"]
    assert feeding["index"] == -1
    assert feeding["cycles"] > 0
    planned = report(tarn, "inspect", *ON_M4, *ROW_FED)["operators"]
    in_turns = [
        op for op, plan in zip(operators, planned, strict=True) if plan["schedule"] == "rows"
    ]
    assert len(in_turns) > 1
    assert all(op["cycles"] > 0 for op in in_turns)


@pytest.mark.parametrize("megahertz", [80, 0.032768])
def test_a_clock_turns_cycles_into_milliseconds(tarn, megahertz):
    result = report(tarn, "bench", *ON_M4, *ROW_FED, "--mhz", megahertz)
    for entry in (result, *result["profile"]):
        assert entry["milliseconds"] == pytest.approx(entry["cycles"] / megahertz / 1000)


def test_the_text_gives_the_same_figures_as_estimates(tarn):
    result = report(tarn, "bench", *ON_M4)
    assert "milliseconds" not in result
    done = tarn("bench", *ON_M4, "--mhz", 80)
    assert done.stderr == ""
    titles, *rows = done.stdout.splitlines()
    assert titles.endswith("instructions  estimated cycles  estimated ms  share")
    for op, row in zip(result["profile"], rows, strict=False):
        assert row.split()[-3:-1] == [f"{op['cycles']:,}", f"{op['cycles'] / 80_000:.3f}"]
    total = f"{result['cycles']} cycles per inference, or {result['cycles'] / 80_000:.3f} ms"
    assert f"{total} at 80 MHz: an estimate" in done.stdout


def test_other_boards_have_no_cycles(tarn, board):
    result = report(tarn, "bench", DEMO, "--target", board.target)
    assert ("cycles" in result) == (board.target == "cortex-m4")


def test_without_a_host_compiler_there_are_still_instructions(tarn, monkeypatch):
    whole = report(tarn, "bench", *ON_M4)
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert_only_cycles_are_lost(tarn, whole, "cannot find no-such-compiler")


def test_if_qemu_refuses_the_plugin_there_are_still_instructions(tarn, stand_in):
    whole = report(tarn, "bench", *ON_M4)
    break_plugins(stand_in)
    assert_only_cycles_are_lost(tarn, whole, "plugin requires API version 1")


def test_if_objdump_fails_there_are_still_instructions(tarn, stand_in):
    whole = report(tarn, "bench", *ON_M4)
    stand_in("arm-none-eabi-objdump", "echo 'unknown machine' >&2; exit 1")
    assert_only_cycles_are_lost(tarn, whole, "objdump failed: unknown machine")


def test_a_fault_is_not_blamed_on_the_plugin(tarn):
    done = tarn("bench", *ON_M4, "--firmware", Firmware("cortex-m4").probe("trap"))
    assert done.returncode == 1
    assert "fault: undefined instruction or trap" in done.stderr
    assert "plug-in" not in done.stderr


def test_labels_lie_outside_even_a_large_firmware():
    board = Firmware("cortex-m4")
    assert "is whole" in board.output_of(board.probe("large_image"))


def test_only_bench_loads_the_plugin(tarn, stand_in):
    log = tarn.folder / "emulator.log"
    stand_in("qemu-system-arm", f"""echo "$*" >'{log}'\nexec "$real" "$@" """)
    tarn.outputs(*tarn.write_case(*MODELS["demo"]), "--target", "cortex-m4")
    assert "-plugin" not in log.read_text()
    report(tarn, "bench", *ON_M4)
    assert "-plugin" in log.read_text()


def test_an_installed_command_estimates_the_same_from_awkward_paths(tarn, tmp_path, monkeypatch):
    expected = report(tarn, "bench", *ON_M4)
    prefix = tmp_path / "my tools, new"
    for part in ("src", "boards"):
        shutil.copytree(ROOT / part, prefix / "share/tarn" / part)
    (prefix / "bin").mkdir()
    installed = Tarn(shutil.copy(BINARY, prefix / "bin/tarn"), tmp_path)
    for variable in ("XDG_CACHE_HOME", "TMPDIR"):
        folder = tmp_path / f"{variable}, a=b"
        folder.mkdir()
        monkeypatch.setenv(variable, str(folder))
    # It first builds firmware of its own.
    done = installed("bench", *ON_M4, "--json", timeout=900)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout) == expected


def test_the_estimate_is_not_given_for_a_core_that_the_m4_stands_in_for(tarn):
    Firmware("cortex-m4").build("runner")
    own, other = (report(tarn, "bench", DEMO, "--target", t) for t in ("cortex-m4", "cortex-m7"))
    assert "cycles" in own
    assert (other["target"], other["instructions"]) == ("cortex-m4", own["instructions"])
    assert not any("cycles" in entry for entry in (other, *other["profile"]))
