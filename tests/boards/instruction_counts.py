"""The committed table of instruction counts. `make board-counts` runs this to rewrite it."""

import csv
import tempfile
from pathlib import Path

from board_cases import MODELS, report
from firmware import BINARY, Firmware

import cases
from tarn_command import Tarn

TABLE = Path(__file__).with_suffix(".csv")
TARGETS = ("cortex-m4", "cortex-m55")
FIGURES = ("instructions", "load_instructions")


def _runs():
    for case in cases.generated():
        if case.name != "digit_reader":
            yield case.name, case.model, "speed"
    for name, (model, _) in MODELS.items():
        if name.startswith(("demo", "network")):
            yield name, model, "speed"
            yield name, model, "memory"


def measure(tarn, target):
    """The figures of each case and plan."""
    Firmware(target).build("runner")
    counts = {}
    for name, model, plan in _runs():
        path = tarn.write("m.tflite", model)
        result = report(tarn, "bench", path, "--target", target, "--plan", plan)
        counts[name, plan] = [result[figure] for figure in FIGURES]
    return counts


def committed(target):
    with TABLE.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["target"] == target]
    return {(row["case"], row["plan"]): [int(row[figure]) for figure in FIGURES] for row in rows}


def rewrite():
    rows = [["target", "case", "plan", *FIGURES]]
    with tempfile.TemporaryDirectory() as folder:
        for target in TARGETS:
            counts = measure(Tarn(BINARY, Path(folder)), target)
            rows += [[target, *key, *figures] for key, figures in counts.items()]
    with TABLE.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    rewrite()
