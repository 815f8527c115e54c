"""Makes the table in docs/operators.md from what `tarn inspect` says. Run it to rewrite that."""

import json
import os
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import layout_cases
import state_cases
from operator_cases import GENERATORS
from tarn_command import Tarn

PAGE = Path(__file__).resolve().parents[2] / "docs/operators.md"
TABLE = re.compile(r"(?<=<!-- table -->\n).*(?=<!-- end of table -->)", re.DOTALL)

# The host plans for all of these by itself, with no cross compiler.
BACKENDS = {
    "Highway": (),
    "arm-dsp": ("--target", "cortex-m4"),
    "helium": ("--target", "cortex-m55"),
    "word": ("--target", "rv32"),
    "mac16": ("--target", "esp32"),
    "pie": ("--target", "esp32s3"),
    "arc": ("--target", "arc-hs"),
    "rvv": ("--target", "rv32v"),
}
DRAWS = 3
DEPTHWISE_DRAWS = 12  # Most have a depth multiplier, which some back ends decline.


def tuned_backends(tarn, key):
    """Those that take the operator's main micro-kernel in one of a few random cases."""
    tuned = set()
    for draw in range(DEPTHWISE_DRAWS if key[0] == "DEPTHWISE_CONV_2D" else DRAWS):
        model = tarn.write("m.tflite", GENERATORS[key](np.random.default_rng(draw)).model())
        for name in (name for name in BACKENDS if name not in tuned):
            done = tarn("inspect", model, "--json", *BACKENDS[name])
            assert done.returncode == 0, f"{key}: {done.stderr}"
            reports = [op for op in json.loads(done.stdout)["operators"] if op["name"] == key[0]]
            assert reports, f"the case for {key} lacks the operator"
            sources = {op["backend"] for op in reports} - {"", "portable"}
            # What a back end leaves to another is listed under that one's name.
            if name in sources or (sources and name == "Highway"):
                tuned.add(name)
            elif (
                key in layout_cases.GENERATORS or key in state_cases.GENERATORS
            ):  # These only copy.
                return ()
    return tuple(name for name in BACKENDS if name in tuned)


def _in_order(labels):
    types = layout_cases.ALL_TYPES
    return sorted(labels, key=lambda name: (types.index(name) if name in types else 99, name))


def _types_text(labels):
    if set(labels) == set(layout_cases.ALL_TYPES):
        return "any"
    targets = defaultdict(list)
    for source, _, target in (label.partition(" to ") for label in labels):
        targets[source, bool(target)].append(target)
    sources = defaultdict(list)
    for (source, converts), each in targets.items():
        sources[f" to {_types_text(each)}" if converts else ""].append(source)
    return "; ".join(
        (_types_text(names) if suffix else ", ".join(_in_order(names))) + suffix
        for suffix, names in sources.items()
    )


def make_table(tarn):
    """Operators with the same types and back ends share their rows."""
    labels = defaultdict(lambda: defaultdict(list))
    for key in GENERATORS:
        labels[key[0]][tuned_backends(tarn, key)].append(key[1])
    groups = defaultdict(list)
    for name in sorted(labels):
        rows = tuple((_types_text(each), tuned) for tuned, each in labels[name].items())
        groups[rows].append(name)
    lines = ["| operators | types | tuned back ends |", "| --- | --- | --- |"]
    for rows, names in groups.items():
        for index, (types, tuned) in enumerate(rows):
            backends = "all" if len(tuned) == len(BACKENDS) else ", ".join(tuned) or "none"
            lines.append(f"| {'' if index else ', '.join(names)} | {types} | {backends} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        table = make_table(Tarn(os.environ["TARN"], Path(folder)))
    PAGE.write_text(TABLE.sub(table, PAGE.read_text()))
