"""The wake word's network, in floats, and its training. Time is the height of each tensor."""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from front_end import CHANNELS
from modelkit.tensors import Array


@dataclass(frozen=True)
class Layer:
    operator: str
    rows: int  # Of its input, for each row of its output.
    channels: int
    stride: int = 1
    activation: str = "NONE"


FRAMES_IN_A_STEP = 3
LAYERS = (
    Layer("CONV_2D", 5, 32, FRAMES_IN_A_STEP, "RELU"),
    Layer("DEPTHWISE_CONV_2D", 5, 32),
    Layer("CONV_2D", 1, 48, activation="RELU"),
    Layer("DEPTHWISE_CONV_2D", 9, 48),
    Layer("CONV_2D", 1, 48, activation="RELU"),
    Layer("DEPTHWISE_CONV_2D", 15, 48),
    Layer("CONV_2D", 1, 48, activation="RELU"),
    Layer("MAX_POOL_2D", 6, 48),
    Layer("CONV_2D", 1, 1),
)

# For each layer its weights, laid out as in a .tflite file, and its biases. A pool has neither.
Parameters = list[tuple[Array, ...]]

_UPDATES = 6000
_BATCH = 32
_STEPS_IN_A_CLIP = 120
_STEPS_TO_SETTLE = 35  # Until then, a clip's outputs depend on what came before it.


def activations(parameters: Parameters, features: Array) -> list[Any]:
    """Each layer's output, for features of the shape (clips, frames, 1, channels)."""
    outputs: list[Any] = [features]
    for layer, own in zip(LAYERS, parameters, strict=True):
        x = jnp.pad(outputs[-1], [(0, 0), (layer.rows - layer.stride, 0), (0, 0), (0, 0)])
        steps = (x.shape[1] - layer.rows) // layer.stride + 1
        window = [x[:, row :: layer.stride][:, :steps] for row in range(layer.rows)]
        if layer.operator == "MAX_POOL_2D":
            y = jnp.stack(window).max(axis=0)
        elif layer.operator == "CONV_2D":
            y = jnp.concatenate(window, axis=3) @ own[0].reshape(layer.channels, -1).T + own[1]
        else:
            y = sum(rows * own[0][0, row] for row, rows in enumerate(window)) + own[1]
        outputs.append(jax.nn.relu(y) if layer.activation == "RELU" else y)
    return outputs[1:]


def _initial_parameters(rng: np.random.Generator) -> Parameters:
    parameters: Parameters = []
    depths = [CHANNELS, *(layer.channels for layer in LAYERS[:-1])]
    for layer, depth in zip(LAYERS, depths, strict=True):
        is_dense = layer.operator == "CONV_2D"
        shape = (layer.channels if is_dense else 1, layer.rows, 1, depth)
        weights = rng.normal(0, (layer.rows * (depth if is_dense else 1)) ** -0.5, shape)
        own = weights.astype("float32"), np.zeros(layer.channels, "float32")
        parameters.append(() if layer.operator == "MAX_POOL_2D" else own)
    return parameters


def train(features: Array, targets: Array, weights: Array, seed: int) -> Parameters:
    """`features` has a row for each frame, and the other two an element for each step."""
    rng = np.random.default_rng(seed)
    optimizer = optax.adamw(optax.cosine_decay_schedule(4e-3, _UPDATES), weight_decay=0.05)

    def loss(parameters: Parameters, clips: Array, wanted: Array, counted: Array) -> Any:
        logits = activations(parameters, clips)[-1][:, :, 0, 0]
        losses = optax.sigmoid_binary_cross_entropy(logits, wanted) * counted
        return losses[:, _STEPS_TO_SETTLE:].mean()

    def update(parameters: Parameters, state: Any, *batch: Array) -> Any:
        changes, state = optimizer.update(jax.grad(loss)(parameters, *batch), state, parameters)
        return optax.apply_updates(parameters, changes), state

    compiled_update = jax.jit(update)
    parameters = _initial_parameters(rng)
    state = optimizer.init(parameters)
    by_step = features[: len(targets) * FRAMES_IN_A_STEP].reshape(len(targets), -1)
    for _ in range(_UPDATES):
        starts = rng.integers(0, len(targets) - _STEPS_IN_A_CLIP, (_BATCH, 1))
        steps = starts + np.arange(_STEPS_IN_A_CLIP)
        clips = by_step[steps].reshape(_BATCH, -1, 1, CHANNELS)
        parameters, state = compiled_update(
            parameters, state, clips, targets[steps], weights[steps]
        )
    return [tuple(map(np.asarray, own)) for own in parameters]
