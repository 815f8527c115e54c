"""What the compiler says of programs that use TFLM's interface."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LAYER = ROOT / "integrations/tflm_api/src"
PROGRAM = """
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/micro/recording_micro_interpreter.h"
using namespace tflite;
void use(const Model* model, MicroMutableOpResolver<1>& resolver, MicroInterpreter& interpreter,
         uint8_t* arena, MicroResourceVariables* variables) {
"""


def errors_of(source, *flags, language=("c++", "-std=c++17")):
    command = ["c++", "-x", *language, "-fsyntax-only", f"-I{ROOT / 'src'}", f"-I{LAYER}", *flags]
    done = subprocess.run([*command, "-"], input=source, capture_output=True, text=True)
    errors = [line for line in done.stderr.splitlines() if "error" in line]
    assert bool(errors) == (done.returncode != 0), done.stderr
    return errors


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ('resolver.AddCustom("mine", nullptr)', "tarn/custom_operator.h"),
        ("resolver.AddEthosU()", "before it was compiled"),
        ("interpreter.GetTensor(3)", "extra_outputs"),
        ("interpreter.SetMicroExternalContext(arena)", "CustomOperator"),
        ("model->subgraphs()", "tarn::inspect"),
        ("variables->ResetAll()", "Reset"),
        ("VerifyModelBuffer(arena)", "GetModel(file, bytes)"),
        ("MicroAllocator::Create(arena, 9, arena, 9)", "fast_memory"),
        ("MicroInterpreter(model, resolver, arena, 9, nullptr, nullptr, true)", "extra_outputs"),
        ("interpreter.input(0)->quantization.params", "scale_and_zero_point_in_params"),
        ('\n#include "tensorflow/lite/micro/kernels/kernel_util.h"\n', "tarn/custom_operator.h"),
    ],
)
def test_what_is_lacking_fails_to_compile_and_names_tarns_way(statement, advice):
    assert advice in errors_of(f"{PROGRAM} {statement}; }}")[0]


def test_the_headers_survive_an_arduino_cores_macros():
    headers = [*LAYER.glob("tensorflow/**/*.h"), *ROOT.glob("src/tarn/*.h")]
    offered = [path for path in headers if "#error" not in path.read_text()]
    source = "".join(f'#include "{path}"\n' for path in offered)
    # Cores include these before they define their macros.
    core = "math.h", "stdlib.h", ROOT / "tests/install/stand_ins/Arduino.h"
    flags = "-Wall", "-Wextra", "-Werror", *(f"-include{path}" for path in core)
    assert errors_of("#include <TensorFlowLite.h>\n" + source, *flags) == []


def test_tensors_and_statuses_are_also_c():
    source = '#include "tensorflow/lite/c/common.h"\nTfLiteStatus status; TfLiteTensor tensor;'
    assert errors_of(source, "-Wpedantic", "-Werror", language=("c", "-std=c99")) == []
