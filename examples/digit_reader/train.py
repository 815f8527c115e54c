"""Trains the digit reader on drawn digits and writes it as an int8 .tflite model."""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

import dataset

MODEL_PATH = Path(__file__).with_name("digit_reader.tflite")
TRAINING_PICTURES = 40_000
CALIBRATION_PICTURES = 500
EPOCHS = 6
BATCH_SIZE = 64


def build_network() -> keras.Model:
    layers = keras.layers

    def normalised(convolution: keras.Layer) -> list[keras.Layer]:
        # The converter folds both of these into the convolution.
        return [convolution, layers.BatchNormalization(momentum=0.9), layers.ReLU()]

    return keras.Sequential(
        [
            keras.Input((dataset.HEIGHT, dataset.WIDTH, 1)),
            *normalised(layers.Conv2D(16, 3, padding="same", use_bias=False)),
            layers.MaxPooling2D(),
            *normalised(layers.Conv2D(24, 3, padding="same", use_bias=False)),
            layers.MaxPooling2D(),
            *normalised(layers.Conv2D(32, 3, padding="same", use_bias=False)),
            *normalised(layers.DepthwiseConv2D(3, padding="same", use_bias=False)),
            *normalised(layers.Conv2D(48, 1, use_bias=False)),
            layers.GlobalAveragePooling2D(),
            layers.Dense(10, activation="softmax"),
        ]
    )


def train(network: keras.Model, pictures: NDArray[np.float32], digits: NDArray[np.int64]) -> None:
    steps = EPOCHS * len(pictures) // BATCH_SIZE
    network.compile(
        optimizer=keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(6e-3, steps)),
        loss="sparse_categorical_crossentropy",
        metrics=["accuracy"],
    )
    network.fit(pictures, digits, batch_size=BATCH_SIZE, epochs=EPOCHS, verbose=2)


def convert_to_int8(network: keras.Model, calibration: NDArray[np.float32]) -> bytes:
    picture = keras.Input(batch_shape=(1, *calibration.shape[1:]), name="picture")
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(picture, network(picture)))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[np.newaxis]] for sample in calibration)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def main() -> None:
    # One thread and deterministic kernels: a rerun on the same machine gives the same weights.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.experimental.enable_op_determinism()
    keras.utils.set_random_seed(dataset.TRAINING_SEED)

    pictures, digits = dataset.draw_set(TRAINING_PICTURES, dataset.TRAINING_SEED)
    network = build_network()
    train(network, pictures, digits)
    size = MODEL_PATH.write_bytes(convert_to_int8(network, pictures[:CALIBRATION_PICTURES]))
    print(f"wrote {MODEL_PATH.name}: {size} bytes")


if __name__ == "__main__":
    main()
