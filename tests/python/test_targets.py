"""What --target does with no toolchain or emulator. tests/boards has the rest."""

import json
import shutil
from pathlib import Path

import pytest

from small_models import DEMO, SEVEN
from targets import BACKENDS, EMULATED_TARGETS, UNPACKAGED_EMULATORS

ROOT = Path(__file__).resolve().parents[2]

STAND_INS = {
    "cortex-m0plus": "cortex-m0",
    "cortex-m3": "cortex-m0",
    "rp2040": "cortex-m0",
    "cortex-m7": "cortex-m4",
    "cortex-m33": "cortex-m4",
    "rp2350": "cortex-m4",
    "cortex-m85": "cortex-m55",
    "esp32c3": "rv32",
    "esp32c6": "rv32",
    "esp8266": "xtensa",
    "esp32s2": "xtensa",
}


@pytest.fixture
def _only_make(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "make").symlink_to(shutil.which("make"))
    monkeypatch.setenv("PATH", str(folder))


def test_released_targets_keep_their_back_ends():
    released = {
        "cortex-m0": "word",
        "cortex-m4": "arm-dsp",
        "cortex-m55": "helium",
        "rv32": "word",
        "rv32v": "rvv",
        "xtensa": "word",
    }
    assert released.items() <= BACKENDS.items()


def test_every_target_has_a_board_and_every_board_is_a_target():
    assert set(EMULATED_TARGETS) == {path.stem for path in ROOT.glob("boards/targets/*.mk")}


@pytest.mark.usefixtures("_only_make")
@pytest.mark.parametrize(("target", "backend"), BACKENDS.items())
def test_inspect_plans_with_the_targets_back_end(tarn, target, backend):
    for options, expected in (((), backend), (("--backend", "portable"), "portable")):
        report = tarn.report("inspect", DEMO, "--target", target, *options)
        assert (report["target"], report["backend"]) == (target, expected)
        assert expected in {op["backend"] for op in report["operators"]}


@pytest.mark.usefixtures("_only_make")
@pytest.mark.parametrize("target", EMULATED_TARGETS)
def test_missing_tools_give_the_command_that_installs_them(tarn, target):
    # It may first wait for another test's build of the same firmware.
    done = tarn("bench", DEMO, "--target", target, timeout=900)
    assert done.returncode == 1
    problem, command = done.stderr.split("sudo apt-get install ")
    assert "cannot find" in problem
    assert ("qemu-" in command) == (target not in UNPACKAGED_EMULATORS)
    assert done.stderr.count("\n") == 1


@pytest.mark.usefixtures("_only_make")
@pytest.mark.parametrize("target", UNPACKAGED_EMULATORS)
def test_an_emulator_that_no_package_has_is_explained(tarn, tmp_path, target):
    (tmp_path / "bin/arc-linux-gnu-g++").touch()
    done = tarn("bench", DEMO, "--target", target, timeout=900)
    assert done.returncode == 1
    assert "cannot find qemu-arc. Debian has no package for qemu-arc: build" in done.stderr
    assert done.stderr.endswith("put qemu-arc on PATH\n")
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--target", "cortex-m4", "--backend", "helium"), "choose from arm-dsp, portable"),
        (("--target", "aarch64", "--backend", "word"), "choose from neon, portable"),
        (("--target", "rv32", "--timeout", "0"), "--timeout"),
        (("--firmware-arena", "100"), "need a --target"),
        (("--mhz", "80"), "no estimate of cycles for the host"),
        (("--target", "cortex-m55", "--mhz", "80"), "no estimate of cycles for cortex-m55"),
        (("--target", "cortex-m7", "--mhz", "80"), "no estimate of cycles for cortex-m7"),
        *(
            (("--target", "cortex-m4", f"--mhz={clock}"), "--mhz takes a positive number")
            for clock in ("0", "-80", "nan", "inf", "80MHz", "1e-320")
        ),
    ],
)
def test_wrong_board_options_are_wrong_usage(tarn, options, words):
    done = tarn("bench", DEMO, *options)
    assert done.returncode == 2
    assert words in done.stderr


@pytest.mark.parametrize(("name", "target"), STAND_INS.items())
def test_a_known_name_gets_its_stand_ins_answer_and_a_note(tarn, name, target):
    named, plain = (tarn("inspect", DEMO, "--json", "--target", each) for each in (name, target))
    assert json.loads(named.stdout)["target"] == target
    assert named.stdout == plain.stdout
    assert named.stderr.startswith(f"note: {target} stands in for {name}: ")
    assert (named.stderr.count("\n"), plain.stderr) == (1, "")


@pytest.mark.usefixtures("_only_make")
@pytest.mark.parametrize(
    "command", [("run", DEMO, SEVEN), ("bench", DEMO), ("export", DEMO, "-o", "out")], ids=str
)
def test_every_subcommand_names_the_stand_in(tarn, command):
    done = tarn(*command, "--target", "esp32c3", timeout=900)
    assert done.stderr.startswith("note: rv32 stands in for esp32c3: ")


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("ESP32-C3", "esp32c3"),
        ("esp32_s2", "esp32s2"),
        ("Cortex-M0+", "cortex-m0plus"),
        ("Cortex M4", "cortex-m4"),
        ("ARC HS", "arc-hs"),
        *((f"ESP32-{t[5:].upper()}", t) for t in BACKENDS if t.startswith("esp32s")),
    ],
)
def test_usual_spellings_mean_the_same(tarn, spelling, name):
    spelt, plain = (tarn("inspect", DEMO, "--target", each) for each in (spelling, name))
    assert (spelt.returncode, spelt.stdout, spelt.stderr) == (0, plain.stdout, plain.stderr)


@pytest.mark.parametrize(
    ("given", "nearest"),
    [
        ("cortex-m4f", "cortex-m4"),
        ("cotrex-m55", "cortex-m55"),
        ("M7", "cortex-m7"),
        ("rp2354", "rp2350"),
        ("esp8285", "esp8266"),
        ("rv32imc", "rv32"),
    ],
)
def test_an_unknown_name_gets_the_nearest(tarn, given, nearest):
    done = tarn("inspect", DEMO, "--target", given)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"'{given}' is not a target. The nearest name is {nearest}\n" in done.stderr
    assert set(done.stderr.split("choose from ")[1].strip().split(", ")) == {
        "host",
        *EMULATED_TARGETS,
        *STAND_INS,
    }
