"""Measures the int8 model's accuracy on held-out drawn digits, with TensorFlow Lite Micro."""

from pathlib import Path

import numpy as np
from tflite_micro import runtime

import dataset

MODEL_PATH = Path(__file__).with_name("digit_reader.tflite")
HELD_OUT_PICTURES = 10_000


def main() -> None:
    interpreter = runtime.Interpreter.from_file(str(MODEL_PATH))
    quantization = interpreter.get_input_details(0)["quantization_parameters"]
    pictures, digits = dataset.draw_set(HELD_OUT_PICTURES, dataset.HELD_OUT_SEED)
    steps = np.rint(pictures / quantization["scales"][0]) + quantization["zero_points"][0]

    correct = 0
    for picture, digit in zip(steps.clip(-128, 127).astype(np.int8), digits, strict=True):
        interpreter.set_input(picture[np.newaxis], 0)
        interpreter.invoke()
        correct += int(interpreter.get_output(0).argmax() == digit)
    print(f"{correct} of {len(digits)} correct: {correct / len(digits):.2%}")


if __name__ == "__main__":
    main()
