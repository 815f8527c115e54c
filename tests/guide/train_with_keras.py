"""Trains a small network on the files in this folder, as a reader of the guide would have."""

import keras
import numpy as np

keras.utils.set_random_seed(0)
samples, classes = np.load("samples.npy"), np.load("classes.npy")
network = keras.Sequential(
    [
        keras.Input(samples.shape[1:]),
        keras.layers.Conv2D(8, 3, activation="relu"),
        keras.layers.MaxPooling2D(),
        keras.layers.Conv2D(8, 3, activation="relu"),
        keras.layers.GlobalAveragePooling2D(),
        keras.layers.Dense(2, activation="softmax"),
    ]
)
network.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy")
network.fit(samples, classes, batch_size=20, epochs=10, verbose=0)
network.save("network.keras")
